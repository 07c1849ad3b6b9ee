"""The typed protocol's correspondence between the types of gold data and those of a model."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

from ce_models.documents import LabelledDocument, Offsets, SpanTypes
from ce_models.span_types import NAME, TERM, fold_type, normalize_type

_MIXED_TYPE = "other"
"""The gold type that includes terms as well as names."""


@dataclass(frozen=True)
class TypeMapping:
    model_types: Mapping[str, str | None]
    """The model's type for each gold type, or None if the model has no counterpart."""

    @classmethod
    def create(cls, gold_types: Collection[str], model_types: Sequence[str]) -> Self:
        """Match each of `gold_types` exactly, or else ignoring case, or else by its common spellings."""

        def find_model_type(gold_type: str) -> str | None:
            matches = (
                model_type
                for normalize in (str, fold_type, normalize_type)
                for model_type in model_types
                if normalize(model_type) == normalize(gold_type)
            )
            return next(matches, None)

        return cls({gold_type: find_model_type(gold_type) for gold_type in sorted(gold_types)})

    @property
    def unmatched_types(self) -> list[str]:
        return [gold_type for gold_type, model_type in self.model_types.items() if model_type is None]

    def get_scored_type(self, gold_type: str) -> str:
        """Return the name under which the spans of `gold_type` are scored."""
        return self.model_types[gold_type] or gold_type

    def align_types(self, labelled: LabelledDocument, predicted: SpanTypes) -> tuple[SpanTypes, SpanTypes]:
        """Return the spans of `predicted` that count and the gold spans of `labelled`, both with scored types.

        A prediction does not count if the gold data does not label its type, or has the span without a type.
        """
        gold_types = {span: labelled.get_label(span).type for span in labelled.spans}
        labelled_types = set(filter(None, self.model_types.values()))
        counted: dict[Offsets, str | None] = {}
        for span, predicted_type in predicted.items():
            gold_type = gold_types.get(span)
            if predicted_type in labelled_types:
                if gold_type or span not in gold_types:
                    counted[span] = predicted_type
            elif gold_type and self._includes_type(gold_type, predicted_type):
                counted[span] = self.get_scored_type(gold_type)
        return counted, {span: self.get_scored_type(gold_type) for span, gold_type in gold_types.items() if gold_type}

    def _includes_type(self, gold_type: str, predicted_type: str | None) -> bool:
        """Return whether `gold_type` is a catch-all, such as MISC, for a type that the data does not label itself."""
        is_catch_all = gold_type != NAME and self.model_types[gold_type] == NAME
        return is_catch_all and (predicted_type != TERM or fold_type(gold_type) == _MIXED_TYPE)
