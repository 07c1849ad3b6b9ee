"""Score a model's keyphrases against gold keyphrases."""

from datetime import UTC, datetime
from functools import partial
from pathlib import Path

import orjson

from beam_jobs.errors import InputError
from beam_jobs.execution.model_cache import StoredModel
from beam_jobs.jobs import annotate
from beam_jobs.jobs.evaluate_keyphrases import write_keyphrases
from beam_jobs.readers.labelled import find_labelled_inputs
from beam_jobs.readers.labelled.keyphrases import read_keyphrase_documents
from ce_models.batching import batch_by_size
from ce_models.evaluation.keyphrases import ERROR_COLUMNS, score_keyphrases
from flows.context import StepContext
from flows.settings import EvaluateSettings
from flows.steps.evaluate import SHARD_CHARACTERS, write_errors
from flows.steps.model_registry import get_canonical_name, resolve_model
from flows.steps.remote_inputs import describe_paths, localize_settings
from warehouse.storage.manifest import Row, format_timestamp
from warehouse.storage.part_store import compute_part_key


def evaluate_keyphrases(context: StepContext, settings: EvaluateSettings) -> Row:
    """Return the row of the `evaluations` view: micro-averaged scores of the ten best keyphrases of each text."""
    transaction, nested = context.transaction, bool(settings.nested)
    name = get_canonical_name(context, settings.model, settings.corpus)
    model = resolve_model(context, name)
    data_name, settings = describe_paths(settings.data), localize_settings(context, settings)
    inputs = find_labelled_inputs(settings.data, exclude=transaction.parts.root)
    model_keys = (name, model.digest, model.linker_key)
    key = compute_part_key(annotate.VERSION, model_keys, data_name, inputs.fingerprint, settings.protocol, nested)
    if key in transaction.manifest.evaluations and not settings.errors:
        return transaction.manifest.evaluations[key]

    documents = [document for path in inputs.files for document in read_keyphrase_documents(path)]
    if not documents:
        raise InputError(f"{', '.join(settings.data)}: there is no labelled document")
    scratch_directory = transaction.parts.scratch_directory / f"evaluation-{key}"
    texts = [document.text for document in documents]
    counts, errors = score_keyphrases(documents, _predict_keyphrases(context, model, nested, texts, scratch_directory))
    if settings.errors:
        write_errors(ERROR_COLUMNS, errors, settings.errors)
    transaction.delete_after_commit(scratch_directory)
    row: Row = {
        "model": name,
        "data": data_name,
        "protocol": settings.protocol,
        "nested": nested,
        **counts.to_metrics(),
        "documents": len(documents),
        "gold_spans": counts.gold_count,
        "evaluated_at": format_timestamp(datetime.now(UTC)),
    }
    return transaction.manifest.record_evaluation(key, row)


def _predict_keyphrases(
    context: StepContext, model: StoredModel, nested: bool, texts: list[str], scratch_directory: Path
) -> list[list[str]]:
    scratch_directory.mkdir(exist_ok=True)
    writers = {}
    for index, shard in enumerate(batch_by_size(texts, len, SHARD_CHARACTERS)):
        input_path = scratch_directory / f"texts-{index}.json"
        input_path.write_bytes(orjson.dumps(shard))
        writers[scratch_directory / f"keyphrases-{index}.json"] = partial(write_keyphrases, model, nested, input_path)
    context.runner.run_job("evaluating", writers, model.estimate_core_seconds(sum(map(len, texts))), model)
    return [phrases for path in writers for phrases in orjson.loads(path.read_bytes())]
