"""The feature sources (section 3.2). Each maps a batch of sentences to (batch, words, width)."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ce_models.extractors.span_ranker.config import NetworkConfig, OptimizerConfig
from ce_models.extractors.span_ranker.word_vectors import WordVectors
from ce_models.nn.devices import to_device
from ce_models.nn.layers import BiLstm, pad_rows
from ce_models.nn.token_vocabulary import UNKNOWN, TokenVocabulary, format_tag_token
from ce_models.text.sentences import Example

_CHARACTER_ID_COUNT = 512
_AFFIX_LENGTH = 12
"""The CNN reads at most this number of characters from each end of a word."""


class WordSource(nn.Module):
    """A BiLSTM over a character CNN and word embeddings."""

    def __init__(
        self,
        vocabulary: TokenVocabulary,
        vectors: WordVectors | None,
        config: NetworkConfig,
        optimizer_config: OptimizerConfig,
    ) -> None:
        super().__init__()
        self.vocabulary, self.vectors, self.width = vocabulary, vectors, config.hidden
        self.dropout, self.word_dropout = optimizer_config.dropout, optimizer_config.word_dropout
        self.words = nn.Embedding(len(vocabulary), config.word_embedding)
        nn.init.normal_(self.words.weight, std=0.1)
        self.characters = nn.Embedding(_CHARACTER_ID_COUNT, config.character_embedding, padding_idx=0)
        self.convolution = nn.Conv1d(config.character_embedding, config.character_filters, 3, padding=1)
        input_width = config.word_embedding + config.character_filters + (vectors.table.shape[1] if vectors else 0)
        self.lstm = BiLstm(input_width, config.hidden, config.layers, self.dropout)

    def forward(self, sentences: Sequence[Example], lengths: Tensor) -> Tensor:
        # Character features and vectors are computed once for each distinct word of the batch.
        device, unique_words = lengths.device, dict[str, int]()
        rows = [[unique_words.setdefault(word, len(unique_words)) for word in sentence.words] for sentence in sentences]
        unique_indices = pad_rows(rows, device)
        character_ids = pad_rows([_encode_characters(word) for word in unique_words], device)
        activations = self.convolution(self.characters(character_ids).mT)
        features = activations.masked_fill(character_ids[:, None] == 0, -torch.inf).max(-1).values.tanh()
        if self.vectors:
            features = torch.cat([features, to_device(self.vectors.get_vectors(unique_words), device)], dim=-1)
        word_ids = to_device(np.array([self.vocabulary.get_index(word) for word in unique_words]), device)[
            unique_indices
        ]
        if self.training:
            word_ids.masked_fill_(torch.rand(word_ids.shape, device=device) < self.word_dropout, UNKNOWN)
        inputs = torch.cat([self.words(word_ids), functional.embedding(unique_indices, features)], dim=-1)
        return self.lstm(functional.dropout(inputs, self.dropout, self.training), lengths)


class TagSource(nn.Module):
    """A BiLSTM over part-of-speech embeddings."""

    def __init__(self, vocabulary: TokenVocabulary, config: NetworkConfig) -> None:
        super().__init__()
        self.vocabulary, self.width = vocabulary, config.tag_embedding
        self.tags = nn.Embedding(len(vocabulary), config.tag_embedding)
        self.lstm = BiLstm(config.tag_embedding, config.tag_embedding, 1, 0.0)

    def forward(self, sentences: Sequence[Example], lengths: Tensor) -> Tensor:
        tag_ids = [
            [self.vocabulary.get_index(format_tag_token(tag)) for tag in sentence.tags] for sentence in sentences
        ]
        return self.lstm(self.tags(pad_rows(tag_ids, lengths.device)), lengths)


def _encode_characters(word: str) -> list[int]:
    if len(word) > 2 * _AFFIX_LENGTH:
        word = word[:_AFFIX_LENGTH] + word[-_AFFIX_LENGTH:]
    # Ids 1 and 2 belong to control characters, and so are free to mark the start and end of the word.
    return [1, *(code if code < 256 else 256 + code % 256 for code in map(ord, word)), 2]
