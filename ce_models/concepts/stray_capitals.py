"""Remove from a term the capitals that are due to a heading or the start of a sentence."""

import re
from functools import lru_cache

from ce_models.concepts.surface_keys import compute_concept_key
from ce_models.languages.english.letter_case import is_common_word

_CAPITALIZED_WORD = re.compile(r"\b[A-Z](?:[a-z]++|[A-Z]++)\b")
_MAX_ACRONYM_LETTERS = 4


@lru_cache(maxsize=1 << 16)
def remove_stray_capitals(term: str, is_mid_sentence: bool) -> str | None:
    """Return `term` with its common words in lower case, or None if its capitals may be its own."""
    capitalized_words = _CAPITALIZED_WORD.findall(term)
    if term.isupper():
        is_stray = capitalized_words and all(map(is_common_word, capitalized_words))
        is_word = len(term) > _MAX_ACRONYM_LETTERS or (len(term) > 2 and compute_concept_key(term).islower())
        return term.lower() if is_stray and is_word else None
    words = [word for word in capitalized_words if not word.isupper()]
    if not words or not all(map(is_common_word, words)):
        return None
    if len(words) == 1 and term.startswith(words[0]):
        # "Windows server" keeps its capital in the middle of a sentence.
        return None if is_mid_sentence else term[0].lower() + term[1:]
    if term.rpartition(" ")[2].islower():  # "New Deal programme"
        return None
    return _CAPITALIZED_WORD.sub(lambda word: word[0] if word[0].isupper() else word[0].lower(), term)
