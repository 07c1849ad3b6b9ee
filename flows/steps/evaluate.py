"""Score a model on a wiki's held-out pages, or on labelled files."""

import io
import logging
from collections.abc import Sequence
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from beam_jobs.errors import ConfigurationError, InputError
from beam_jobs.execution.model_cache import StoredModel
from beam_jobs.io.hashing import hash_file
from beam_jobs.jobs import annotate
from beam_jobs.jobs.evaluate import StoredLinkingRules, read_score, write_score
from beam_jobs.readers.labelled import find_labelled_inputs, read_labelled_documents
from beam_jobs.readers.term_lists import read_term_list
from beam_jobs.shards.labelled import (
    LabelledShard,
    collect_span_types,
    has_nested_spans,
    plan_labelled_shards,
    read_linked,
    write_labelled_shards,
)
from ce_models.evaluation.scoring import EvaluationReport, merge_scores
from ce_models.evaluation.type_mapping import TypeMapping
from ce_models.model import load_types
from flows.context import StepContext
from flows.settings import EvaluateSettings
from flows.steps.linking_rules import create_linking_rules
from flows.steps.model_registry import get_canonical_name, resolve_model
from flows.steps.remote_inputs import describe_paths, localize_settings
from flows.steps.tag import compute_key_with_tagger
from warehouse.output.destination import open_destination
from warehouse.output.row_formats import Rows, write_rows
from warehouse.query.page_index import list_page_locations
from warehouse.storage.manifest import Row, format_timestamp
from warehouse.storage.part_store import compute_part_key
from warehouse.storage.urls import strip_credentials

logger = logging.getLogger(__name__)

SHARD_CHARACTERS = 150_000
_ROW_FORMATS = {".csv": "csv", ".jsonl": "jsonl"}


def evaluate_model(context: StepContext, settings: EvaluateSettings) -> Row:
    """Return the row of the `evaluations` view. Its metrics are NULL if the wiki has no page in the split."""
    transaction, protocol = context.transaction, settings.protocol
    name = get_canonical_name(context, settings.model, settings.corpus)
    model = resolve_model(context, name)
    model_types = load_types(model.members)
    if protocol == "typed" and not model_types:
        raise ConfigurationError(
            f"--protocol typed requires a model with types, and {settings.model} has none. "
            "Use --protocol exact, or train a fast or span-ranker model on typed labels."
        )
    if protocol == "linking" and not model.linker_key:
        raise ConfigurationError(f"--protocol linking requires a model that links, and {settings.model} does not.")
    data_name, settings = describe_paths(settings.data), localize_settings(context, settings)
    if settings.data:
        inputs = find_labelled_inputs(settings.data, exclude=transaction.parts.root)
        data_key = inputs.fingerprint
    else:
        corpus = transaction.manifest.get_wiki_corpus(settings.corpus)
        pages = [page for page in list_page_locations(transaction, corpus) if page.split == settings.split]
        data_name = f"{settings.corpus} {settings.split} pages"
        data_key = compute_key_with_tagger(corpus, [page.version for page in pages])
    term_list = [term for term, _ in read_term_list(Path(settings.term_list))] if settings.term_list else None
    term_list_hash = settings.term_list and hash_file(settings.term_list)
    key = compute_part_key(
        annotate.VERSION, name, model.digest, data_name, data_key, protocol, settings.nested, term_list_hash
    )
    if protocol == "linking":
        key = compute_part_key(key, model.linker_key, settings.redirects and hash_file(settings.redirects))
    if key in transaction.manifest.evaluations and not settings.errors:
        return transaction.manifest.evaluations[key]

    scratch_directory = transaction.parts.scratch_directory / f"evaluation-{key}"
    if settings.data:
        shards = write_labelled_shards(read_labelled_documents(inputs), scratch_directory, SHARD_CHARACTERS)
        if not shards:
            raise InputError(f"{', '.join(settings.data)}: there is no labelled document")
    else:
        shards = plan_labelled_shards(pages, SHARD_CHARACTERS, read_linked)
    nested = infer_nested(protocol, shards) if settings.nested is None else settings.nested
    type_mapping = _map_types(shards, model_types, settings) if protocol == "typed" else None
    rules = (
        create_linking_rules(context, settings, shards, scratch_directory) if protocol == "linking" else type_mapping
    )
    report = score_model(context, model, shards, scratch_directory, protocol, nested, term_list, rules)
    if settings.errors:
        write_errors(report.error_columns, report.errors, settings.errors)
    transaction.delete_after_commit(scratch_directory)
    row: Row = {
        "model": name,
        "data": data_name,
        "protocol": protocol,
        "nested": nested,
        **report.counts.to_metrics(),
        "documents": sum(shard.document_count for shard in shards),
        "gold_spans": report.counts.gold_count,
        "evaluated_at": format_timestamp(datetime.now(UTC)),
    }
    if type_mapping:
        row["types"] = [
            {"type": type_name, **counts.to_metrics(), "gold_spans": counts.gold_count}
            for type_name, counts in report.type_counts.items()
        ]
    return transaction.manifest.record_evaluation(key, row)


def _map_types(shards: Sequence[LabelledShard], model_types: Sequence[str], settings: EvaluateSettings) -> TypeMapping:
    """Map the gold types in `shards` to `model_types`, raising `InputError` if they have none in common."""
    gold_types, data_name = collect_span_types(shards), ", ".join(settings.data)
    if not gold_types:
        raise InputError(f"{data_name}: --protocol typed requires gold spans with types, and no span has one")
    mapping = TypeMapping.create(gold_types, model_types)
    unmatched_names, model_names = ", ".join(mapping.unmatched_types), ", ".join(model_types)
    if len(mapping.unmatched_types) == len(gold_types):
        raise InputError(
            f"{data_name}: none of the gold types ({unmatched_names}) matches a type of {settings.model} "
            f"({model_names}). Use --protocol exact to ignore types"
        )
    if unmatched_names:
        logger.warning("%s lacks these gold types, so their spans count as missed: %s", settings.model, unmatched_names)
    return mapping


def infer_nested(protocol: str, shards: Sequence[LabelledShard]) -> bool:
    """Return whether to score nested mentions when the user does not specify it."""
    return protocol == "terms" or (protocol in ("exact", "typed") and has_nested_spans(shards))


def score_model(
    context: StepContext,
    model: StoredModel,
    shards: Sequence[LabelledShard],
    scratch_directory: Path,
    protocol: str = "sparse",
    nested: bool = False,
    term_list: Sequence[str] | None = None,
    rules: TypeMapping | StoredLinkingRules | None = None,
) -> EvaluationReport:
    """Run the evaluation job, which keeps the score of each of `shards` in `scratch_directory`."""
    writers = {
        scratch_directory / f"score-{index}.json": partial(write_score, model, protocol, nested, rules, shard)
        for index, shard in enumerate(shards)
    }
    core_seconds = model.estimate_core_seconds(sum(shard.character_count for shard in shards))
    context.runner.run_job("evaluating", writers, core_seconds, model)
    return merge_scores([read_score(path) for path in writers], protocol, term_list)


def write_errors(columns: Sequence[str], rows: Rows, output: str) -> None:
    row_format = _ROW_FORMATS.get(Path(strip_credentials(output)).suffix.lower(), "table")
    write_rows(columns, rows, row_format, text := io.StringIO(newline=""))
    with open_destination(output) as file:
        file.write(text.getvalue().encode())
