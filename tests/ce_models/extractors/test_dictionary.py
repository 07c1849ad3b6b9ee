import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from ce_models.documents import Document
from ce_models.extractors.dictionary import PHRASES_FILE, SCHEMA, load_extractor, normalize_phrases

TEXTS = ["A steam", "engine, a steam\nengine, Steam and steamers obey Ohm’s law."]


@pytest.mark.parametrize(
    ("overrides", "nested", "expected"),
    [
        ({}, False, ["steam", "steam\nengine", "Ohm’s law"]),
        ({}, True, ["steam", "steam", "steam\nengine", "Ohm’s law"]),
        ({"confidence": "0.5"}, False, ["steam\nengine", "Ohm’s law"]),
    ],
)
def test_labeller_matches_normalized_whole_words_within_one_document(tmp_path, overrides, nested, expected):
    columns = [normalize_phrases(["steam", "steam  engine", "Ohm's law"]), [0.2, 0.5, 0.9]]
    pq.write_table(pa.table(columns, schema=SCHEMA), tmp_path / PHRASES_FILE)
    labeller = load_extractor(tmp_path, {"options": {}}, overrides, "cpu")
    assert labeller.find_spans(list(map(Document, TEXTS)), nested=nested).get_surfaces(TEXTS) == expected


def test_normalize_phrases_empties_invalid_phrases():
    assert normalize_phrases([" dry\tdock ", "?!", "", "x" * 101]) == ["dry dock", "", "", ""]
