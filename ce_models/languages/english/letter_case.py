"""The letter case in which English prose writes a word.

`letter_case.txt` is built by scripts/build_case_list.py. Its sources are credited in docs/concepts.md.
"""

from collections.abc import Sequence
from functools import cache
from itertools import filterfalse, repeat
from pathlib import Path

import numpy as np

from ce_models.documents import IntArray

UNKNOWN, USUALLY_NAME, AMBIGUOUS, COMMON = range(4)
"""Prose writes "japan" never in lower case, "turkey" rarely, "astronomy" mostly, and "pump" nearly always."""


def is_common_word(word: str) -> bool:
    """Test whether `word`, given in any case, is `COMMON`."""
    return _load_words().get(word.lower()) == COMMON


def is_dictionary_word(word: str) -> bool:
    """Test whether `word`, given in any case, is not `UNKNOWN`."""
    return word.lower() in _load_words()


def is_usually_name(word: str) -> bool:
    return _load_words().get(word.lower()) == USUALLY_NAME


def classify_words(lower_case_words: Sequence[str]) -> IntArray:
    return np.fromiter(map(_load_words().get, lower_case_words, repeat(UNKNOWN)), np.int64, len(lower_case_words))


@cache
def _load_words() -> dict[str, int]:
    """Return the class of each lower-case word, which the file encodes as upper, title or lower case."""
    text = Path(__file__).with_name("letter_case.txt").read_text(encoding="utf-8")
    classes = dict.fromkeys(text.lower().split(), COMMON)
    for entry in filterfalse(str.islower, text.split()):
        classes[entry.lower()] = USUALLY_NAME if entry.isupper() else AMBIGUOUS
    return classes
