"""Read JSON Lines: `text` with character spans, or `words` with `terms` as word indexes."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, partial
from itertools import chain
from pathlib import Path
from typing import Any

from beam_jobs.io.lines import create_line_error
from beam_jobs.io.text import read_text_blocks
from beam_jobs.readers.labelled.names import format_default_id
from beam_jobs.readers.labelled.spans import (
    LabelledSpan,
    build_labelled_document,
    check_quote,
    convert_utf16_offsets,
    count_word_boundaries,
    trim_span,
)
from beam_jobs.readers.labelled.tokens import DocumentBuilder, get_covering_span
from beam_jobs.readers.tabular.columns import ID_NAMES, normalize_column_name
from beam_jobs.readers.tabular.json import iter_json_rows, parse_object
from beam_jobs.readers.tabular.json_scanner import has_multiline_objects
from beam_jobs.readers.values import format_id
from ce_models.documents import Document, LabelledDocument, Offsets, SpanLabel

_SPAN_LIST_KEYS = ("spans", "entities", "label", "labels")
_TYPE_KEYS = ("type", "label")
_TARGET_KEYS = ("target", "entity", "kb_id")
_SKIPPED_ANSWERS = ("reject", "ignore")
"""Prodigy's `answer` values for a row whose spans the annotator did not accept."""
_OBJECT_WITH_TEXT = re.compile(r"""(?is)\s*\[?\s*\{\s*(?=["']).*?["'](?:text|words)["']\s*:""")


def detect_format(head: str) -> bool:
    return _OBJECT_WITH_TEXT.match(head) is not None


def read_documents(path: Path) -> Iterator[LabelledDocument]:
    is_utf16_file = cache(partial(_has_utf16_offsets, path))
    for line_number, row in read_rows(path):
        try:
            doc_id = format_id(get_first_value(row, *ID_NAMES, "doc")) or format_default_id(path, line_number)
            has_words = "words" in row and ("terms" in row or "text" not in row)
            document, spans = _parse_words_row(row) if has_words else _parse_text_row(row, is_utf16_file)
        except ValueError as error:
            raise create_line_error(path, line_number, error) from None
        yield build_labelled_document(doc_id, document, spans)


