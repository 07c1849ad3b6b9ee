"""Derive the rules of `evaluate --protocol linking` from the gold data."""

import logging
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import pyarrow as pa

from beam_jobs.errors import InputError
from beam_jobs.jobs.evaluate import StoredLinkingRules
from beam_jobs.readers.redirects import read_redirects
from beam_jobs.shards.labelled import LabelledShard
from ce_models.span_types import BUILTIN_TYPES, normalize_type
from flows.context import StepContext
from flows.settings import EvaluateSettings
from warehouse import schemas
from warehouse.sql_files import read_sql
from warehouse.storage.files import write_if_missing

logger = logging.getLogger(__name__)

_MAX_LOWER_CASE_SHARE = 0.05
"""Gold data with a smaller share of lower-case spans labels names only."""


def create_linking_rules(
    context: StepContext, settings: EvaluateSettings, shards: Sequence[LabelledShard], scratch_directory: Path
) -> StoredLinkingRules:
    redirects_path = scratch_directory / "redirects.parquet"
    write_if_missing(redirects_path, partial(_write_redirects, context, settings))
    if not settings.data:
        return StoredLinkingRules(redirects_path, sparse=True)
    span_count, lower_case_count, has_targets, has_other_types = 0, 0, False, False
    for labelled in (labelled for shard in shards for labelled in shard.read()):
        span_count += len(labelled.labels)
        lower_case_count += sum(labelled.document.text[start:end].islower() for start, end in labelled.labels)
        for label in labelled.labels.values():
            has_targets |= bool(label.target)
            has_other_types |= bool(label.type) and normalize_type(str(label.type)) not in BUILTIN_TYPES
    if not has_targets and not has_other_types:
        raise InputError(
            f"{', '.join(settings.data)}: --protocol linking requires gold spans with titles, and no span has one. "
            'Expected JSON Lines with spans such as [0, 5, "Title"] or {"start": 0, "end": 5, "entity": "Title"}'
        )
    if names_only := lower_case_count < _MAX_LOWER_CASE_SHARE * span_count:
        logger.info("The gold spans are names, so mentions of type term are ignored")
    return StoredLinkingRules(redirects_path, names_only=names_only, titles_in_types=not has_targets)


def _write_redirects(context: StepContext, settings: EvaluateSettings, output_path: Path) -> None:
    """Write the redirects of `settings.redirects`, and those of the wiki that its scored pages link to."""
    transaction, redirects = context.transaction, {}
    if not settings.data:
        documents = transaction.views.scan_documents(transaction.manifest.get_wiki_corpus(settings.corpus))
        query = read_sql("linking/linked_redirects").format(documents=documents)
        redirects = dict(transaction.database.execute(query, [settings.split]).fetchall())
    if settings.redirects:
        redirects |= read_redirects(Path(settings.redirects))
    columns = {"title": pa.array(redirects, pa.string()), "target": pa.array(redirects.values(), pa.string())}
    schemas.write_table(pa.table(columns), output_path)
