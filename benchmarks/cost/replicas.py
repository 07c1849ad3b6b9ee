"""A corpus of many pages with its input file, for which only a sample is annotated."""

from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from benchmarks.commands import run_conceptmill
from benchmarks.cost.inputs import load_paragraphs, write_documents
from ce_models.batching import batch_by_size
from flows.context import open_step_context
from flows.settings import AnnotateSettings
from flows.steps.ingest import load_files
from warehouse.storage.corpus import get_mention_part_key
from warehouse.storage.part_types import PartType

CORPUS = "pages"
PAGE_WORDS = 400
_SAMPLE_PAGES = 2500

# Each replica has its own passages, except one in 20. It renames a sixth of the concepts of a single page, which gives
# about as many concepts as the scale benchmark has.
_SAMPLE_MENTIONS = """
    CREATE TEMP TABLE sample_mentions AS
    SELECT *, hash(key) % 6 = 0 AND min(version) OVER same_key = max(version) OVER same_key AS is_renamed
    FROM {mentions} WINDOW same_key AS (PARTITION BY key)"""
_REPLICATED_MENTIONS = """
    SELECT mention.* EXCLUDE (is_renamed) REPLACE (
        page.version AS version, page.doc_id AS doc_id,
        if(passage % 20 = 0, passage, xor(passage, replica)) AS passage,
        if(is_renamed, key || ' ' || replica, key) AS key,
        if(is_renamed, surface_key || ' ' || replica, surface_key) AS surface_key,
        if(is_renamed, surface || ' ' || replica, surface) AS surface
    )
    FROM sample_mentions AS mention
    JOIN (
        SELECT version, doc_id, split_part(doc_id, '-', 2)::BIGINT AS number, number // {sample_size} AS replica
        FROM {documents}
    ) AS page ON mention.doc_id = 'document-' || (number % {sample_size})"""


def iter_pages(paragraphs: Iterable[str]) -> Iterator[str]:
    return map("\n\n".join, batch_by_size(paragraphs, lambda text: len(text.split()), PAGE_WORDS))


def build_replicated_corpus(workspace: Path, input_path: Path, text_path: Path, page_count: int) -> None:
    """Write `page_count` pages from the JSON Lines file `text_path` to `input_path`, and load them into `CORPUS`."""
    paragraphs = load_paragraphs(text_path, 2 * PAGE_WORDS * _SAMPLE_PAGES)
    pages = list(islice(iter_pages(paragraphs), _SAMPLE_PAGES))
    run_conceptmill(workspace, "annotate", write_documents(input_path, pages), "--corpus", "sample")
    write_documents(input_path, (pages[index % len(pages)] for index in range(page_count)))
    with open_step_context(workspace, "replicate", {}) as context:
        load_files(context, AnnotateSettings(paths=(str(input_path),), corpus=CORPUS))
        transaction = context.transaction
        sample, corpus = map(transaction.manifest.get_corpus, ("sample", CORPUS))
        key = sample.current_annotation_key
        transaction.database.execute(
            _SAMPLE_MENTIONS.format(mentions=transaction.views.scan_stored_mentions(sample, key))
        )
        for part in corpus.document_parts:
            documents = transaction.views.scan_parts(PartType.DOCUMENTS, [part])
            select = _REPLICATED_MENTIONS.format(documents=documents, sample_size=len(pages))
            transaction.write_query(PartType.MENTIONS, get_mention_part_key(part, key), select)
        corpus.set_current_annotation(key, sample.current_annotation)
        transaction.manifest.drop_corpus("sample")
