"""Loads compact a corpus as it fragments, without changing any view."""

import duckdb
import pytest

from beam_jobs.jobs import ingest
from tests.format_v1 import INPUT_DIRECTORY, copy_workspace
from tests.warehouse.catalog.test_retention import list_unreferenced_parts
from warehouse.maintenance import compaction
from warehouse.storage.manifest import Manifest

NOUNS = ("pump", "valve", "boiler", "gasket", "turbine")


@pytest.fixture(autouse=True)
def low_thresholds(monkeypatch):
    monkeypatch.setattr(compaction, "MAX_SMALL_PARTS", 2)
    monkeypatch.setattr(compaction, "MIN_RETIRED_CHARACTERS", 0)


def test_loads_bound_small_parts_and_retired_rows_and_keep_earlier_annotations(cli, workspace):
    cli.annotate({"kept": "They have a compressor.", "edited": "They have a fan."}, "--nested")
    for noun in NOUNS:
        cli.annotate({noun: f"They have a {noun}.", "edited": f"We bought a {noun}."}, "--flat")
    assert len(Manifest.load(workspace).get_corpus("c").document_parts) <= 4
    assert duckdb.sql(f"SELECT count(*) FROM '{workspace}/parts/documents/*.parquet'").fetchall()[0][0] <= 8
    assert list_unreferenced_parts(workspace) == set()
    expected_mentions = [("edited", "turbine"), ("kept", "compressor"), *zip(NOUNS, NOUNS, strict=True)]
    assert cli.sql("SELECT doc_id, surface FROM mentions ORDER BY ALL") == sorted(expected_mentions)
    assert cli.sql("SELECT doc_id, surface FROM all_mentions WHERE nested") == [("kept", "compressor")]
    cli.annotate({"edited": "They have a fan."})
    assert cli.sql("SELECT surface FROM mentions WHERE doc_id = 'edited'") == [("fan",)]


def test_tags_and_labels_of_a_compacted_page_stay_hidden(cli, workspace, tmp_path, monkeypatch):
    monkeypatch.setattr(compaction, "MAX_RETIRED_FRACTION", 0)
    monkeypatch.setattr(ingest, "RENDERER_VERSION", 3)  # That of the stored pages, so that only edited ones change.
    copy_workspace(workspace)
    dump = tmp_path / "changed.xml"
    dump.write_text((INPUT_DIRECTORY / "example-wiki.xml").read_text().replace(" boiler", " kettle"))
    query = "SELECT doc_id, start_char FROM {} WHERE corpus = 'wikipedia' {} ORDER BY ALL"
    is_unchanged = "AND doc_id IN (SELECT doc_id FROM documents WHERE NOT contains(text, ' kettle'))"
    rows_before = {view: cli.sql(query.format(view, "")) for view in ("sentences", "weak_labels", "mentions")}
    cli("ingest", dump)
    assert Manifest.load(workspace).get_corpus("wikipedia").retired_part is None
    for view, rows in rows_before.items():
        rows_after = cli.sql(query.format(view, ""))
        assert rows_after == cli.sql(query.format(view, is_unchanged))
        assert set() < set(rows_after) < set(rows)
