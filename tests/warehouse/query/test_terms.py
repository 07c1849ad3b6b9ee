import csv
import io
import math
import random
from collections import Counter
from xml.etree import ElementTree

import duckdb
import pyarrow.parquet as pq
import pytest

from ce_models.concepts.surface_keys import compute_concept_key
from flows.cli.terms import RANKINGS
from warehouse.catalog import termhood
from warehouse.catalog.connections import fetch_dicts, load_published_views, open_connection
from warehouse.catalog.termhood import GENERAL_ENGLISH_PATH, scan_candidates, select_features
from warehouse.derive import general_english
from warehouse.output.tbx import iter_tbx_lines
from warehouse.query.terms import Term, TermQuery, rank_terms

TBX = {"": "urn:iso:std:iso:30042:ed-2"}
VOCABULARY = {
    "heat pump": "https://example.org/terms?id=7&v=2",
    "ground source heat pump": "HP<1>",
    "heat": "",
    "pump": "",
    "PET": "",
    "PET bottle": "",
    "valve to valve test": "",
    "valve": "",
    "Table 2": "",
    "Figure 1A": "",
    "3D printer": "",
    "R 32": "R32",
    "=SUM": "",
    "government": "",
}


def generate_documents(seed, count):
    """Number each sentence, because rankings do not count repeated ones."""
    choose = random.Random(seed).choice
    phrases = [*VOCABULARY, "Heat Pumps", "heat\npump", "heat-pump", "the refrigerant circuit", "a compressor"]
    return {
        f"d{number}": " ".join(
            f"We saw {choose(phrases)} near {choose(phrases)} in {seed}{number}{index}." for index in range(20)
        )
        for number in range(count)
    }


CORPORA = {"nested": generate_documents(1, 5), "flat": generate_documents(2, 3), "single": generate_documents(3, 1)}


@pytest.fixture(scope="module")
def annotated_cli(new_cli):
    cli = new_cli()
    vocabulary = cli.workspace.parent / "vocabulary.tsv"
    vocabulary.write_text("".join(f"{term}\t{identifier}\n" for term, identifier in VOCABULARY.items()))
    for corpus, texts in CORPORA.items():
        nesting = "--flat" if corpus == "flat" else "--nested"
        cli.annotate(texts, nesting, "--vocabulary", vocabulary, corpus=corpus)
    cli.annotate({"1": "It is so."}, corpus="no_concepts")
    return cli


@pytest.fixture(scope="module")
def english():
    return {row["key"]: row for row in pq.read_table(GENERAL_ENGLISH_PATH).to_pylist()}


def fetch_mentions(cli, corpus):
    """Key each mention by its concept's spelling, as the rankings do. A linked name's `concept_key` is its entity."""
    concepts = cli.sql(f"SELECT concept FROM mentions WHERE corpus = '{corpus}'")
    return [(compute_concept_key(concept), concept) for (concept,) in concepts]


def count_mentions(cli, corpus):
    return Counter(key for key, *_ in fetch_mentions(cli, corpus))


def count_characters(corpus):
    return sum(map(len, CORPORA[corpus].values()))


def assert_ranked_by(cli, corpus, compute_score, *options):
    rows = cli.get_rows("terms", corpus, "--top", 0, *options)
    expected = {concept: compute_score(key) for key, concept in {row[:2] for row in fetch_mentions(cli, corpus)}}
    assert {row["concept"]: row["score"] for row in rows} == pytest.approx(expected, abs=1e-3)
    assert [row["score"] for row in rows] == sorted((row["score"] for row in rows), reverse=True)


def compute_log_likelihood(corpus_frequency, reference_frequency, size, reference_size):
    rate = (corpus_frequency + reference_frequency) / (size + reference_size)
    cells = [(corpus_frequency, rate * size), (reference_frequency, rate * reference_size)]
    ratio = 2 * sum(observed * math.log(observed / expected) for observed, expected in cells if observed)
    return ratio if corpus_frequency / size > reference_frequency / reference_size else -ratio


