import numpy as np
import pyarrow.parquet as pq
import pytest

from beam_jobs.jobs.ingest import IngestShard
from beam_jobs.readers.documents import markup
from tests.corpus_files import write_files
from tests.reader_files import plan_file_shards
from warehouse.storage.corpus import CRASH_REASON


@pytest.fixture
def writer(tmp_path):
    [shard] = plan_file_shards(write_files(tmp_path / "input", {"a.md": "A *pump*.", "b.md": "A *fan*."}))
    np.save(tmp_path / "stored.npy", np.array([], np.int64))
    return IngestShard(shard, 0, tmp_path / "stored.npy", tmp_path / "documents.parquet")


def run_writer(writer):
    """Return the texts that `writer` stores, and the reject reason of each record."""
    listing_path = writer.documents_path.with_name("listing.parquet")
    writer(listing_path)
    return pq.read_table(writer.documents_path)["text"].to_pylist(), pq.read_table(listing_path)["reason"].to_pylist()


def test_stored_version_is_listed_but_not_written_again(writer):
    (first_version, _), _ = writer.iter_document_attempts()
    np.save(writer.stored_versions_path, np.array([first_version]))
    assert run_writer(writer) == (["A fan."], [None, None])


def test_excluded_document_is_rejected_with_crash_reason(writer):
    _, (second_version, _) = writer.iter_document_attempts()
    assert run_writer(writer.exclude_documents(frozenset({second_version}))) == (["A pump."], [None, CRASH_REASON])


def test_each_attempt_renders_only_its_document(writer, monkeypatch):
    rendered_texts = []
    monkeypatch.setattr(markup, "render_markdown", lambda text, title: rendered_texts.append(text))
    _, (_, attempt) = writer.iter_document_attempts()
    attempt()
    assert rendered_texts == ["A *fan*."]


def test_parser_exception_rejects_only_its_document(writer, monkeypatch):
    def render_or_raise(text, title):
        if "pump" in text:
            raise RecursionError
        return text

    monkeypatch.setattr(markup, "render_markdown", render_or_raise)
    assert run_writer(writer) == (["A *fan*."], ["its markup could not be rendered (RecursionError())", None])
