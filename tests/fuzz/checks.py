"""Invariants for any input file. A check may raise a user-facing error, and no other exception."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np

import ce_models
from beam_jobs.errors import InputError
from beam_jobs.jobs.count_references import write_reference_counts
from beam_jobs.jobs.ingest import IngestShard
from beam_jobs.readers.anchor_counts import write_anchor_counts
from beam_jobs.readers.inputs import find_inputs
from beam_jobs.readers.labelled import find_labelled_inputs, read_labelled_documents
from beam_jobs.readers.labelled.keyphrases import read_keyphrase_documents
from beam_jobs.readers.mediawiki.wikitext import Site, render_wikitext
from beam_jobs.readers.planning import plan_shards
from beam_jobs.readers.records import Record, Reject, Shard, UnreadableRecordError
from beam_jobs.readers.redirects import read_redirects
from beam_jobs.readers.tabular.columns import Columns
from beam_jobs.readers.term_lists import read_reviewed_terms, read_term_list
from beam_jobs.shards.labelled import write_labelled_documents
from ce_models.extractors.span_ranker.word_vectors import convert_vectors
from ce_models.vocabulary import Vocabulary
from flows.orchestration.config import read_config
from tests.document_files import build_docx, build_pdf
from tests.fuzz.samples import BRAT_TEXT, DELTA_DATA_PATH, build_delta_commit, build_parquet
from tests.rendered_text import assert_valid_rendering
from warehouse import schemas


def check_wikitext(path: Path) -> None:
    # A dump is XML, which cannot contain these control characters.
    text, links = render_wikitext(re.sub(r"[\x00-\x08\x0b-\x1f]", "", path.read_text("utf-8", "replace")), Site())
    assert_valid_rendering(text, links)
    "".join([text, *(link.target for link in links)]).encode()  # Raises for a lone surrogate.


def check_corpus(path: Path) -> None:
    _check_shards(path, Columns())


def check_directory(path: Path) -> None:
    """Read `path` through its directory, which applies the rules for skipped files."""
    (directory := path.with_name("corpus")).mkdir()
    path.rename(directory / path.name)
    _check_shards(directory, Columns())


def check_versioned_rows(path: Path) -> None:
    _check_shards(path, Columns(text=("fields.body",), version="updated"))


def check_delta_log(path: Path) -> None:
    (log_directory := path.with_name("table") / "_delta_log").mkdir(parents=True)
    if path.suffix == ".values":
        path.write_text(build_delta_commit(path.read_bytes().decode(errors="replace")))
    path.rename(log_directory / f"{0:020}.json")
    log_directory.with_name(DELTA_DATA_PATH).write_bytes(build_parquet())
    _check_shards(log_directory.parent, Columns())


def _check_shards(path: Path, columns: Columns) -> None:
    if not (files := find_inputs([str(path)]).entries):
        raise InputError(f"{path}: no readable file")
    default_shards, small_shards = (
        plan_shards(files, columns, path.parent, shard_bytes) for shard_bytes in (None, 40 + files[0].size // 50)
    )
    assert read_records(default_shards) == read_records(small_shards), "the records depend on the shard size"
    stored_versions_path, index_path = path.with_name("stored.npy"), path.with_name("index")
    np.save(stored_versions_path, np.zeros(0, np.int64))
    for shard in default_shards:
        IngestShard(shard, 0, stored_versions_path, path.with_name("documents"))(index_path)
        reasons = schemas.read_table(index_path)["reason"].drop_null().to_pylist()
        assert not any("could not be rendered" in reason for reason in reasons), reasons


def check_document(path: Path) -> None:
    content = path.read_bytes()
    if path.suffix == ".page":
        (path := path.with_suffix(".pdf")).write_bytes(build_pdf([[content.decode("cp1252", "replace")]] * 2))
    elif path.suffix == ".body":
        (path := path.with_suffix(".docx")).write_bytes(build_docx(content.decode(errors="replace")))
    [shard] = plan_shards(find_inputs([str(path)]).entries, Columns(), path.parent)
    [record] = shard.read_records()
    if isinstance(record, Reject):
        raise UnreadableRecordError(record.reason)
    rendered = shard.render_text(record)
    assert "\0" not in rendered.text, "a sentinel remains"
    f"{rendered.text}{getattr(rendered, 'title', '')}".encode()  # Raises for a lone surrogate.
    offsets = [0, *getattr(rendered, "fields", {}).get("page_offsets", ()), len(rendered.text)]
    assert offsets == sorted(offsets), "page offsets are out of order or outside the text"


def read_records(shards: Sequence[Shard]) -> list[Record | Reject]:
    """Return the records of `shards`, without the per-shard counter in the derived ids of identical rows."""
    return [
        replace(record, doc_id=record.doc_id and re.sub(r"(:\w{16}):\d+$", r"\1", record.doc_id))
        for shard in shards
        for record in shard.read_records()
    ]


def check_labelled_file(path: Path) -> None:
    if path.suffix == ".ann":
        path.with_suffix(".txt").write_text(BRAT_TEXT, encoding="utf-8")
    documents = list(read_labelled_documents(find_labelled_inputs([str(path)])))
    for labelled in documents:
        text, tagging = labelled.document.text, labelled.document.tagging
        tokens = zip(tagging.starts, tagging.ends, strict=True) if tagging else ()
        for start, end in [*labelled.spans, *tokens]:
            assert 0 <= start < end <= len(text), "a span or token is outside its text"
            assert text[start:end] == text[start:end].strip(), "a span or token is not trimmed"
        assert labelled.labels.keys() <= set(labelled.spans), "a label has no span"
        "".join(value for label in labelled.labels.values() for value in label if value).encode()
    write_labelled_documents(documents, path.with_name("labelled"))


def check_term_list(path: Path) -> None:
    terms = read_term_list(path)
    Vocabulary(terms, [term for term, _ in terms[:1]])


def check_reviewed_terms(path: Path) -> None:
    check_term_list(path)
    assert all(entry.term and entry.term.encode() for entry in read_reviewed_terms(path)), "a term is empty"


def check_anchors(path: Path) -> None:
    write_anchor_counts(path, path.with_name("counts"))


def check_redirects(path: Path) -> None:
    "".join(title + target for title, target in read_redirects(path).items()).encode()


def check_keyphrase_labels(path: Path) -> None:
    for document in read_keyphrase_documents(path):
        "".join([document.doc_id, document.text, *document.keyphrases]).encode()


def check_text(path: Path) -> None:
    """Run the bundled model, with its masking, linking, concept resolution and keyphrases."""
    text, model = path.read_bytes().decode(errors="replace"), _load_model()
    [flat_mentions], [nested_mentions] = (model.extract([text], nested=nested) for nested in (False, True))
    assert all(left.end_char <= right.start_char for left, right in pairwise(flat_mentions)), "flat mentions overlap"
    for mention in flat_mentions + nested_mentions:
        assert mention.surface == text[mention.start_char : mention.end_char].strip(), "a mention is not trimmed"
        assert all([mention.surface, mention.concept, mention.key]), "a mention has an empty field"
        assert 0 <= mention.score <= 1, "a score is out of range"
        assert mention.entity is None or 0 <= mention.entity_score <= 1, "an entity score is out of range"
    [keyphrases] = model.extract_keyphrases([text])
    assert all(0 <= keyphrase.score <= 1 for keyphrase in keyphrases), "a keyphrase score is out of range"


_load_model = cache(ce_models.load)


def check_reference(path: Path) -> None:
    write_reference_counts(path, path.with_name("counts"))


def check_vectors(path: Path) -> None:
    convert_vectors(path, path.with_name("no examples"), path.with_name("vectors"))


def check_config(path: Path) -> None:
    read_config(path)
