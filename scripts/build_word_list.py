"""Build ce_models/languages/english/words.txt from gzipped JSON Lines files that have a "text" field.

Usage: python scripts/build_word_list.py FILE... > ce_models/languages/english/words.txt
"""

import gzip
import json
import re
import sys
from collections import Counter
from collections.abc import Iterable, Iterator

MIN_DOCUMENT_FREQUENCY = 3
MIN_COMPOUND_COUNT = 12
"""The number of distinct compounds that a word must end to be listed as a compound head."""

_COMPOUND = re.compile(r"\b[a-z]++(?:-[a-z]++)*+\b")


def read_texts(paths: Iterable[str]) -> Iterator[str]:
    for path in paths:
        with gzip.open(path, "rt", encoding="utf-8") as file:
            yield from (json.loads(line)["text"] for line in file)


def build_entries(texts: Iterable[str]) -> list[str]:
    """Return the frequent words of `texts`, and the frequent last words of compounds with a leading hyphen."""
    frequencies: Counter[str] = Counter()
    for text in texts:
        frequencies.update(set(_COMPOUND.findall(text.lower())))
    compounds = [entry for entry in frequencies if "-" in entry]
    words = {word for word, frequency in frequencies.items() if frequency >= MIN_DOCUMENT_FREQUENCY and "-" not in word}
    # "longterm" occurs, but "long-term" is the usual spelling.
    words -= {closed for entry in compounds if frequencies[entry] > frequencies[closed := entry.replace("-", "")]}
    head_counts = Counter(entry.rpartition("-")[2] for entry in compounds)
    heads = {f"-{head}" for head, count in head_counts.items() if count >= MIN_COMPOUND_COUNT and head in words}
    return sorted(entry for entry in words | heads if len(entry) > 1)


if __name__ == "__main__":
    print(*build_entries(read_texts(sys.argv[1:])), sep="\n")
