"""Build ce_models/languages/english/letter_case.txt from gzipped JSON Lines files that have a "text" field.

Usage: python scripts/build_case_list.py FILE... > ce_models/languages/english/letter_case.txt
"""

import re
import sys
from collections import Counter
from collections.abc import Iterable, Iterator

from build_word_list import read_texts

MIN_DOCUMENT_FREQUENCY = 4
MIN_LOWER_CASE_SHARE = 0.03
"""Below this share, the lower-case occurrences are misspelled names."""
MAX_COMMON_CAPITALIZED_SHARE = 0.2
"""Above this share, a word is listed with a capital, as both a common word and a name."""
MIN_NAME_CAPITALIZED_SHARE = 0.45
"""From this share on, a word is listed in upper case, as usually a name."""

# Only a word between lower-case words counts, which excludes headings, sentence starts and parts of longer names.
_WORD_IN_PROSE = re.compile(r"(?<= )[a-z]++,? (?=([A-Za-z][a-z]++)(?:[,.]?\s[a-z]|[.,;]\s))")


def build_entries(texts: Iterable[str]) -> Iterator[str]:
    """Yield the words that `texts` write in lower case. A word that is often a name too is capitalized."""
    frequencies: Counter[str] = Counter()
    for text in texts:
        frequencies.update(set(_WORD_IN_PROSE.findall(text)))
    for word, frequency in sorted(frequencies.items()):
        share = frequency / (frequency + frequencies[word.capitalize()])
        if word.islower() and frequency >= MIN_DOCUMENT_FREQUENCY and share >= MIN_LOWER_CASE_SHARE:
            is_common, is_name = 1 - share <= MAX_COMMON_CAPITALIZED_SHARE, 1 - share >= MIN_NAME_CAPITALIZED_SHARE
            yield word if is_common else word.upper() if is_name else word.capitalize()


if __name__ == "__main__":
    print(*build_entries(read_texts(sys.argv[1:])), sep="\n")
