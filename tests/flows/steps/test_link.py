"""Learning a linker, applying it, and scoring it."""

import json
import re
import shutil

import numpy as np
import pytest

import ce_models
from ce_models.documents import Spans
from ce_models.errors import ModelError
from tests.synthetic_wiki import TOPIC_COUNT, create_text, get_title, list_names, write_dump

ANCHOR_COUNTS = """anchor\ttitle\tcount
Ada Quill\tAda_Quill\t40
Quill\tQuill (feather)\t2
Quorum Mills\tQuorum Mills\t30
Old Harbour\tOld Harbour\t20
Lorn Republic\tLorn Republic\t90
LR\tLorn Republic\t9
LR\tLR\t9
Tern\tTern Inc.\t30
tern\tTern\t30
steam engine\tSteam engine\t30
Bank of Lorn\tBank of Lorn\t30
Rare Meadow\tRare Meadow\t2
"""
EXTRA_PAGES = [
    ("Old Harbour", "#REDIRECT [[Port Lorn]]"),
    ("Lorn Docks", "#REDIRECT [[Port Lorn]]"),
    ("Port Lorn", "A port."),
    ("Wren (boat)", "A boat."),
]


@pytest.fixture(scope="module")
def anchors_path(tmp_path_factory):
    path = tmp_path_factory.mktemp("anchors") / "anchors.tsv"
    path.write_text(ANCHOR_COUNTS)
    return path


@pytest.fixture(scope="module")
def wiki_cli(new_cli, anchors_path):
    cli = new_cli()
    cli("ingest", write_dump(cli.workspace.parent / "dump.xml", extra_pages=EXTRA_PAGES))
    cli("link", "--name", "linked", "--anchors", anchors_path)
    return cli


@pytest.fixture(scope="module")
def linker(wiki_cli):
    return ce_models.load("linked", workspace=wiki_cli.workspace).linker


@pytest.fixture(scope="module")
def small_cli(new_cli, anchors_path):
    """Its wiki is too small to train the ranker, and its linker has a size limit."""
    cli = new_cli()
    cli("ingest", write_dump(cli.workspace.parent / "dump.xml", page_count=2, extra_pages=EXTRA_PAGES))
    cli("link", "--name", "linked", "--anchors", anchors_path, "--max-entities", 8)
    return cli


@pytest.fixture(scope="module")
def count_linker(small_cli):
    return ce_models.load("linked", workspace=small_cli.workspace).linker


def link_marked_spans(linker, *marked_texts):
    """Link the spans marked as [surface] or [surface|type], and return their entities."""
    texts, rows, types = [], [], []
    for index, marked_text in enumerate(marked_texts):
        text = ""
        for plain, surface, span_type in re.findall(r"([^[]*)(?:\[([^]|]*)\|?(\w*)\])?", marked_text):
            text += plain + surface
            if surface:
                rows.append((index, len(text) - len(surface), len(text), 1))
                types.append(span_type or None)
        texts.append(text)
    spans = Spans.from_rows(rows).with_columns(type=types)
    return linker.link_spans(texts, spans, spans.get_surfaces(texts)).entities.tolist()


def test_context_selects_sense(linker):
    cases = [(topic, name) for topic in range(TOPIC_COUNT) for name in list_names(topic)]
    entities = link_marked_spans(linker, *(create_text(topic, f"[{name}]") for topic, name in cases))
    is_correct = [entity == get_title(name, topic) for entity, (topic, name) in zip(entities, cases, strict=True)]
    assert np.mean(is_correct) > 0.9  # The most frequent sense gives 0.5.


def test_segments_of_long_document_are_linked_separately(linker):
    name = list_names(0)[0]
    halves = [" ".join(create_text(topic, f"[{name}]", seed) for seed in range(40)) for topic in (0, 1)]
    entities = link_marked_spans(linker, " ".join(halves))
    assert (entities[0], entities[-1]) == (get_title(name, 0), get_title(name, 1))


def test_tables_are_memory_mapped(linker):
    tables = linker.tables
    for array in (tables.keys, tables.candidates, tables.entities, tables.titles):
        assert isinstance(array.base, np.memmap)


