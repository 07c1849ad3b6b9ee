"""An extractor that merges the spans of several others."""

from collections.abc import Sequence
from dataclasses import dataclass

from ce_models.documents import AnnotationLevel, Document, Extractor, Spans
from ce_models.span_types import fill_types
from ce_models.spans.overlap import merge_spans


@dataclass(frozen=True)
class Ensemble:
    members: Sequence[Extractor]

    @property
    def required_level(self) -> AnnotationLevel:
        return max(member.required_level for member in self.members)

    def find_spans(self, documents: Sequence[Document], *, nested: bool = False) -> Spans:
        member_spans = [member.find_spans(documents, nested=nested) for member in self.members]
        merged = merge_spans(Spans.concatenate(member_spans), nested=nested)
        typed_spans = [spans for spans in member_spans if "type" in spans.columns]
        if len(typed_spans) in (0, len(member_spans)):
            return merged
        # A span of a member without types can displace one that has a type.
        return fill_types(merged, merge_spans(Spans.concatenate(typed_spans), nested=nested), nested=nested)
