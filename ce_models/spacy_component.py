"""A model as a spaCy pipeline component: `nlp.add_pipe("conceptmill")`."""

import multiprocessing
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from spacy.language import Language
from spacy.tokens import Doc, Span, SpanGroup
from spacy.util import filter_spans, minibatch

# spaCy imports this module for every pipeline that it creates, so the models are imported lazily.
if TYPE_CHECKING:
    from ce_models.model import Mention, Model

LABEL = "CONCEPT"


@dataclass
class ConceptFinder:
    """Sets `doc.spans[spans_key]`. The `id_` of a span is its concept.

    The group's `attrs` hold lists parallel to the spans: "scores" (as in spaCy's span categorizer), "keys" (concept
    keys), "offsets" (the character offsets before expansion to spaCy's tokens), "types", "entities" and
    "entity_scores". The `label_` of a span is `LABEL` or, with `types_as_labels`, its type if it has one. Its `kb_id_`
    is its entity.
    """

    model_name: str
    nested: bool
    spans_key: str
    types_as_labels: bool = False

    @cached_property
    def loaded_model(self) -> "Model":
        from ce_models.loading.model_spec import find_members, get_revision
        from ce_models.model import load_cached_model

        members = find_members(self.model_name)
        # spaCy forks its workers, and a forked process cannot use its parent's CUDA context.
        return load_cached_model(members, get_revision(members), "cpu")

    def __reduce__(self) -> tuple[type["ConceptFinder"], tuple[str, bool, str, bool]]:
        return ConceptFinder, (self.model_name, self.nested, self.spans_key, self.types_as_labels)

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        model = self.loaded_model
        if multiprocessing.parent_process() and (torch := sys.modules.get("torch")):
            # A forked worker would deadlock on the OpenMP threads, which exist only in its parent.
            torch.set_num_threads(1)
        for batch in minibatch(docs, batch_size):
            mention_lists = model.extract([doc.text for doc in batch], nested=self.nested)
            for doc, mentions in zip(batch, mention_lists, strict=True):
                doc.spans[self.spans_key] = build_span_group(
                    doc, mentions, self.spans_key, nested=self.nested, types_as_labels=self.types_as_labels
                )
                yield doc


@Language.factory(
    "conceptmill",
    default_config={"model": "default", "nested": False, "spans_key": "concepts", "types_as_labels": False},
    assigns=["doc.spans"],
)
def make_component(
    nlp: Language, name: str, model: str, nested: bool, spans_key: str, types_as_labels: bool
) -> ConceptFinder:
    component = ConceptFinder(model, nested, spans_key, types_as_labels)
    _ = component.loaded_model  # Load now, so that an invalid model name fails in `add_pipe`.
    return component


def build_span_group(
    doc: Doc, mentions: Iterable["Mention"], name: str, *, nested: bool, types_as_labels: bool = False
) -> SpanGroup:
    """Expand `mentions` to whole tokens of `doc`, keeping the highest-scoring of those that become equal."""
    by_token_range: dict[tuple[int, int], tuple[Span, Mention]] = {}
    for mention in sorted(mentions, key=lambda mention: -mention.score):
        label = mention.type if types_as_labels and mention.type else LABEL
        span = doc.char_span(
            mention.start_char,
            mention.end_char,
            label,
            mention.entity or 0,
            alignment_mode="expand",
            span_id=mention.concept,
        )
        if span:
            by_token_range.setdefault((span.start, span.end), (span, mention))
    spans = [by_token_range[token_range][0] for token_range in sorted(by_token_range)]
    if not nested:
        spans = filter_spans(spans)
    selected = [by_token_range[span.start, span.end][1] for span in spans]
    attrs = {
        "scores": [mention.score for mention in selected],
        "keys": [mention.key for mention in selected],
        "offsets": [[mention.start_char, mention.end_char] for mention in selected],
        "types": [mention.type for mention in selected],
        "entities": [mention.entity for mention in selected],
        "entity_scores": [mention.entity_score for mention in selected],
    }
    return SpanGroup(doc, name=name, attrs=attrs, spans=spans)
