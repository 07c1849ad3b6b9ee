"""Annotate the document parts of a corpus that have no mentions for the selected model and options."""

from collections import defaultdict
from functools import partial
from pathlib import Path

from beam_jobs.errors import InputError
from beam_jobs.execution.model_cache import StoredModel
from beam_jobs.io.hashing import hash_file
from beam_jobs.io.snapshots import require_unchanged, take_snapshot
from beam_jobs.jobs import annotate as job
from beam_jobs.jobs.document_writer import DocumentWriter
from beam_jobs.readers.term_lists import log_conflicts, read_vocabulary
from beam_jobs.shards.documents import DocumentShard
from ce_models.concepts import mention_keys
from flows.context import StepContext, record_crashing_documents
from flows.settings import NO_FILE, AnnotateSettings
from flows.steps.ingest import load_files
from flows.steps.languages import report_skipped_documents
from flows.steps.model_registry import get_canonical_name, resolve_model
from flows.steps.remote_inputs import localize_path
from warehouse.query.page_index import list_page_locations
from warehouse.storage.corpus import Annotation, Corpus, get_mention_part_key
from warehouse.storage.part_store import compute_part_key
from warehouse.storage.part_types import PartType
from warehouse.storage.urls import describe_stored_credential, is_url, strip_credentials

_CHARACTERS_PER_STORED_BYTE = 2.5


def annotate_corpus(context: StepContext, settings: AnnotateSettings) -> None:
    """Load `settings.paths`, if any, annotate the corpus, and make that annotation the current one."""
    transaction = context.transaction
    # Resolved first, so that a mistyped model or term list fails before the input is read.
    annotation = resolve_annotation(context, settings)
    annotator = create_annotator(context, annotation)
    if settings.paths:
        load_files(context, settings, on_planned=partial(_prepare_workers, context, annotator.model))
    corpus = transaction.manifest.get_corpus(settings.corpus)
    key, written_count = write_mentions(context, corpus, annotator)
    corpus.set_current_annotation(key, annotation)

    mention_count = transaction.count_rows(transaction.views.scan_stored_mentions(corpus, key))
    context.result["annotate"] = {
        "model": annotation.model,
        "parts_annotated": written_count,
        "mentions": mention_count,
    }
    part_count = len(corpus.document_parts)
    progress = f"{written_count:,} of {part_count:,} parts annotated" if written_count else "nothing new to annotate"
    context.summary.append(f"{settings.corpus}: {mention_count:,} mentions by {annotation.model}; {progress}")
    if annotator.language:
        report_skipped_documents(context, settings.corpus, annotator.language)


def resolve_annotation(context: StepContext, settings: AnnotateSettings) -> Annotation:
    """Combine `settings` with the options of the corpus's current annotation."""
    corpus = context.transaction.manifest.corpora.get(settings.corpus, Corpus())
    previous = corpus.current_annotation or Annotation(model="default")
    return Annotation(
        model=get_canonical_name(context, settings.model or previous.model, settings.corpus),
        nested=previous.nested if settings.nested is None else settings.nested,
        vocabulary=_resolve_term_list(settings.vocabulary, previous.vocabulary),
        stop_list=_resolve_term_list(settings.stop_list, previous.stop_list),
        all_languages=previous.all_languages if settings.all_languages is None else settings.all_languages,
    )


def create_annotator(context: StepContext, annotation: Annotation) -> job.Annotator:
    model = resolve_model(context, annotation.model)
    vocabulary, stop_list = (
        Path(localize_path(context, path)) if path else None for path in (annotation.vocabulary, annotation.stop_list)
    )
    term_lists = None
    if vocabulary or stop_list:
        term_lists = job.TermLists(vocabulary, stop_list, _hash_term_lists([vocabulary, stop_list]))
    return job.Annotator(model, annotation.nested, term_lists, None if annotation.all_languages else model.language)


