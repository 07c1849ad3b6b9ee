"""Read CoNLL columns: one token per line with its labels, and a blank line after each sentence."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, groupby, islice, pairwise
from pathlib import Path
from typing import NamedTuple

from beam_jobs.io.lines import create_line_error, read_numbered_lines
from beam_jobs.readers.labelled.names import format_default_id
from beam_jobs.readers.labelled.spans import LabelledSpan, build_labelled_document
from beam_jobs.readers.labelled.tokens import DocumentBuilder, get_covering_span
from ce_models.documents import LabelledDocument, SpanLabel

DOCUMENT_START = "-DOCSTART-"

_LABEL = re.compile(r"O|[BIMELSU](?:[-_].*)?")
_CONTINUATION_PREFIXES, _OPEN_PREFIXES = "IMEL", "BIM"
_TYPED_LABEL = re.compile(r"O|[BIMELSU][-_].+")
_CHUNK_TYPES = frozenset({"NP", "VP", "PP", "NC", "VC", "PC", "ADJP", "ADVP", "SBAR", "PRT", "INTJ"})
_SAMPLE_LINE_COUNT = 200
_MAX_COLUMNS = 32


class _Row(NamedTuple):
    line_number: int
    word: str
    tag: str
    labels: Sequence[str]


class _Layout(NamedTuple):
    column_count: int
    word_column: int
    label_columns: range
    """Negative indexes."""


def detect_format(head: str) -> bool:
    """Return whether `head` starts a CoNLL file. Some rows may be invalid, so that they are reported, not skipped."""
    rows = _parse_sample_rows(head.split("\n", _SAMPLE_LINE_COUNT)[:_SAMPLE_LINE_COUNT])
    return head.lstrip().startswith(DOCUMENT_START) or _find_last_label_column(rows) is not None


def read_documents(path: Path) -> Iterator[LabelledDocument]:
    doc_id, builder = format_default_id(path), DocumentBuilder()
    spans: list[LabelledSpan] = []
    for is_sentence, group in groupby(_read_rows(path), lambda row: bool(row.labels)):
        rows = list(group)
        if is_sentence:
            spans += _add_sentence(path, builder, rows)
        elif start_lines := [row.line_number for row in rows if row.word == DOCUMENT_START]:
            if builder:
                yield build_labelled_document(doc_id, builder.build_document(), spans)
            doc_id, builder, spans = format_default_id(path, start_lines[-1]), DocumentBuilder(), []
    if builder:
        yield build_labelled_document(doc_id, builder.build_document(), spans)


def _add_sentence(path: Path, builder: DocumentBuilder, rows: Sequence[_Row]) -> list[LabelledSpan]:
    """Add the words of `rows` to `builder`, and return the spans of all label columns."""
    tokens = builder.add_sentence([row.word for row in rows], [row.tag for row in rows])
    spans = []
    for labels in zip(*(row.labels for row in rows), strict=True):
        for start, end in _decode_labels(labels):
            try:
                spans.append((get_covering_span(tokens[start:end]), SpanLabel(_get_type(labels[start]))))
            except ValueError as error:
                raise create_line_error(path, rows[start].line_number, error) from None
    return spans


def _decode_labels(labels: Sequence[str]) -> list[tuple[int, int]]:
    """Return token spans. As in conlleval, a label that cannot continue a span starts one, in every scheme."""
    token_spans: list[tuple[int, int]] = []
    for index, (previous, label) in enumerate(pairwise(["O", *labels])):
        if label != "O":
            is_continuation = (
                label[0] in _CONTINUATION_PREFIXES
                and previous[0] in _OPEN_PREFIXES
                and _get_type(label) == _get_type(previous)
            )
            token_spans.append((token_spans.pop()[0] if is_continuation else index, index + 1))
    return token_spans


def _get_type(label: str) -> str:
    return label[2:]


def _read_rows(path: Path) -> Iterator[_Row]:
    """Yield a row for each line but comments. Blank lines and document starts have no labels."""
    lines = read_numbered_lines(path)
    sample = list(islice(lines, _SAMPLE_LINE_COUNT))
    column_count, word_column, label_columns = _infer_layout(_parse_sample_rows([line for _, line in sample]))
    for line_number, line in chain(sample, lines):
        cells = _split_cells(line)
        if not cells or line.lstrip().startswith(DOCUMENT_START):
            yield _Row(line_number, DOCUMENT_START if cells else "", "", ())
            continue
        labels = [cells[column] for column in label_columns] if len(cells) > -label_columns.start else []
        has_labels = bool(labels) and all(map(_LABEL.fullmatch, labels))
        # "#" and "#hashtag" can be tokens as well as comments.
        if line.startswith("#") and not ((has_labels or "\t" in line) and column_count in (0, len(cells))):
            continue
        if not has_labels:
            message = f"expected a token followed by a label such as B-PER, I or O, got {line[:80]!r}"
            raise create_line_error(path, line_number, message)
        if len(cells) != (column_count := column_count or len(cells)):
            message = f"expected {column_count} columns as in the first row, got {len(cells)}"
            raise create_line_error(path, line_number, message)
        has_tag = word_column + 1 < column_count + label_columns.start
        yield _Row(line_number, cells[word_column], cells[word_column + 1] if has_tag else "", labels)


def _split_cells(line: str) -> list[str]:
    """Split `line` at tabs, or at spaces if it has none. A tab-separated token may contain spaces or be blank."""
    if not (line := line.rstrip()):
        return []
    if "\t" not in line:
        return [cell for cell in line.split(" ") if cell]
    first_cell, *other_cells = (cell.strip() for cell in line.split("\t"))
    return [first_cell, *filter(None, other_cells)]


def _parse_sample_rows(lines: Sequence[str]) -> list[list[str]]:
    token_lines = (line for line in lines if not line.lstrip().startswith(("#", DOCUMENT_START)))
    return [cells for line in token_lines if (cells := _split_cells(line))]


def _infer_layout(rows: Sequence[Sequence[str]]) -> _Layout:
    column_count = len(rows[0]) if rows else 0
    has_index_column = (
        column_count > 2 and len(rows) > 1 and rows[0][0] in ("0", "1") and all(row[0].isdigit() for row in rows)
    )
    word_column = int(has_index_column)
    first = last = _find_last_label_column(rows) or -1
    while column_count + first - 1 > word_column and _is_entity_column(_get_column(rows, first - 1)):
        first -= 1
    return _Layout(column_count, word_column, range(first, last + 1))


def _find_last_label_column(rows: Sequence[Sequence[str]]) -> int | None:
    """Return a negative index. Universal NER has two more columns after the label."""
    if 3 * sum(1 for cell in _get_column(rows, -1) if _LABEL.fullmatch(cell)) >= len(rows) > 0:
        return -1
    columns = range(-2, -min(len(rows[0]), _MAX_COLUMNS), -1) if rows else ()
    return next((column for column in columns if _is_entity_column(_get_column(rows, column))), None)


def _get_column(rows: Sequence[Sequence[str]], column: int) -> list[str]:
    return [cells[column] if len(cells) > -column else "" for cells in rows]


def _is_entity_column(cells: Sequence[str]) -> bool:
    """Return whether `cells` are typed labels, other than the syntactic chunk labels of CoNLL-2003."""
    labels = [cell for cell in cells if _TYPED_LABEL.fullmatch(cell)]
    return len(labels) >= 0.9 * len(cells) and _CHUNK_TYPES.isdisjoint(map(_get_type, labels))