def read_rows(path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    blocks = read_text_blocks(path)
    head = next(blocks)
    for line_number, data in iter_json_rows(str(path), chain([head], blocks), has_multiline_objects(head)):
        try:
            values = parse_object(data)
        except ValueError as error:
            raise create_line_error(path, line_number, error) from None
        if values is not None:
            # If keys collide after normalization, such as `id` and `_id`, the exact match takes precedence.
            row = {normalize_column_name(key): value for key, value in values.items()} | values
            if row.get("answer") not in _SKIPPED_ANSWERS:
                yield line_number, row


def _parse_text_row(row: dict[str, Any], is_utf16_file: Callable[[], bool]) -> tuple[Document, list[LabelledSpan]]:
    if not isinstance(text := row.get("text"), str):
        raise ValueError('"text" is missing or not a string')
    # Prodigy omits the key from an accepted row that has no spans.
    is_prodigy_row = row.get("answer") == "accept" and "inputhash" in row
    spans = row.get("spans", []) if is_prodigy_row else get_first_value(row, *_SPAN_LIST_KEYS)
    if not isinstance(spans, list):
        raise ValueError('"spans" is missing or not a list of [start_char, end_char] pairs')
    offsets = list(map(_parse_offsets, spans))
    if (evidence := _get_utf16_evidence(row)) is not None and (evidence > 0 or (evidence == 0 and is_utf16_file())):
        offsets = convert_utf16_offsets(text, offsets)
    offsets = [trim_span(text, start, end) for start, end in offsets]
    for span, (start, end) in zip(spans, offsets, strict=True):
        if isinstance(span, dict) and isinstance(quote := span.get("text"), str):
            check_quote(quote, text[start:end])
    return Document(text), list(zip(offsets, _parse_labels(spans, row), strict=True))


def _parse_words_row(row: dict[str, Any]) -> tuple[Document, list[LabelledSpan]]:
    words, terms = _get_string_list(row, "words"), row.get("terms")
    tags = _get_string_list(row, "tags") if row.get("tags") else [""] * len(words)
    if len(tags) != len(words):
        raise ValueError(f"expected {len(words)} tags, one for each word, got {len(tags)}")
    if not isinstance(terms, list):
        raise ValueError('"terms" is missing or not a list of [first, last, type]')
    builder, spans = DocumentBuilder(), []
    tokens = builder.add_sentence(words, tags)
    for term in terms:
        first, last = _parse_integer_pair(term, term, "[first, last, type]")
        if not 0 <= first <= last < len(words):
            raise ValueError(
                f"invalid term [{first}, {last}]: expected 0 <= first <= last < {len(words)} (the word count)"
            )
        spans.append((get_covering_span(tokens[first : last + 1]), _parse_label(term)))
    return builder.build_document(), spans


def _parse_offsets(span: object) -> Offsets:
    if not isinstance(span, dict):
        return _parse_integer_pair(span, span, "a [start_char, end_char] pair")
    offsets = [get_first_value(span, key, f"{key}_char", f"{key}_offset") for key in ("start", "end")]
    return _parse_integer_pair(offsets, span, 'an object with the integers "start" and "end"')


def _parse_labels(spans: list[Any], row: dict[str, Any]) -> list[SpanLabel]:
    """Return the label of each of `spans`. A span without its own type or target has that in a parallel list."""
    labels = list(map(_parse_label, spans))
    for key, noun, field in (("span_types", "type", "type"), ("span_entities", "entity", "target")):
        if (values := row.get(key)) is None:
            continue
        if not isinstance(values, list) or len(values) != len(spans):
            raise ValueError(
                f'"{key}" must be a list with one {noun} for each of the {len(spans)} spans, got {values!r:.80}'
            )
        labels = [
            label._replace(**{field: getattr(label, field) or _format_label_value(value)})
            for label, value in zip(labels, values, strict=True)
        ]
    return labels


def _parse_label(span: dict[str, Any] | list[Any]) -> SpanLabel:
    """Return the type and target of a span object, or the type in the third item of a span list."""
    if isinstance(span, dict):
        return SpanLabel(*(_format_label_value(get_first_value(span, *keys)) for keys in (_TYPE_KEYS, _TARGET_KEYS)))
    return SpanLabel(_format_label_value(span[2]) if len(span) > 2 else None)


def _format_label_value(value: object) -> str | None:
    """Return a string or a numeric id as a string. Ignore other values, which tools use for unrelated data."""
    return str(value).strip() if type(value) in (str, int) else None


def _get_utf16_evidence(row: dict[str, Any]) -> int | None:
    """Return how many more offsets fall on word boundaries as UTF-16 units than as code points.

    doccano counts UTF-16 units, but scripts write its format with code points. None if the choice has no effect.
    """
    text, spans = row.get("text"), get_first_value(row, *_SPAN_LIST_KEYS)
    if not isinstance(text, str) or not isinstance(spans, list) or spans is row.get("spans") or text.isascii():
        return None
    offsets = list(map(_parse_offsets, spans))
    converted_offsets = convert_utf16_offsets(text, offsets)
    if converted_offsets == offsets:
        return None
    return count_word_boundaries(text, converted_offsets) - count_word_boundaries(text, offsets)


def _has_utf16_offsets(path: Path) -> bool:
    evidence = 0
    for _, row in read_rows(path):
        with suppress(ValueError):  # `read_documents` reports the row when it reaches it.
            evidence += _get_utf16_evidence(row) or 0
    return evidence > 0


def get_first_value(row: dict[str, Any], *keys: str) -> Any:
    return next((row[key] for key in keys if row.get(key) is not None), None)


def _get_string_list(row: dict[str, Any], key: str) -> list[str]:
    if not (isinstance(values := row[key], list) and all(isinstance(value, str) for value in values)):
        raise ValueError(f'"{key}" is not a list of strings')
    return values


def _parse_integer_pair(values: object, span: object, expected_format: str) -> tuple[int, int]:
    if not (isinstance(values, list) and len(values) in (2, 3) and all(map(_is_integer, values[:2]))):
        raise ValueError(f"invalid span: expected {expected_format}, got {span!r:.80}")
    return int(values[0]), int(values[1])


def _is_integer(value: object) -> bool:
    return type(value) is int or (type(value) is float and value.is_integer())
