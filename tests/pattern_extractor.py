"""Extractors whose spans, types and entities a test chooses."""

import re
from dataclasses import dataclass

from ce_models.documents import AnnotationLevel, Spans


@dataclass(frozen=True)
class PatternExtractor:
    pattern: str
    required_level: AnnotationLevel = AnnotationLevel.TEXT

    def find_spans(self, documents, *, nested=False):
        return Spans.from_rows(
            (index, *match.span(), 0.5)
            for index, document in enumerate(documents)
            for match in re.finditer(self.pattern, document.text)
        )


def parse_marked_texts(marked_texts, *, with_types=True):
    """Parse texts with mentions written as `{surface}`, `{surface|type}` or `{surface|type|entity}`.

    Return the plain texts, and an extractor that finds exactly those mentions.
    """
    texts, mentions_by_text = [], {}
    for marked_text in marked_texts:
        text, mentions = "", []
        for prose, mention in re.findall(r"([^{]*)(?:\{(.*?)\}|$)", marked_text, flags=re.DOTALL):
            surface, *labels = mention.split("|")
            text += prose + surface
            if surface:
                mentions.append((len(text) - len(surface), len(text), *labels, *("term", None)[len(labels) :]))
        texts.append(text)
        mentions_by_text[text] = mentions
    return texts, _MarkedExtractor(mentions_by_text, with_types)


@dataclass(frozen=True)
class _MarkedExtractor:
    mentions_by_text: dict
    with_types: bool
    required_level: AnnotationLevel = AnnotationLevel.TEXT

    def find_spans(self, documents, *, nested=False):
        rows = [
            (index, *mention)
            for index, document in enumerate(documents)
            for mention in self.mentions_by_text[document.text]
        ]
        spans = Spans.from_rows((*row[:3], 0.5) for row in rows).with_columns(entity=[row[4] for row in rows])
        return spans.with_columns(type=[row[3] for row in rows]) if self.with_types else spans
