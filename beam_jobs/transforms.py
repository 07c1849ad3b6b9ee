"""A model as a transform for users' Beam pipelines."""

import os
from collections.abc import Iterator, Sequence
from typing import Any

import apache_beam as beam

from beam_jobs.execution.model_cache import StoredModel
from ce_models.loading.model_spec import find_members, get_revision
from ce_models.model import load_cached_model

_BATCH_CHARACTERS = 1_000_000
_ELEMENT_OVERHEAD = 100
"""Added to the length of each text, so that batches of empty texts are bounded too."""


class ExtractConcepts(beam.PTransform):
    """Maps `(id, text)` pairs to `(id, list of ce_models.Mention)` pairs.

    `model` and `workspace` are as in `ce_models.load`. Remote workers need Conceptmill installed, and any model other
    than "default" at the same path.
    """

    def __init__(
        self,
        model: str | os.PathLike[str] = "default",
        *,
        nested: bool = False,
        workspace: str | os.PathLike[str] | None = None,
    ) -> None:
        super().__init__()
        # Resolve now, so that an invalid model name fails during pipeline construction and not on a worker.
        members = find_members(model, workspace)
        self._model = StoredModel(members, get_revision(members))
        self._nested = nested

    def expand(self, documents: beam.PCollection) -> beam.PCollection:
        batches = documents | beam.BatchElements(_BATCH_CHARACTERS, _BATCH_CHARACTERS, element_size_fn=_get_size)
        return batches | beam.FlatMap(_extract_batch, self._model, self._nested)


def _get_size(element: Any) -> int:
    if not (isinstance(element, tuple | list) and len(element) == 2 and isinstance(element[1], str)):
        raise TypeError(f"ExtractConcepts takes (id, text) pairs, but got {element!r:.80}")
    return len(element[1]) + _ELEMENT_OVERHEAD


def _extract_batch(batch: Sequence[Any], stored_model: StoredModel, nested: bool) -> Iterator[tuple[Any, Any]]:
    model = load_cached_model(stored_model.members, stored_model.digest, "auto")
    ids, texts = zip(*batch, strict=True)
    yield from zip(ids, model.extract(texts, nested=nested), strict=True)
