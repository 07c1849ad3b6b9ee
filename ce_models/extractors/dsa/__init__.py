"""The weak labeller of Shvets and Wanner (2020), section 4.2, which they call DSA."""

from ce_models.extractors.dsa.distinctiveness import Thresholds
from ce_models.extractors.dsa.grid_search import search_thresholds
from ce_models.extractors.dsa.patterns import extract_ngrams

VERSION = 1
"""Part of the key of stored counts and labels. Increment it when a code change alters either."""

__all__ = ["VERSION", "Thresholds", "extract_ngrams", "search_thresholds"]
