"""Identifies the language of a text from a sample of it.

CLD3 takes 40 to 100 µs a text, which is as long as annotating a short row takes, and it assigns another language to
almost half of all English headlines. So the English word list decides first, and CLD3 reads only the texts in which
foreign words outnumber English ones.
"""

import re
import string
from collections.abc import Iterable
from functools import cache
from typing import Any

from ce_models.languages import ENGLISH
from ce_models.languages.english.plurals import parse_word_set
from ce_models.languages.english.word_list import load_words

_WINDOW_CHARACTERS = 100
_MAX_UNSAMPLED_CHARACTERS = 3 * _WINDOW_CHARACTERS
_MAX_WINDOW_COUNT = 12
_CHARACTERS_PER_EXTRA_WINDOW = 1500
_MIN_ENGLISH_FRACTION = 0.7
_MIN_UNOPPOSED_ENGLISH_FRACTION = 0.5
_MIN_FOREIGN_WORDS = 3
_EVIDENCE_THRESHOLDS = ((_MIN_FOREIGN_WORDS, 1.5, 0.99), (4, 1, 0.99), (6, 1, 0.95), (16, 2, 0.5))
"""Each is a sufficient number of foreign words, their ratio to English words, and CLD3's probability."""

_TWO_LETTER_WORDS = parse_word_set("a am an as at be by do go he i if in is it me my no of oh ok on or so to up us we")
# `words.txt` contains most of these, because English text has them in names.
_FOREIGN_FUNCTION_WORDS = parse_word_set("""
    al als att au auf aus aux avec bei che com como con da dan dans das de dei del della dem den der des det di die dos
    du een ein eine el els en er es est et ett har het ich il im ist kan la las le les los med mit nach ne nel nicht nie
    och og ont par para pas por pour que qui se sich sie som sont sul sur um un una und une van vom von voor zu zum zur
""")
_FOLD_CASE_AND_PUNCTUATION = bytes.maketrans(
    (string.ascii_uppercase + string.punctuation + string.digits).encode(),
    string.ascii_lowercase.encode().ljust(26 + len(string.punctuation + string.digits)),
)
# Identifiers, paths, addresses, hashtags and user names are in no language.
_WORD = re.compile(r"""(?<![^\s("'’“„«¿¡-])[^\W\d_]{2,}+(?![^\s)"'’“”»,;:!?.-]|[.:]\S)""")
_NON_LATIN_RUN = re.compile(r"[\u0370-\u1cff\u1f00-\u1fff\u3040-\ud7af]{2,}+")
_CHARACTERS_PER_NON_LATIN_WORD = 2
_ISO_CODES = {"iw": "he"}


def identify_languages(texts: Iterable[str]) -> list[str | None]:
    """Return the ISO 639 code of each of `texts`, or None where the language is not clear."""
    is_english_word = _load_encoded_words().__contains__
    lacks_foreign_function_words = frozenset(map(str.encode, _FOREIGN_FUNCTION_WORDS)).isdisjoint
    languages: list[str | None] = []
    for text in texts:
        sample = text if len(text) <= _MAX_UNSAMPLED_CHARACTERS else _sample_windows(text)
        words = sample.encode("utf-8", "replace").translate(_FOLD_CASE_AND_PUNCTUATION).split()
        english_fraction = sum(map(is_english_word, words)) / (len(words) or 1)
        if sample.isascii():
            is_english = english_fraction > _MIN_ENGLISH_FRACTION or (
                english_fraction >= _MIN_UNOPPOSED_ENGLISH_FRACTION and lacks_foreign_function_words(words)
            )
        else:
            # A clause of Chinese or Thai has no spaces, and counts as one word.
            ascii_fraction = len(sample.encode("ascii", "ignore")) / len(sample)
            is_english = english_fraction * ascii_fraction > _MIN_ENGLISH_FRACTION
        languages.append(ENGLISH if is_english else _identify_ambiguous_sample(sample))
    return languages


def _sample_windows(text: str) -> str:
    """Join evenly spaced windows of `text`, so that an abstract or a quotation in another language does not decide."""
    window_count = min(_MAX_WINDOW_COUNT, 2 + len(text) // _CHARACTERS_PER_EXTRA_WINDOW)
    step = len(text) // window_count
    starts = range((step - _WINDOW_CHARACTERS) // 2, step * window_count, step)
    return " ".join([_trim_partial_words(text[start : start + _WINDOW_CHARACTERS]) for start in starts])


def _trim_partial_words(window: str) -> str:
    start, end = window.find(" ", 0, 20), window.rfind(" ", -20)
    return window[start + 1 : end if end > 0 else None]


def _identify_ambiguous_sample(sample: str) -> str | None:
    english_count, foreign_count = _count_words(sample)
    if foreign_count <= english_count / 2:
        return ENGLISH if english_count else None
    if foreign_count < _MIN_FOREIGN_WORDS:
        return None
    result = _load_identifier().FindLanguage(sample.encode(errors="replace").decode())
    if result.language == ENGLISH:
        return ENGLISH
    # Romanized languages, such as "ru-Latn", are what CLD3 reports for jargon and names.
    if "-" in result.language or result.language == "und":
        return None
    is_clear = any(
        foreign_count >= max(min_count, min_ratio * english_count) and result.probability >= min_probability
        for min_count, min_ratio, min_probability in _EVIDENCE_THRESHOLDS
    )
    return _ISO_CODES.get(result.language, result.language) if is_clear else None


def _count_words(sample: str) -> tuple[int, int]:
    """Return the numbers of distinct English and foreign words."""
    english_words = _load_words()
    english_count = foreign_count = 0
    has_unknown_name = False
    if not sample.isascii():
        foreign_count = sum(map(len, _NON_LATIN_RUN.findall(sample))) // _CHARACTERS_PER_NON_LATIN_WORD
        sample = _NON_LATIN_RUN.sub(" ", sample)
    for word in set(_WORD.findall(sample)):
        lowercase = word.lower()
        if lowercase in english_words:
            english_count += 1
        elif lowercase == word or lowercase in _FOREIGN_FUNCTION_WORDS:
            foreign_count += 1
        else:
            has_unknown_name = True
    # Unknown capitalized words count as one, because English text may consist of little but foreign names.
    return english_count, foreign_count and foreign_count + has_unknown_name


@cache
def _load_words() -> frozenset[str]:
    return frozenset(word for word in load_words() if len(word) > 2) - _FOREIGN_FUNCTION_WORDS | _TWO_LETTER_WORDS


@cache
def _load_encoded_words() -> frozenset[bytes]:
    return frozenset(map(str.encode, _load_words()))


@cache
def _load_identifier() -> Any:
    from gcld3 import NNetLanguageIdentifier

    return NNetLanguageIdentifier(min_num_bytes=0, max_num_bytes=4 * _MAX_WINDOW_COUNT * _WINDOW_CHARACTERS)