def get_annotation_key(annotator: job.Annotator) -> str:
    lists_digest = annotator.term_lists and annotator.term_lists.digest
    options = () if annotator.language else ("all languages",)  # The model's digest covers its language.
    model_keys = filter(None, [annotator.model.digest, annotator.model.linker_key])
    return compute_part_key(job.VERSION, mention_keys.VERSION, *model_keys, annotator.nested, lists_digest, *options)


def list_pending_parts(context: StepContext, corpus: Corpus, annotation_key: str) -> dict[Path, Path]:
    """Return the document parts without mentions, the largest first, by the path of their mention part."""
    paths = _map_mention_parts(context, corpus, annotation_key)
    pending = [
        (mention_path, document_path) for mention_path, document_path in paths.items() if not mention_path.exists()
    ]
    return dict(sorted(pending, key=lambda pair: -pair[1].stat().st_size))


def write_mentions(context: StepContext, corpus: Corpus, annotator: job.Annotator) -> tuple[str, int]:
    """Write the missing mention parts of `corpus`. Return the annotation key and the number of parts written."""
    key, model, term_lists = get_annotation_key(annotator), annotator.model, annotator.term_lists
    tagged_parts = _find_tagged_parts(context, corpus) if model.needs_tags else {}
    pending_parts = list_pending_parts(context, corpus, key)
    if pending_parts and term_lists and term_lists.vocabulary:
        log_conflicts(read_vocabulary(*term_lists), term_lists.vocabulary)
    writers = {
        mention_path: DocumentWriter(
            annotator.build_mentions_table,
            DocumentShard(
                document_path,
                tagged_parts=tuple(sorted(tagged_parts.get(document_path, ()))),
                language=annotator.language,
            ),
        )
        for mention_path, document_path in pending_parts.items()
    }
    character_count = sum(path.stat().st_size for path in pending_parts.values()) * _CHARACTERS_PER_STORED_BYTE
    core_seconds = model.estimate_core_seconds(character_count)
    list_paths = [term_lists.vocabulary, term_lists.stop_list] if term_lists else []
    with require_unchanged({str(path): take_snapshot(path) for path in list_paths if path}, writers):
        if term_lists and _hash_term_lists(list_paths) != term_lists.digest:
            raise InputError("The vocabulary or stop list changed during the run. Run the command again.")
        context.runner.run_job("annotating", writers, core_seconds, model)
    record_crashing_documents(context, corpus, key, _map_mention_parts(context, corpus, key))
    return key, len(writers)


def _map_mention_parts(context: StepContext, corpus: Corpus, annotation_key: str) -> dict[Path, Path]:
    """Return the path of each document part of `corpus`, by the path of its mention part."""
    get_path = context.transaction.parts.get_path
    return {
        get_path(PartType.MENTIONS, get_mention_part_key(key, annotation_key)): get_path(PartType.DOCUMENTS, key)
        for key in corpus.document_parts
    }


def _prepare_workers(context: StepContext, model: StoredModel, character_count: int) -> None:
    context.runner.prepare_workers(model.estimate_core_seconds(character_count), job.__name__, *model.preload_modules)


def _resolve_term_list(path: str | None, previous_path: str | None) -> str | None:
    if path is not None:
        if strip_credentials(path) != path:
            raise InputError(f"Invalid term list: {describe_stored_credential(path)}")
        return None if path == NO_FILE else path if is_url(path) else str(Path(path).resolve())
    if previous_path and not is_url(previous_path) and not Path(previous_path).exists():
        raise InputError(f"{previous_path}: the corpus's term list no longer exists. Specify another, or {NO_FILE!r}.")
    return previous_path


def _hash_term_lists(paths: list[Path | None]) -> str:
    return compute_part_key([path and hash_file(path) for path in paths])


def _find_tagged_parts(context: StepContext, corpus: Corpus) -> dict[Path, set[Path]]:
    """Return the parts with stored taggings, by the path of their document part."""
    tagged_parts = defaultdict(set)
    for page in list_page_locations(context.transaction, corpus) if corpus.training.tagged_parts else ():
        if page.tagged_part:
            tagged_parts[page.part].add(page.tagged_part)
    return tagged_parts
