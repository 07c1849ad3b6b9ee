"""Derived parts that are updated from the changed documents equal those that are rebuilt."""

import random

import duckdb
import pytest

from warehouse.catalog.concept_sql import select_concepts
from warehouse.catalog.connections import load_published_views
from warehouse.derive import articles, changes, concepts, deltas
from warehouse.maintenance import compaction
from warehouse.storage.part_types import PartType

SENTENCES = (
    "The air control valve (ACV) of the steam turbine failed.",
    "They replaced the ACV.",
    "We inspected the air control valve, and then the ACV.",
    "Steam Turbine\n\nThe steam turbine has a turbine blade.",
    "Two steam turbines were sold by Acme Corp. to Boeing.",
    "Acme makes a turbine, and Acme Corporation sells the valve.",
    "An old valve was near the steam.",
)


@pytest.fixture(autouse=True)
def low_thresholds(monkeypatch):
    monkeypatch.setattr(changes, "MIN_UPDATED_BYTES", 0)
    monkeypatch.setattr(changes, "MAX_CHANGED_FRACTION", 100)
    monkeypatch.setattr(compaction, "MAX_SMALL_PARTS", 2)


def fetch_sorted_rows(select):
    return duckdb.execute(f"FROM ({select}) ORDER BY key").fetchall()


def test_updated_concepts_equal_rebuilt_ones(cli, monkeypatch):
    rng, texts, merged_keys = random.Random(0), {"constant": "They have a gasket."}, set()
    cli.annotate(texts)
    cli("annotate", cli.workspace.parent / "documents.jsonl", "--corpus", "pooled")
    monkeypatch.delattr(concepts, "write_concepts")
    for max_delta_fraction in (100, 100, 100, 0, 100, 100):
        monkeypatch.setattr(deltas, "MAX_DELTA_FRACTION", max_delta_fraction)
        texts |= {doc_id: " ".join(rng.sample(SENTENCES, 2)) for doc_id in rng.sample("abcd", 2)}
        cli.annotate(texts)
        views = load_published_views(cli.workspace)
        corpus = views.manifest.get_corpus("c")
        stored = views.scan_concepts(corpus.current_annotation)
        mentions = views.scan_stored_mentions(corpus, corpus.current_annotation_key)
        assert fetch_sorted_rows(f"FROM {stored}") == fetch_sorted_rows(select_concepts(mentions))
        assert bool(corpus.current_annotation.concepts_delta_part) == bool(max_delta_fraction)
        published = cli.sql("SELECT concept, mention_count FROM concepts WHERE corpus = 'c' ORDER BY ALL")
        assert published == duckdb.execute(f"SELECT concept, mention_count FROM {stored} ORDER BY ALL").fetchall()
        merged_keys.add(repr(fetch_sorted_rows(f"SELECT key, aliases FROM {stored} WHERE aliases IS NOT NULL")))
    assert len(merged_keys) > 1


def test_repair_rebuilds_concepts_whose_delta_is_lost(cli, monkeypatch):
    monkeypatch.setattr(deltas, "MAX_DELTA_FRACTION", 100)
    cli.annotate({"a": "They have a gasket."})
    cli.annotate({"a": "They have a valve."})
    views = load_published_views(cli.workspace)
    annotation = views.manifest.get_corpus("c").current_annotation
    views.parts.get_path(PartType.CONCEPTS, annotation.concepts_delta_part).unlink()
    cli("repair")
    assert cli.sql("SELECT concept FROM concepts") == [("valve",)]


def write_dump(path, pages):
    page_format = "<page><title>{0}</title><ns>0</ns><id>{1}</id>{2}<revision><text>{3}</text></revision></page>"
    redirects = {title: f'<redirect title="{text[12:-2]}"/>' for title, text in pages.items() if text.startswith("#")}
    xml = (page_format.format(title, ord(title[0]), redirects.get(title, ""), text) for title, text in pages.items())
    path.write_text(f"<mediawiki><siteinfo><dbname>w</dbname></siteinfo>{''.join(xml)}</mediawiki>")
    return path


def test_updated_articles_follow_changed_links_and_redirects(cli, tmp_path, monkeypatch):
    def ingest_pages(pages):
        cli("ingest", write_dump(tmp_path / "dump.xml", pages))
        return cli.sql("SELECT concept, article, article_share FROM concepts ORDER BY ALL")

    cli.annotate({"a": "They have a pump, and they have a valve."})
    ingest_pages({"A": "The [[Old|pump]] and the [[valve]].", "B": "The [[Heart|pump]].", "Old": "#REDIRECT [[Pump]]"})
    with monkeypatch.context() as patch:
        patch.delattr(articles, "select_view")
        assert ingest_pages({"A": "The [[Old|pumps]], the [[Old|pump]]."}) == [
            ("pump", "Pump", 0.667),
            ("valve", None, None),
        ]
    assert ingest_pages({"Old": "#REDIRECT [[Heart]]"}) == [("pump", "Heart", 1.0), ("valve", None, None)]
