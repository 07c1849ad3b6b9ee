import pytest

from beam_jobs.errors import InputError
from beam_jobs.readers.anchor_counts import read_anchor_counts

EXPECTED_ROWS = [("Paris", "Paris, Texas", 1200), ('"Weird" Al', '"Weird" Al', 2)]


def read_rows(tmp_path, text):
    path = tmp_path / "anchors.tsv"
    path.write_text(text, encoding="utf-8")
    return list(read_anchor_counts(path))


@pytest.mark.parametrize(
    "text",
    [
        'anchor\ttitle\tcount\nParis\tParis, Texas\t1200\n"Weird" Al\t"Weird" Al\t2\n',
        'Paris\tParis,_Texas#History\t1200\r\n\r\n"Weird" Al\t"Weird" Al\t2\r\nunused\tUnused\t0\r\n',
        'Count\tTarget\tAnchor\n1,200\t"Paris, Texas"\tParis\n2\t"""Weird"" Al"\t"Weird" Al\n',
        '"anchor"\t"title"\t"count"\n"Paris"\t"Paris, Texas"\t"1200"\n"Weird" Al\t"Weird" Al\t"2"\n',
        'My links\n\nAnchor;Title;Count\nParis;Paris, Texas;1200\n"""Weird"" Al";"""Weird"" Al";2\n',
    ],
)
def test_layouts_give_same_rows(tmp_path, text):
    assert read_rows(tmp_path, text) == EXPECTED_ROWS


def test_decomposed_accents_are_composed(tmp_path):
    assert read_rows(tmp_path, "cafe\u0301\tCafe\u0301\t1\n") == [("caf\xe9", "Caf\xe9", 1)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("anchor\ttitle\tcount\nParis\tParis\tmany\n", "line 2: expected an anchor, a title and an integer"),
        ("Paris\t3\n", "line 1: expected an anchor"),
        ("anchor\ttitle\tcount\n", "has no row"),
    ],
)
def test_invalid_table_is_rejected(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read_rows(tmp_path, text)
