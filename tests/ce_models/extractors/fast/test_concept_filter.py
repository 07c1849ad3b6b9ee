import numpy as np
import pytest

from ce_models.extractors.fast.candidates import Candidates
from ce_models.extractors.fast.concept_filter import is_concept
from ce_models.extractors.fast.link_statistics import is_common_anchor, quantize_anchor_counts
from ce_models.text.tokenizer import BOUNDARY, tokenize


def check_phrase(phrase, *, is_name=False, is_anchor=False):
    tokens = tokenize([phrase])
    indices = np.flatnonzero(tokens.shapes != BOUNDARY)
    return is_concept(tokens, Candidates(indices[:1], indices[-1:]), np.array([is_name]), np.array([is_anchor])).item()


@pytest.mark.parametrize(
    "phrase",
    [
        *("last week", "Friday", "3 March", "1990s", "mid-2019", "third quarter", "two decades"),
        *("40 pct", "2.5 million tonnes", "300 turbines", "Figure 2", "Table 1A", "x"),
        *("kDa", "Gbit", "public today", "revenue 41.25", "payable Friday"),
        *("things", "possibilities", "main reason", "Cheap fuel", "various methods", "new valve"),
    ],
)
def test_dates_quantities_generic_nouns_and_qualifiers_are_excluded(phrase):
    assert not check_phrase(phrase)


@pytest.mark.parametrize(
    "phrase",
    [
        *("fuel", "renewable fuel", "heat source", "use case", "time series", "type 2 diabetes", "3D printer", "5G"),
        *("small-scale mining", "large language model", "potential energy", "SEC", "AD", "fiscal year"),
        *("c-Jun", "Python 3.14", "working day", "special effects", "prospective study"),
    ],
)
def test_terms_are_kept(phrase):
    assert check_phrase(phrase)


def test_names_and_common_anchors_may_have_generic_words_but_are_not_dates():
    assert check_phrase("New York", is_name=True) and check_phrase("Times", is_name=True)
    assert check_phrase("small talk", is_anchor=True) and not check_phrase("small talk")
    assert not check_phrase("4 July", is_name=True, is_anchor=True)
    assert not check_phrase("1984", is_name=True, is_anchor=True)


def test_common_anchor_requires_two_links_and_a_fifth_of_its_pages():
    counts = np.array([[0, 0, 0, 0], [1, 1, 0, 1], [4, 2, 0, 2], [400, 20, 0, 20], [50, 40, 9, 0]], dtype=np.int32)
    assert is_common_anchor(quantize_anchor_counts(counts)).tolist() == [False, False, True, False, True]
