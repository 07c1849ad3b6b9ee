"""Frozen pretrained word vectors, converted from the text format of GloVe, word2vec and fastText."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from safetensors.numpy import load_file, save

from ce_models.documents import FloatArray
from ce_models.errors import ModelError
from ce_models.nn.token_vocabulary import UNKNOWN, TokenVocabulary
from ce_models.training import sentence_examples

_VECTORS_FILE = "vectors.safetensors"
_MAX_FREQUENT_WORDS = 100_000
"""Vector files are sorted by word frequency. Later words are kept only if they occur in the training text."""


@dataclass(frozen=True)
class WordVectors:
    vocabulary: TokenVocabulary
    table: np.ndarray
    """(tokens, width), in float16. The rows of the special tokens are zero."""

    @classmethod
    def load(cls, directory: Path) -> Self:
        return cls(TokenVocabulary.load(directory), load_file(directory / _VECTORS_FILE)["table"])

    def save(self, directory: Path) -> None:
        directory.mkdir()
        self.vocabulary.save(directory)
        (directory / _VECTORS_FILE).write_bytes(save({"table": self.table}))

    def get_vectors(self, words: Iterable[str]) -> FloatArray:
        """Return the vector of each of `words`, or of its lower-case form if the word is unknown."""
        get_index = self.vocabulary.get_index
        indices = [index if (index := get_index(word)) != UNKNOWN else get_index(word.lower()) for word in words]
        return self.table[indices].astype(np.float32)


def convert_vectors(path: Path, training_directory: Path, output_directory: Path) -> None:
    """Save the vectors in `path` of frequent words, and of the words in `training_directory`, as `WordVectors`."""
    word_counts = sentence_examples.count_values(training_directory, "words")
    training_words = {form for word in word_counts for form in (word, word.lower())}
    vectors: dict[str, np.ndarray] = {}
    width = 0
    with path.open(encoding="utf-8-sig", errors="replace", newline="\n") as lines:
        for line_number, line in enumerate(lines, 1):
            fields = line.strip("\r\n\t ").replace("\t", " ").split(" ")
            is_header = not width and len(fields) == 2 and all(map(str.isdigit, fields))
            if is_header or fields == [""]:
                continue
            width = width or len(fields) - 1
            # A few of GloVe's words contain spaces.
            word = " ".join(fields[:-width])
            if len(vectors) < _MAX_FREQUENT_WORDS or word in training_words:
                vectors.setdefault(word, _parse_vector(fields, width, f"{path}, line {line_number}"))
    if not vectors:
        raise ModelError(f"{path} contains no word vectors.")
    special_tokens = TokenVocabulary().tokens
    table = np.pad(np.stack(list(vectors.values())), ((len(special_tokens), 0), (0, 0)))
    WordVectors(TokenVocabulary([*special_tokens, *vectors]), table).save(output_directory)


def _parse_vector(fields: list[str], width: int, location: str) -> np.ndarray:
    with suppress(ValueError), np.errstate(over="ignore"):
        vector = np.array(fields[-width:], dtype=np.float16)
        if 0 < width < len(fields) and np.isfinite(vector).all():
            return vector
    raise ModelError(f"{location}: expected a word and {width or 'one or more'} numbers, in an uncompressed text file.")
