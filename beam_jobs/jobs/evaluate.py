"""Apply a model to a labelled shard, and store its score as JSON."""

from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import orjson

from beam_jobs.execution.model_cache import StoredModel, get_cached_model
from beam_jobs.shards.labelled import LabelledShard
from ce_models.evaluation.linking import MENTION_COLUMNS, LinkingRules, score_linking_batch
from ce_models.evaluation.metrics import MatchCounts
from ce_models.evaluation.scoring import BatchScore, score_batch, score_typed_batch
from ce_models.evaluation.type_mapping import TypeMapping
from warehouse import schemas


class StoredLinkingRules(NamedTuple):
    """`LinkingRules` with the redirects in a file, because a wiki has too many to send with each shard."""

    redirects_path: Path
    sparse: bool = False
    names_only: bool = False
    titles_in_types: bool = False


def write_score(
    model: StoredModel,
    protocol: str,
    nested: bool,
    rules: TypeMapping | StoredLinkingRules | None,
    shard: LabelledShard,
    output_path: Path,
) -> None:
    """Write the score of `model` on `shard`. Only the typed and linking protocols have `rules`."""
    documents = shard.read()
    loaded_model, inputs = get_cached_model(model), [labelled.document for labelled in documents]
    if isinstance(rules, StoredLinkingRules):
        columns = loaded_model.annotate(inputs, MENTION_COLUMNS, nested=nested)
        score = score_linking_batch(documents, columns, _load_linking_rules(rules))
    elif rules:
        spans = loaded_model.find_spans(inputs, nested=nested)
        score = score_typed_batch(documents, spans.group_types_by_document(len(documents)), rules)
    else:
        spans = loaded_model.find_spans(inputs, nested=nested)
        score = score_batch(documents, spans.group_offsets_by_document(len(documents)), protocol)
    output_path.write_bytes(orjson.dumps(score))


def read_score(path: Path) -> BatchScore:
    fields = orjson.loads(path.read_bytes())
    type_counts = {name: MatchCounts(**counts) for name, counts in fields.get("type_counts", {}).items()}
    return BatchScore(**fields | {"counts": MatchCounts(**fields["counts"]), "type_counts": type_counts})


@lru_cache(maxsize=1)
def _load_linking_rules(stored: StoredLinkingRules) -> LinkingRules:
    options = stored._asdict()
    titles, targets = (column.to_pylist() for column in schemas.read_table(options.pop("redirects_path")).columns)
    return LinkingRules(redirects=dict(zip(titles, targets, strict=True)), **options)
