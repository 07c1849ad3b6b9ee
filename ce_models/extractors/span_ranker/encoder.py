"""A Hugging Face encoder as a feature source."""

import os
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from ce_models.errors import ModelError
from ce_models.extractors.span_ranker.windows import MAX_WORDS
from ce_models.nn.layers import pad_rows
from ce_models.text.sentences import Example

_SPECIAL_TOKEN_INDEX, _PADDING_INDEX = -1, -2
"""The word indices of subwords that belong to no word."""


def download_encoder(name: str, output_directory: Path) -> None:
    """Copy the encoder `name` from the hub or a directory. Only safetensors are read, and no remote code is run."""
    transformers = _import_transformers()
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, add_prefix_space=True, trust_remote_code=False)
        model = transformers.AutoModel.from_pretrained(name, use_safetensors=True, trust_remote_code=False)
    except (OSError, ValueError) as error:
        raise ModelError(f"The encoder {name!r} cannot be loaded: {str(error).splitlines()[0]}") from error
    if model.config.is_encoder_decoder or None in (tokenizer.cls_token_id, tokenizer.sep_token_id):
        raise ModelError(f"{name!r} is not a BERT-style encoder. Try distilbert/distilbert-base-cased.")
    if (max_subwords := _get_max_subwords(model.config)) < MAX_WORDS:
        raise ModelError(f"The encoder {name!r} accepts {max_subwords} tokens, but at least {MAX_WORDS} are required.")
    tokenizer.save_pretrained(output_directory)
    model.float().save_pretrained(output_directory)


class SubwordTokenizer:
    """An encoder's tokenizer, applied to one word at a time with a cache."""

    def __init__(self, directory: Path) -> None:
        self.tokenizer = _import_transformers().AutoTokenizer.from_pretrained(directory, trust_remote_code=False)
        self.encode_word = lru_cache(maxsize=1 << 16)(self._encode_word)

    def count_subwords(self, words: Sequence[str]) -> int:
        """Return the input length for `words`. Batching by it, not by word count, reduces padding by a third."""
        return 2 + sum(len(self.encode_word(word)) for word in words)

    def _encode_word(self, word: str) -> list[int]:
        subword_ids = self.tokenizer.encode(word, add_special_tokens=False, split_special_tokens=True)
        return subword_ids or [self.tokenizer.unk_token_id]


class EncoderSource(nn.Module):
    def __init__(self, directory: Path, width: int, *, is_frozen: bool) -> None:
        """Load the encoder. `directory` has its weights only before training; a model stores them with its own."""
        super().__init__()
        transformers, self.width, self.is_frozen = _import_transformers(), width, is_frozen
        self.subwords = SubwordTokenizer(directory)
        self.tokenizer = self.subwords.tokenizer
        if any(directory.glob("*.safetensors")):
            self.encoder = transformers.AutoModel.from_pretrained(directory, trust_remote_code=False)
        else:
            config = transformers.AutoConfig.from_pretrained(directory, trust_remote_code=False)
            self.encoder = transformers.AutoModel.from_config(config)
        self.encoder.requires_grad_(not is_frozen)
        # Updating the subword embeddings costs as much as a small batch, and does not improve accuracy.
        self.encoder.get_input_embeddings().requires_grad_(False)
        self.narrow = nn.Linear(self.encoder.config.hidden_size, width)

    def forward(self, sentences: Sequence[Example], lengths: Tensor) -> Tensor:
        """Average the states of each word's subwords. If a window has too many subwords, each word is truncated."""
        id_rows, index_rows, max_subwords = [], [], _get_max_subwords(self.encoder.config)
        for sentence in sentences:
            words = [self.subwords.encode_word(word) for word in sentence.words]
            if sum(map(len, words)) > max_subwords:
                words = [word[: max_subwords // len(words)] for word in words]
            subword_ids = [subword_id for word in words for subword_id in word]
            indices = [index for index, word in enumerate(words) for _ in word]
            id_rows.append([self.tokenizer.cls_token_id, *subword_ids, self.tokenizer.sep_token_id])
            index_rows.append([_SPECIAL_TOKEN_INDEX, *indices, _SPECIAL_TOKEN_INDEX])
        word_indices = pad_rows(index_rows, lengths.device, _PADDING_INDEX)
        input_ids = pad_rows(id_rows, lengths.device, self.tokenizer.pad_token_id or 0)
        attention_mask = (word_indices != _PADDING_INDEX).long()
        self.encoder.train(self.training and not self.is_frozen)
        states = self.encoder(input_ids=input_ids, attention_mask=attention_mask).last_hidden_state
        word_count = max(len(sentence.words) for sentence in sentences)
        is_in_word = word_indices[:, None] == torch.arange(word_count, device=lengths.device)[:, None]
        return self.narrow(is_in_word / is_in_word.sum(-1, keepdim=True).clamp(min=1) @ states).tanh()

    def save_config(self, directory: Path) -> None:
        """Write the tokenizer and the encoder's config, without weights, to `directory`."""
        self.tokenizer.save_pretrained(directory)
        self.encoder.config.save_pretrained(directory)


def _import_transformers() -> Any:
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    try:
        import transformers
    except ImportError:
        raise ModelError('Encoders require the extra "encoders": in a clone, run pip install ".[encoders]".') from None
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    return transformers


def _get_max_subwords(config: Any) -> int:
    """Return the position count, minus two special tokens and the two positions that RoBERTa reserves for padding."""
    return getattr(config, "max_position_embeddings", 512) - 4
