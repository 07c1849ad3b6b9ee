"""Read brat's standoff format: a .txt file, and an .ann file of the same name with one annotation per line."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from beam_jobs.errors import InputError
from beam_jobs.io.formats import COMPRESSION_SUFFIXES
from beam_jobs.io.lines import create_line_error, read_numbered_lines
from beam_jobs.io.text import decode_text, read_text_blocks
from beam_jobs.readers.labelled.names import format_default_id, get_extension, strip_compression_suffix
from beam_jobs.readers.labelled.spans import LabelledSpan, build_labelled_document, check_quote, trim_span
from ce_models.documents import Document, LabelledDocument, Offsets, SpanLabel

_FRAGMENT = r"(\d{1,12}) (\d{1,12})"
_TEXT_BOUND = re.compile(
    rf"(?P<id>T\S*)\s+(?P<type>[^\t]+?)\s(?P<fragments>{_FRAGMENT}(?:; ?{_FRAGMENT})*)\s(?P<quote>.*)"
)
# As in "N1<tab>Reference T1 Wikipedia:534366<tab>Barack Obama".
_NORMALIZATION = re.compile(r"N\d\S*\s+\S+ (?P<id>T\S*) (?P<target>[^\t]+)")
# Relations, events, attributes, other normalizations, notes, equivalences and blank lines.
_IGNORED_LINE = re.compile(r"(?:[REAMN]\d\S*|#\S*|\*)(?:\s.*)?|")


class _Annotation(NamedTuple):
    line_number: int
    fragments: list[Offsets]
    quote: str
    label: SpanLabel


def find_annotation_file(path: Path) -> Path | None:
    """Return the .ann file that belongs to `path`, if `path` is a .txt file that has one."""
    return _find_sibling(path, ".ann") if get_extension(path) == ".txt" else None


def get_text_file(annotation_path: Path) -> Path:
    if (text_path := _find_sibling(annotation_path, ".txt")) is None:
        stem = strip_compression_suffix(annotation_path).stem
        raise InputError(f"{annotation_path}: the text file {stem}.txt is missing from the same directory")
    return text_path


def read_documents(path: Path) -> Iterator[LabelledDocument]:
    annotations = _read_annotations(path)
    errors_by_variant = []
    for text, shift in _iter_text_variants(decode_text(b"".join(read_text_blocks(get_text_file(path))))):
        spans, errors = _resolve_spans(text, shift, annotations)
        if not errors:
            yield build_labelled_document(format_default_id(path), Document(text), spans)
            return
        errors_by_variant.append(errors)
    raise create_line_error(path, *min(errors_by_variant, key=len)[0])


def _find_sibling(path: Path, extension: str) -> Path | None:
    stem = strip_compression_suffix(path).stem
    names = (
        stem + suffix + compression
        for suffix in (extension, extension.upper())
        for compression in ("", *COMPRESSION_SUFFIXES)
    )
    return next(filter(Path.is_file, map(path.with_name, names)), None)


def _read_annotations(path: Path) -> list[_Annotation]:
    matches: dict[int, re.Match[str]] = {}
    targets: dict[str, str] = {}
    for line_number, line in read_numbered_lines(path):
        if match := _TEXT_BOUND.fullmatch(line.lstrip()):
            matches[line_number] = match
        elif match := _NORMALIZATION.match(line.strip()):
            targets.setdefault(match["id"], match["target"].strip())
        elif not _IGNORED_LINE.fullmatch(line.strip()):
            raise create_line_error(path, line_number, f"expected 'T1<tab>Type start end<tab>text', got {line[:80]!r}")
    return [
        _Annotation(
            line_number,
            [(int(start), int(end)) for start, end in re.findall(_FRAGMENT, match["fragments"])],
            match["quote"],
            SpanLabel(match["type"].strip(), targets.get(match["id"])),
        )
        for line_number, match in matches.items()
    ]


def _iter_text_variants(file_text: str) -> Iterator[tuple[str, int]]:
    """Yield each text that the offsets may refer to, with the number of characters counted before it.

    Tools differ in whether they count carriage returns and a byte-order mark, and git may convert line endings
    afterwards. The quotes identify the correct variant.
    """
    lf_text = file_text.replace("\r\n", "\n")
    for shift in (0, 1):
        for text in dict.fromkeys((lf_text, file_text, lf_text.replace("\n", "\r\n"))):
            yield text, shift


def _resolve_spans(
    text: str, shift: int, annotations: Sequence[_Annotation]
) -> tuple[list[LabelledSpan], list[tuple[int, str]]]:
    """Return the spans that match `text`, and the line number and error message of each other annotation.

    A discontinuous span includes its gaps.
    """
    spans, errors = [], []
    for annotation in annotations:
        try:
            fragments = [trim_span(text, start - shift, end - shift) for start, end in annotation.fragments]
            check_quote(annotation.quote, " ".join(text[start:end] for start, end in fragments))
        except ValueError as error:
            errors.append((annotation.line_number, str(error)))
        else:
            offsets = min(start for start, _ in fragments), max(end for _, end in fragments)
            spans.append((offsets, annotation.label))
    return spans, errors
