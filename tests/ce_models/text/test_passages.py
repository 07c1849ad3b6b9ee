"""Passage boundaries and hashes."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ce_models.documents import Spans
from ce_models.text.passages import ROW_LABEL_PASSAGE, hash_passages


def hash_every_character(texts):
    rows = [(index, start, start + 1, 1.0) for index, text in enumerate(texts) for start in range(len(text))]
    return hash_passages(texts, Spans.from_rows(rows)).tolist()


@pytest.mark.parametrize(
    ("text", "passage_count"),
    [
        ('A pump failed. "It leaks!" Why', 3),
        ("The U.S. Treasury and Mr. Smith of Acme Corp. Ltd, e.g. here", 1),
        ("Home\nProducts\nContact us", 3),
        ("The company said that it had filed a statement with the\nSecurities Commission.", 1),
        ("a heading\n\nand a paragraph", 2),
    ],
)
def test_passage_boundaries(text, passage_count):
    assert len(set(hash_every_character([text]))) == passage_count


@pytest.mark.parametrize(
    ("line", "is_label"),
    [
        ("Net profit 1,200 vs 900", True),
        ("    Shr 34 cts vs 1.19 dlrs", True),
        ("Revenue\t12.5\t13.1\t9", True),
        ("Margin 12 pct vs nil\nSales 1,200 vs 900", True),
        ("Python 3.15 is out", False),
        ("Sales rose 5 pct in 1986.", False),
        ("Ticket 1234 of 2024: the heat pump leaks", False),
    ],
)
def test_label_of_a_row_of_figures_has_the_reserved_hash(line, is_label):
    assert (hash_every_character([line])[4] == ROW_LABEL_PASSAGE) == is_label


@settings(max_examples=60)
@given(st.lists(st.text("aB1. \n\r!é😀", max_size=70), max_size=4))
def test_hashes_do_not_depend_on_the_batch(texts):
    assert hash_every_character(texts) == [value for text in texts for value in hash_every_character([text])]
