"""The keyphrases of single texts. The warehouse's `keyphrases` view also uses the rest of the corpus."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from ce_models.documents import Column
from ce_models.masking.edits import FILLER

COLUMN_NAMES = ("repaired_surface", "key", "salience")
"""The mention columns that `rank_keyphrases` reads."""


class Keyphrase(NamedTuple):
    keyphrase: str
    """The fullest form of the concept in the text, on one line."""
    score: float
    """Relative to the text's best keyphrase, which scores 1."""
    key: str
    """The concept key, as in `Mention`."""


def rank_keyphrases(columns: Mapping[str, Column], rows: slice, top: int | None) -> list[Keyphrase]:
    """Return the `top` keyphrases of the document whose mentions are the `rows` of `columns`."""
    surfaces, keys, shares = (columns[name][rows] for name in COLUMN_NAMES)
    scores: dict[str, float] = {}
    phrases: dict[str, str] = {}
    for row in np.argsort(-shares, kind="stable")[: np.count_nonzero(shares)].tolist():
        scores[keys[row]] = scores.get(keys[row], 0) + float(shares[row])
        phrases.setdefault(keys[row], surfaces[row])
    first_rows = {key: row for row, key in reversed(list(enumerate(keys)))}
    return [
        Keyphrase(normalize_keyphrase(phrases[key]), min(round(scores[key], 3), 1.0), key)
        for key in sorted(scores, key=lambda key: (-scores[key], first_rows[key]))[:top]
    ]


def normalize_keyphrase(repaired_surface: str) -> str:
    """Return `repaired_surface` on one line, without the filler characters of masking."""
    return " ".join(repaired_surface.replace(FILLER, "").split())
