"""Concepts across the documents of a corpus. See `parse_marked_texts` for the notation."""

import duckdb
import pyarrow as pa
import pytest

from ce_models.documents import Document
from ce_models.model import Model
from ce_models.vocabulary import Vocabulary
from tests.pattern_extractor import parse_marked_texts
from warehouse import schemas
from warehouse.catalog.concept_sql import apply_aliases, select_concepts

TEXTS = [
    "An {air control valve} ({ACV}) stuck.",
    "The {ACV} is new, like the {air control valves}.",
    "Two {ACVs} and an {ACV|name|Apple cider vinegar}.",
    "A {pressure valve} ({PV}) shut. The {PV} hissed, and the {PV} opened.",
    "Its {present value} ({PV}) fell.",
    "The {PV} is unknown.",
    "Ask {Norvik|organization|Norvik Group} now.",
    "Ask {Norvik|organization} or {Norvik Inc|organization}.",
    "From {Java|location|Java} to {Java|product|Java (programming language)}.",
    "They sued {Shell|organization}.",
    "Pick up {shells}.",
    "{Heat Exchangers|product}",
    "Clean the {heat exchanger}.",
    "We met {Ilse Tamura|person}, and {Tamura|person} left.",
    "Then {Tamura|person} came.",
    "So {Berg|person|Alban Berg} wrote.",
    "Hear {Alban Berg|person|Alban Berg}.",
    *["So {Berg|person} said."] * 5,
    "{Net profit} rose. {Net profit} fell, unlike the {Net profit} of old.",
    "{Astronomy} is old.",
    "Read {astronomy}, {astronomy} and {astronomy}.",
    "{Diabetes|term|Diabetes} is common.",
    "It treats {diabetes|term|Diabetes}.",
    "See the {USA|location|United States}.",
    "See {America|location|United States}.",
    "A {Jaguar|product}, a {Jaguar|product}, a {Jaguar|organization}.",
]


@pytest.fixture(scope="module")
def connection():
    texts, extractor = parse_marked_texts(TEXTS)
    vocabulary = Vocabulary([("US", "Q30"), ("America", "Q30")])
    columns = Model(extractor).annotate(list(map(Document, texts)), schemas.MENTIONS.names, vocabulary=vocabulary)
    with duckdb.connect() as connection:
        connection.register("stored", pa.table(columns | {"version": columns["document"]}, schemas.MENTIONS))
        connection.execute(f"CREATE TABLE concepts AS {select_concepts('stored')}")
        connection.execute(f"CREATE TABLE mentions AS FROM {apply_aliases('stored', 'concepts')}")
        yield connection


@pytest.mark.parametrize(
    ("variant", "expected"),
    [
        ("ACV", [("air control valve", 6, 3)]),
        ("PV", [("PV", 1, 1), ("present value", 2, 1), ("pressure valve", 4, 1)]),
        ("Norvik", [("Norvik", 3, 2)]),
        ("Java", [("Java", 1, 1), ("Java", 1, 1)]),
        ("Shell", [("Shell", 1, 1)]),
        ("Heat Exchangers", [("heat exchanger", 2, 2)]),
        ("Tamura", [("Ilse Tamura", 2, 1), ("Tamura", 1, 1)]),
        ("Berg", [("Alban Berg", 2, 2), ("Berg", 5, 5)]),
        ("Net profit", [("net profit", 3, 1)]),
        ("Astronomy", [("astronomy", 4, 2)]),
        ("Diabetes", [("diabetes", 2, 2)]),
        ("USA", [("America", 2, 2)]),
    ],
)
def test_corpus_merges_only_unambiguous_forms(connection, variant, expected):
    select = "SELECT concept, mention_count, document_count FROM concepts WHERE ? IN variants ORDER BY ALL"
    assert connection.execute(select, [variant]).fetchall() == expected


def test_merged_mentions_agree_with_concept_counts(connection):
    counts = "SELECT key, count(*), count(DISTINCT version), count_if(is_first_in_document) FROM mentions GROUP BY key"
    expected = "SELECT key, mention_count, document_count, document_count FROM concepts"
    assert sorted(connection.execute(counts).fetchall()) == sorted(connection.execute(expected).fetchall())


def test_concept_has_most_frequent_type_and_entity_of_its_mentions(connection):
    select = "SELECT concept, type, entity FROM concepts WHERE concept IN ('Jaguar', 'Norvik', 'air control valve')"
    assert sorted(connection.execute(select).fetchall()) == [
        ("Jaguar", "product", None),
        ("Norvik", "organization", "Norvik Group"),
        ("air control valve", "term", None),
    ]