@pytest.mark.parametrize("corpus", CORPORA)
class TestRankings:
    def test_frequency(self, annotated_cli, corpus):
        assert_ranked_by(annotated_cli, corpus, count_mentions(annotated_cli, corpus).get, "--rank", "frequency")

    def test_c_value(self, annotated_cli, corpus):
        counts = count_mentions(annotated_cli, corpus)

        def compute_c_value(key):
            longer = [
                count
                for other, count in counts.items()
                if count > 1 and len(other) > len(key) and f" {key} ".lower() in f" {other} ".lower()
            ]
            frequency = counts[key] + (sum(longer) if corpus == "flat" else 0)
            return math.log2(1 + len(key.split())) * (frequency - (sum(longer) / len(longer) if longer else 0))

        assert_ranked_by(annotated_cli, corpus, compute_c_value, "--rank", "c-value")

    def test_specificity_against_general_english(self, annotated_cli, corpus, english):
        counts, sizes = (
            count_mentions(annotated_cli, corpus),
            (count_characters(corpus), general_english.get_character_count(duckdb)),
        )

        def compute_specificity(key):
            return compute_log_likelihood(counts[key], english.get(key, {"frequency": 0})["frequency"], *sizes)

        assert_ranked_by(annotated_cli, corpus, compute_specificity, "--rank", "specificity")

    def test_specificity_against_a_corpus(self, annotated_cli, corpus):
        other = "flat" if corpus == "nested" else "nested"
        counts = count_mentions(annotated_cli, corpus)
        # One corpus can read "Table 2" as a name and the other as a term.
        reference_counts = Counter(key.lower() for key in count_mentions(annotated_cli, other).elements())

        def compute_specificity(key):
            return compute_log_likelihood(
                counts[key], reference_counts[key.lower()], count_characters(corpus), count_characters(other)
            )

        assert_ranked_by(annotated_cli, corpus, compute_specificity, "--against", other)

    def test_termhood_is_the_default_and_equals_the_view(self, annotated_cli, corpus):
        rows = annotated_cli.sql(f"SELECT concept, score FROM terms WHERE corpus = '{corpus}'")
        scores = {compute_concept_key(concept): score for concept, score in rows}
        assert_ranked_by(annotated_cli, corpus, scores.get)


def test_termhood_features_follow_their_definitions(annotated_cli, english):
    views = load_published_views(annotated_cli.workspace)
    concepts = views.scan_concepts(views.manifest.get_corpus("single").current_annotation)
    select = select_features(scan_candidates(concepts, concepts))
    rows = {row["key"]: row for row in fetch_dicts(open_connection(views), select)}
    counts = count_mentions(annotated_cli, "single")
    pump_counts = [count for key, count in counts.items() if "pump" in key.split()]
    expected = {
        "log_mentions": math.log(counts["heat pump"]),
        "log_documents": 0,
        "model_score": 1,
        "phrase": 1,
        "log_general_links": math.log1p(english.get("heat pump", {"links": 0})["links"]),
        "head_specificity": math.log1p(1e6 * sum(pump_counts) / counts.total() / (30 + english["pump"]["frequency"])),
    }
    assert {name: rows["heat pump"][name] for name in expected} == pytest.approx(expected)
    codes = {term: rows[key]["code"] for term in VOCABULARY if (key := compute_concept_key(term)) in rows}
    assert {term for term, is_code in codes.items() if is_code} == {"Table 2", "Figure 1A", "=SUM"} & codes.keys()


def test_term_outranks_common_words_and_captions(annotated_cli):
    order = [compute_concept_key(row["concept"]) for row in annotated_cli.get_rows("terms", "single")]
    assert order.index("heat pump") < min(order.index("government"), order.index("table 2"))


@pytest.mark.parametrize("ranking", RANKINGS)
def test_top_is_a_prefix_of_the_full_ranking(annotated_cli, ranking):
    all_rows = annotated_cli.get_rows("terms", "nested", "--rank", ranking, "--top", 0)
    assert annotated_cli.get_rows("terms", "nested", "--rank", ranking, "--top", 4) == all_rows[:4]


def test_skipping_rare_concepts_does_not_change_the_result(annotated_cli, monkeypatch):
    monkeypatch.setattr(termhood, "MIN_FREQUENT_SHARE", 0.04)
    views = load_published_views(annotated_cli.workspace)
    connection = open_connection(views, query="")

    def list_terms(**filters):
        query = TermQuery(with_sentences=False, **filters)
        return list(rank_terms(connection, views, "nested", query))

    all_terms = list_terms()
    min_count = 0.04 * sum(term.mention_count for term in all_terms)
    assert len(all_terms) == len(count_mentions(annotated_cli, "nested"))
    assert max(term.score for term in all_terms if term.mention_count < min_count) < 0 < all_terms[1].score
    for limit in (2, sum(term.mention_count >= min_count for term in all_terms)):
        assert list_terms(limit=limit) == all_terms[:limit]
    for min_score in (0, -1):
        assert list_terms(min_score=min_score) == [term for term in all_terms if term.score >= min_score]
    assert list_terms(types=["term"]) == [term for term in all_terms if term.type == "term"]