def test_titles_and_redirects_are_candidates(linker):
    titles = linker.tables.list_candidate_titles(["Port Lorn", "Lorn Docks", "Wren", "Unknown Name"])
    assert titles == [["Port Lorn"], ["Port Lorn"], ["Wren (boat)"], []]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("At [Old Harbour].", ["Port Lorn"]),
        ("In the [LR] or [L.R.]", ["Lorn Republic", "Lorn Republic"]),
        ("At [Tern] a [tern] nests.", ["Tern Inc.", "Tern"]),
        ("Birds nest. [Tern|term] eggs hatch.", ["Tern"]),
        ("Two [steam\nengines] of [Quorum Mills Ltd.]", ["Steam engine", "Quorum Mills"]),
        ("[Ada Quill|person] spoke. [Quill|person] left.", ["Ada Quill", "Ada Quill"]),
        ("[Bo Quill|person] spoke. [Quill|person] left.", [None, None]),
        ("[Quorum Mills|organization] grew, and [Quorum|organization] hired.", ["Quorum Mills"] * 2),
        ("The [Bank of Lorn|organization] met a [Bank|organization].", ["Bank of Lorn", None]),
        ("In [Rare Meadow], not a [rare meadow].", ["Rare Meadow", None]),
        ("[Unknown Name] and [.]", [None, None]),
        ("", []),
    ],
)
def test_names_resolve_to_titles(count_linker, text, expected):
    assert link_marked_spans(count_linker, text) == expected


def test_antecedent_must_be_in_same_document(count_linker):
    assert link_marked_spans(count_linker, "[Ada Quill|person] spoke.", "[Quill|person] left.") == ["Ada Quill", None]


def test_max_entities_moves_rare_titles_to_tail(count_linker):
    assert len(count_linker.tables.entities) == 8 + 1
    assert len(count_linker.tables.tail) == 1


def test_annotate_stores_links_unless_linking_is_off(small_cli):
    query = "SELECT entity, entity_score > 0.9 FROM mentions WHERE corpus = 'c' AND surface = 'steam engine'"
    small_cli.annotate({"a": "The mill has a steam engine."}, "--model", "linked")
    assert small_cli.sql(query) == [("Steam engine", True)]
    for option in ("link=false", "link_threshold=1"):
        small_cli("annotate", "--corpus", "c", "--model", f"linked:{option}")
        assert small_cli.sql(query) == [(None, None)]


def test_rerun_after_gc_reuses_linker(wiki_cli, anchors_path):
    wiki_cli("gc")
    paths = {path: path.stat().st_mtime_ns for path in wiki_cli.workspace.glob("parts/models/**/*.npy")}
    (row,) = wiki_cli.get_rows("link", "--name", "linked", "--anchors", anchors_path)
    assert row["entities"] > 400
    assert {path: path.stat().st_mtime_ns for path in wiki_cli.workspace.glob("parts/models/**/*.npy")} == paths


def test_evaluate_scores_links_of_held_out_pages(wiki_cli):
    (scores,) = wiki_cli.get_rows("evaluate", "linked", "--protocol", "linking")
    assert scores["recall"] > 0
    assert scores["protocol"] == "linking"


def test_evaluate_compares_titles_after_redirects(small_cli, tmp_path):
    text = "Ada Quill sailed from Old Harbour to the Lorn Republic with Quorum Mills."
    titles = {"Ada Quill": "A. Quill", "Old Harbour": "Other Harbour", "Lorn Republic": None}
    spans = [[text.index(surface), text.index(surface) + len(surface), title] for surface, title in titles.items()]
    (tmp_path / "gold.jsonl").write_text(json.dumps({"text": text, "spans": spans}))
    (tmp_path / "redirects.jsonl").write_text(json.dumps({"from": "A._Quill", "to": "Ada Quill"}))
    options = ["--data", tmp_path / "gold.jsonl", "--redirects", tmp_path / "redirects.jsonl"]
    (scores,) = small_cli.get_rows(
        "evaluate", "linked", "--protocol", "linking", *options, "--errors", tmp_path / "errors.jsonl"
    )
    assert (scores["precision"], scores["recall"]) == (0.3333, 0.5)
    errors = [json.loads(line) for line in (tmp_path / "errors.jsonl").read_text().splitlines()]
    assert [(row["error"], row["predicted_entity"], row["gold_entity"]) for row in errors] == [
        ("missed", "Port Lorn", "Other Harbour"),
        ("wrong", "Port Lorn", "Other Harbour"),
        ("wrong", "Quorum Mills", None),
    ]


def test_evaluate_rejects_gold_spans_without_titles(small_cli, tmp_path):
    (tmp_path / "gold.jsonl").write_text(json.dumps({"text": "Ada left.", "spans": [[0, 3, "PER"]]}))
    error = small_cli.get_error("evaluate", "linked", "--protocol", "linking", "--data", tmp_path / "gold.jsonl")
    assert "requires gold spans with titles" in error


def test_link_rejects_missing_anchor_file(small_cli, tmp_path):
    assert "no such file" in small_cli.get_error("link", "--name", "x", "--anchors", tmp_path / "missing.tsv")


def test_truncated_table_is_reported(small_cli, tmp_path):
    directory = shutil.copytree(small_cli.workspace / "models" / "linked", tmp_path / "model")
    path = directory / "linker" / "keys.npy"
    path.write_bytes(path.read_bytes()[:-8])
    with pytest.raises(ModelError, match="corrupt or incomplete"):
        ce_models.load(directory)
