"""Convert windows to the network's input and target ids, and output ids to words."""

import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ce_models.extractors.pointer_generator.config import NetworkConfig
from ce_models.extractors.pointer_generator.network import PointerGenerator, Sources
from ce_models.nn.devices import to_device
from ce_models.nn.layers import pad_rows
from ce_models.nn.token_vocabulary import PADDING, UNKNOWN, TokenVocabulary, format_tag_token
from ce_models.text.sentences import Example

# These strings are stored with each model, and their hashes select embeddings.
SPECIAL_TOKENS = TokenVocabulary([*TokenVocabulary().tokens, "start symbol", "end symbol", "separator symbol"])
START, END, SEPARATOR = range(len(TokenVocabulary()), len(SPECIAL_TOKENS))

_CHARACTER_RUN = re.compile(r"(.)\1\1+")


class Targets(NamedTuple):
    output_ids: Tensor
    """(batch, steps)"""
    input_ids: Tensor
    """(batch, steps): the start token, and then `output_ids` shifted by one step."""
    copy_positions: Tensor
    """(batch, steps + 1): the position of the last copied word before each step and after the last step, or -1."""


@dataclass(frozen=True)
class SequenceEncoder:
    vocabulary: TokenVocabulary
    config: NetworkConfig

    @property
    def generator_size(self) -> int:
        """The number of leading tokens of `vocabulary` that the network can generate."""
        return max(min(self.config.generated, len(self.vocabulary)), len(SPECIAL_TOKENS))

    def create_network(self, dropout: float = 0.0) -> PointerGenerator:
        tokens = self.vocabulary.tokens
        feature_ids = torch.tensor([self.get_feature_ids(token) for token in tokens[: self.generator_size]])
        return PointerGenerator(self.config, self.config.spelling_rows + len(tokens), feature_ids, dropout)

    def encode_sources(self, windows: Sequence[Example], device: torch.device) -> Sources:
        feature_ids = [
            [
                self.get_feature_ids(token)
                for word, tag in zip(window.words, window.tags, strict=True)
                for token in (word, format_tag_token(tag))
            ]
            for window in windows
        ]
        lengths = to_device(np.array([len(window.words) for window in windows]), device)
        copy_ids = [self._get_copy_ids(window.words) for window in windows]
        return Sources(pad_rows(feature_ids, device), lengths, pad_rows(copy_ids, device))

    def encode_targets(self, windows: Sequence[Example], device: torch.device) -> Targets:
        rows = []
        for window in windows:
            copy_ids, steps = self._get_copy_ids(window.words), []
            for start, end in window.spans:
                steps += [*((copy_ids[position], position) for position in range(start, end)), (SEPARATOR, end - 1)]
            rows.append([(START, -1), *steps[:-1], (END, -1)])
        token_ids, copy_positions = pad_rows(rows, device, PADDING).unbind(-1)
        return Targets(token_ids[:, 1:], token_ids[:, :-1], copy_positions)

    def decode_word(self, token_id: int, words: Sequence[str]) -> str:
        generator_size = self.generator_size
        return self.vocabulary.tokens[token_id] if token_id < generator_size else words[token_id - generator_size]

    def apply_word_dropout(self, sources: Sources, probability: float) -> None:
        """Replace each word id in `sources` by the unknown token with `probability`, in place."""
        word_ids = sources.feature_ids[:, ::2, 0]
        is_dropped = torch.rand(word_ids.shape, device=word_ids.device) < probability
        word_ids.masked_fill_(is_dropped, self.config.spelling_rows + UNKNOWN)

    def get_feature_ids(self, token: str) -> tuple[int, ...]:
        """Return the embedding rows of `token`. Vocabulary rows come last, so that fine-tuning can append to them."""
        bucket_count = self.config.spelling_rows
        return bucket_count + self.vocabulary.get_index(token), *_hash_subword_features(token, bucket_count)

    def _get_copy_ids(self, words: Sequence[str]) -> list[int]:
        """Return extended vocabulary ids. A word that cannot be generated is identified by its first position."""
        generator_size, token_ids = self.generator_size, map(self.vocabulary.get_index, words)
        return [
            token_id if UNKNOWN < token_id < generator_size else generator_size + words.index(word)
            for word, token_id in zip(words, token_ids, strict=True)
        ]


@lru_cache(maxsize=1 << 16)
def _hash_subword_features(token: str, bucket_count: int) -> tuple[int, ...]:
    """Hash the word shape, prefix, suffix and lower-case form of `token` into `bucket_count` buckets."""
    if not bucket_count:
        return ()
    word_shape = "".join("X" if c.isupper() else "x" if c.isalpha() else "0" if c.isdigit() else c for c in token)
    lower_case = token.lower()
    features = _CHARACTER_RUN.sub(r"\1\1", word_shape), lower_case[:3], lower_case[-3:], lower_case
    return tuple(zlib.crc32(feature.encode(), seed) % bucket_count for seed, feature in enumerate(features))
