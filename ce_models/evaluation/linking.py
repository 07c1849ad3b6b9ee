"""Score entity links end to end: a link is correct if both its span and its title are those of a gold span."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from ce_models.documents import Column, LabelledDocument, Offsets, slice_by_document
from ce_models.evaluation.metrics import MatchCounts, find_overlapping_spans
from ce_models.evaluation.scoring import BatchScore, format_error
from ce_models.span_types import TERM

MENTION_COLUMNS = ("type", "entity", "entity_score")
"""The columns of `Model.annotate` that scoring reads."""


class Link(NamedTuple):
    title: str
    score: float


@dataclass(frozen=True, kw_only=True)
class LinkingRules:
    redirects: Mapping[str, str]
    """Applied to both predicted and gold titles."""
    sparse: bool = False
    """Whether to ignore links that overlap no gold span, because the data labels only some mentions."""
    names_only: bool = False
    """Whether to ignore mentions of type `TERM`."""
    titles_in_types: bool = False
    """Whether the gold titles were read as types, as the third item of `[start, end, title]` is."""

    def resolve_title(self, title: str) -> str:
        title = title.replace("_", " ")
        return self.redirects.get(title, title)

    def get_gold_titles(self, labelled: LabelledDocument) -> dict[Offsets, str]:
        """Return the title of each gold span that has one."""
        titles = {span: label.type if self.titles_in_types else label.target for span, label in labelled.labels.items()}
        return {span: self.resolve_title(title) for span, title in titles.items() if title and title != "NIL"}

    def select_links(
        self, documents: Sequence[LabelledDocument], columns: Mapping[str, Column]
    ) -> list[dict[Offsets, Link]]:
        """Return the links in `columns` that count, for each document.

        A link that overlaps a gold span without a title does not: the article may be newer than the labels.
        """
        rows = list(
            zip(*(columns[name].tolist() for name in ("start_char", "end_char", *MENTION_COLUMNS)), strict=True)
        )
        selected = []
        for labelled, document_rows in zip(
            documents, slice_by_document(columns["document"], len(documents)), strict=True
        ):
            links = {
                (start, end): Link(self.resolve_title(title), score)
                for start, end, span_type, title, score in rows[document_rows]
                if title and not (self.names_only and span_type == TERM)
            }
            titled_spans = self.get_gold_titles(labelled).keys()
            counted = find_overlapping_spans(links, titled_spans) if self.sparse else set(links)
            counted -= find_overlapping_spans(counted - titled_spans, set(labelled.spans) - titled_spans)
            selected.append({span: link for span, link in links.items() if span in counted})
        return selected


def score_linking_batch(
    documents: Sequence[LabelledDocument], columns: Mapping[str, Column], rules: LinkingRules
) -> BatchScore:
    """Compare the mentions in `columns`, a result of `Model.annotate`, with the gold spans of `documents`."""
    counts, errors = MatchCounts(), list[Sequence[Any]]()
    for labelled, links in zip(documents, rules.select_links(documents, columns), strict=True):
        gold, predicted = rules.get_gold_titles(labelled), {span: link.title for span, link in links.items()}
        wrong, missed = predicted.items() - gold.items(), gold.items() - predicted.items()
        word_count = len(labelled.document.text.split())
        counts += MatchCounts(len(gold) - len(missed), len(wrong), len(missed), len(links), word_count)
        mismatches = [*((span, "wrong") for span, _ in wrong), *((span, "missed") for span, _ in missed)]
        errors += [
            (*format_error(labelled, span, error_type), *links.get(span, (None, None)), gold.get(span))
            for span, error_type in sorted(mismatches)
        ]
    return BatchScore(counts, errors)
