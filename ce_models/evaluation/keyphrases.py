"""Compare ranked keyphrases with gold ones on their Porter stems, as SemEval-2010 task 5 does."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from snowballstemmer import stemmer

from ce_models.evaluation.metrics import MatchCounts

CUTOFF = 10
"""The number of predictions of each document that are scored."""


class KeyphraseDocument(NamedTuple):
    doc_id: str
    text: str
    keyphrases: Sequence[str]


class KeyphraseScore(NamedTuple):
    counts: MatchCounts
    errors: list[tuple[str, str, str]]
    """Rows of `ERROR_COLUMNS`."""


ERROR_COLUMNS = ("doc_id", "error", "keyphrase")


def score_keyphrases(documents: Iterable[KeyphraseDocument], predictions: Iterable[Sequence[str]]) -> KeyphraseScore:
    """Sum the matches of all `documents`. A gold keyphrase that is absent from its text counts as a miss."""
    counts, errors = MatchCounts(), []
    for document, phrases in zip(documents, predictions, strict=True):
        gold = {_stem_phrase(phrase): phrase for phrase in document.keyphrases}
        predicted = dict(list({_stem_phrase(phrase): phrase for phrase in phrases}.items())[:CUTOFF])
        extra = [phrase for stem, phrase in predicted.items() if stem not in gold]
        missed = [phrase for stem, phrase in gold.items() if stem not in predicted]
        word_count = len(document.text.split())
        counts += MatchCounts(len(predicted) - len(extra), len(extra), len(missed), len(predicted), word_count)
        errors += [(document.doc_id, "false positive", phrase) for phrase in extra]
        errors += [(document.doc_id, "false negative", phrase) for phrase in missed]
    return KeyphraseScore(counts, errors)


def _stem_phrase(phrase: str) -> tuple[str, ...]:
    return tuple(map(_stem_word, phrase.lower().split()))


@lru_cache(maxsize=100_000)
def _stem_word(word: str) -> str:
    # A stemmer object is not thread-safe.
    return str(stemmer("porter").stemWord(word))