def test_csv_starts_with_the_concept_and_escapes_formulas(annotated_cli):
    header, *rows = csv.reader(io.StringIO(annotated_cli("terms", "nested", "--format", "csv").stdout))
    assert header[:4] == ["concept", "score", "mention_count", "document_count"]
    assert "'=SUM" in [row[0] for row in rows]


def test_tbx_has_the_variants_and_identifiers(annotated_cli):
    root = ElementTree.fromstring(annotated_cli("terms", "nested", "--format", "tbx").stdout_bytes)
    assert (root.get("type"), root.get("style")) == ("TBX-Basic", "dca")
    entries, rows = root.findall("text/body/conceptEntry", TBX), annotated_cli.get_rows("terms", "nested")
    assert len({entry.get("id") for entry in entries}) == len(rows)
    for entry, row in zip(entries, rows, strict=True):
        forms = [term.text.casefold() for term in entry.findall("langSec/termSec/term", TBX)]
        assert forms == list(dict.fromkeys(map(str.casefold, row["variants"])))
        notes = [note.text for note in entry.findall("note", TBX)]
        assert notes[1] == f"Concept key: {row['concept_key']}"
        assert notes[2:] == ([f"Identifier: {row['identifier']}"] if row["identifier"] else [])
    assert [xref.get("target") for xref in root.findall(".//xref", TBX)] == [VOCABULARY["heat pump"]]
    pump = next(row for row in rows if row["identifier"] == VOCABULARY["heat pump"])
    assert sorted(pump["variants"]) == ["Heat Pumps", "heat pump", "heat-pump"]


@pytest.mark.parametrize("url", ["https://example.org/heat%20pump", "http://example.org/Pump_(device)?a=1&b=2#Use"])
def test_url_identifier_becomes_tbx_cross_reference(url):
    root = ElementTree.fromstring(
        "".join(iter_tbx_lines([Term("pump", 1.0, 1, 1, url, ["pump"])], "c", "frequency")).encode()
    )
    assert root.find(".//xref", TBX).get("target") == url


def test_tbx_escapes_markup():
    markup = '</term><a b="c">&amp; ]]> {0} β'
    term = Term(markup, 1.0, 1, 1, f"https://example.org/{markup}", [markup, "bell\a\uffff"])
    root = ElementTree.fromstring("".join(iter_tbx_lines([term], markup, "frequency")).encode())
    assert [term.text for term in root.findall(".//term", TBX)] == [markup, "bell\ufffd\ufffd"]
    assert markup in root.findtext(".//sourceDesc/p", namespaces=TBX)
    assert root.find(".//xref", TBX) is None


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing"], "no corpus 'missing'"),
        (["flat", "--against", "missing"], "no corpus 'missing'"),
        (["flat", "--against", "flat"], "another corpus"),
        (["flat", "--against", "nested", "--rank", "c-value"], "requires --rank specificity"),
        (["no_concepts", "--format", "tbx"], "has no concepts"),
        (["flat", "--against", "no_concepts"], "has no concepts"),
    ],
)
def test_invalid_arguments_are_refused(annotated_cli, arguments, message):
    assert message in annotated_cli.get_error("terms", *arguments)


def test_phrases_are_counted_by_key_within_clauses():
    counts = general_english.count_phrases(["Heat pumps, angle of attack and the heat-pump."] * 2, compute_concept_key)
    assert (counts["heat pump"], counts["pump"], counts["angle of attack"]) == (4, 4, 2)
    assert not {"pump angle", "angle of", "attack heat"} & counts.keys()


def test_general_english_is_rebuilt_from_the_training_pages(cli, example_dump, tmp_path):
    cli("ingest", example_dump)
    cli("general-english", tmp_path / "english.parquet")
    table = pq.read_table(tmp_path / "english.parquet")
    pages = dict(cli.sql("SELECT doc_id, text FROM documents WHERE split = 'training'"))
    anchors = Counter(
        compute_concept_key(surface)
        for doc_id, surface in cli.sql("SELECT doc_id, surface FROM links")
        if doc_id in pages
    )
    linked = {row["key"]: row["links"] for row in table.to_pylist() if row["links"] > 1}
    assert linked and linked == {key: count for key, count in anchors.items() if count > 1}
    assert int(table.schema.metadata[b"characters"]) == sum(map(len, pages.values()))
    assert table.schema.equals(pq.read_schema(GENERAL_ENGLISH_PATH))
    assert "not annotated" in cli.get_error("terms", "wikipedia")
