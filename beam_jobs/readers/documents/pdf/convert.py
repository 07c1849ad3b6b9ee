"""Opens a PDF file, and assembles its text, title and page offsets."""

import re
import unicodedata
from contextlib import closing
from itertools import accumulate
from threading import Lock
from typing import NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as pdfium_c

from beam_jobs.readers.documents.pdf.columns import split_columns
from beam_jobs.readers.documents.pdf.extraction import count_characters, extract_segments, is_covered_by_images
from beam_jobs.readers.documents.pdf.margins import remove_margins
from beam_jobs.readers.documents.pdf.paragraphs import Line, Paragraph, group_paragraphs, list_lines
from beam_jobs.readers.documents.pdf.segments import Segment
from beam_jobs.readers.records import RenderedFile, UnreadableRecordError
from ce_models.masking.hyphenation import is_one_word, list_spellings

MAX_PAGES = 10_000

_MAX_SCAN_STAMP_CHARACTERS = 100
_MAX_UNMAPPED_FRACTION = 0.3
_UNMAPPED = re.compile(r"[\0-\x08\x0b-\x1f\x7f-\x9f\ue000-\uf8ff\ufffd\uffff]")
_LIGATURE = re.compile(r"[\ufb00-\ufb06]")
_CONTENTS_ENTRY = re.compile(r"(?:\. ?){6}\s*+[\divx]{1,4}$")
_DIVIDED_WORD = re.compile(r"([^\W_]++)([-‐\xad])$")
_LETTERS = re.compile(r"[^\W\d_]*+")
_MAX_WORD_LENGTH = 40
_GENERATED_TITLE = re.compile(r"^(?:untitled|microsoft |\(?anonymous|about:blank)|\.\w{2,4}$", re.IGNORECASE)
_MIN_TITLE_HEIGHT_RATIO = 1.25
_MAX_TITLE_CHARACTERS = 250

_pdfium_lock = Lock()
"""PDFium is not thread-safe, even with separate documents."""


class _Contents(NamedTuple):
    pages: list[list[list[Segment]]]
    """The result of `extract_segments` for each page."""
    scanned_pages: list[int]
    title: str


def convert_pdf(content: bytes) -> RenderedFile:
    """Raises `UnreadableRecordError` if the file is encrypted, corrupt, scanned or without text."""
    pages, scanned_pages, declared_title = _read_contents(content)
    if scanned_pages and len(scanned_pages) >= sum(map(bool, pages)) and _has_only_stamps(pages):
        raise UnreadableRecordError("the PDF file is scanned: its pages are images without text. Run OCR on it first")
    bodies = remove_margins([groups[0] if groups else [] for groups in pages])
    lines = [
        line
        for page_index, (body, groups) in enumerate(zip(bodies, pages, strict=True))
        for segments in (body, *groups[1:])
        for column in split_columns(segments)
        for line in list_lines(column, page_index)
        if not _CONTENTS_ENTRY.search(line.segment.text[-30:])
    ]
    raw_text = " ".join(line.segment.text for line in lines)
    if len(_UNMAPPED.findall(raw_text)) > _MAX_UNMAPPED_FRACTION * len(raw_text):
        raise UnreadableRecordError("the fonts of the PDF file do not map to Unicode. Run OCR on it first")
    paragraphs = group_paragraphs(lines)
    text, page_offsets = _join_paragraphs(paragraphs, len(pages), list_spellings(_normalize_text(raw_text)))
    if not text:
        raise UnreadableRecordError("the PDF file has no text: it is blank, or scanned or drawn as images")
    fields = {"page_offsets": page_offsets} | ({"scanned_pages": scanned_pages} if scanned_pages else {})
    return RenderedFile(text, _choose_title(declared_title, paragraphs), fields)


def _read_contents(content: bytes) -> _Contents:
    pages, scanned_pages = [], []
    try:
        with _pdfium_lock, closing(pdfium.PdfDocument(content)) as document:
            if len(document) > MAX_PAGES:
                raise UnreadableRecordError(f"the PDF file has {len(document):,} pages (limit {MAX_PAGES:,})")
            for page_number, page in enumerate(document, 1):
                with closing(page):
                    groups = extract_segments(page)
                    is_sparse = sum(map(count_characters, groups)) <= _MAX_SCAN_STAMP_CHARACTERS
                    if is_sparse and is_covered_by_images(page):
                        scanned_pages.append(page_number)
                    pages.append(groups)
            return _Contents(pages, scanned_pages, _read_title(document))
    except pdfium.PdfiumError as error:
        if getattr(error, "err_code", None) in (pdfium_c.FPDF_ERR_PASSWORD, pdfium_c.FPDF_ERR_SECURITY):
            raise UnreadableRecordError("the PDF file is encrypted. Save a copy without a password") from None
        raise UnreadableRecordError("not a PDF file, or a truncated or corrupt one") from None


def _has_only_stamps(pages: list[list[list[Segment]]]) -> bool:
    """Return whether the only text is what scanning software adds to each page, such as its name or a number."""
    texts = {re.sub(r"\d+", "", segment.text) for groups in pages for segments in groups for segment in segments}
    return sum(map(len, texts)) <= _MAX_SCAN_STAMP_CHARACTERS


def _read_title(document: pdfium.PdfDocument) -> str:
    try:
        return str(document.get_metadata_value("Title"))
    except UnicodeDecodeError:
        return ""


def _join_paragraphs(paragraphs: list[Paragraph], page_count: int, spellings: frozenset[str]) -> tuple[str, list[int]]:
    """Return the text, and the offset at which each page starts."""
    chunks: list[str] = []
    first_chunks: list[int] = []
    for paragraph in paragraphs:
        is_first_line = True
        for line in paragraph:
            if not (text := _normalize_text(line.segment.text)):
                continue
            if chunks:
                chunks[-1] = chunks[-1] + "\n\n" if is_first_line else _end_line(chunks[-1], text, spellings)
            first_chunks += [len(chunks)] * (line.page_index + 1 - len(first_chunks))
            chunks.append(text if is_first_line else text.replace("\t", " "))
            is_first_line = False
    chunks = [chunk.replace("\xad", "") for chunk in chunks]
    offsets = [0, *accumulate(map(len, chunks))]
    first_chunks += [len(chunks)] * (page_count - len(first_chunks))
    return "".join(chunks), [offsets[index] for index in first_chunks]


def _end_line(line: str, next_line: str, spellings: frozenset[str]) -> str:
    """Return `line` with the separator that joins it to `next_line`, and without a hyphen that divides a word."""
    divided = line[-1] in "-‐\xad" and _DIVIDED_WORD.search(line[-_MAX_WORD_LENGTH:])
    if not divided:
        return line if line[-1] in "/—" and line[-2:-1].strip() else line + " "
    head, tail = divided[1], _LETTERS.match(next_line)[0]  # type: ignore[index]
    if divided[2] == "\xad" or (head.isalpha() and is_one_word(head, tail, [spellings], is_line_end=True)):
        return line[:-1]
    return line + " " if tail in ("and", "or") else line  # As in "pre- and postnatal".


def _normalize_text(text: str) -> str:
    if not text.isascii():
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        text = _LIGATURE.sub(lambda ligature: unicodedata.normalize("NFKC", ligature[0]), text)
        text = unicodedata.normalize("NFC", text)
    return _UNMAPPED.sub("", text).strip()


def _choose_title(declared_title: str, paragraphs: list[Paragraph]) -> str | None:
    """Return the title in the file's properties, or else the largest text on the first page."""
    declared_title = " ".join(_normalize_text(declared_title).split())
    if declared_title and not _GENERATED_TITLE.search(declared_title):
        return declared_title
    lines: list[Line] = [line for paragraph in paragraphs for line in paragraph]
    body_height = sorted(line.segment.height for line in lines)[len(lines) // 2]
    candidates = [paragraph for paragraph in paragraphs if paragraph[0].page_index == lines[0].page_index]
    largest = max(candidates, key=lambda paragraph: round(paragraph[0].segment.height))
    title = " ".join(_normalize_text(" ".join(line.segment.text for line in largest)).split())
    is_prominent = largest[0].segment.height >= _MIN_TITLE_HEIGHT_RATIO * body_height
    return title if is_prominent and 1 < len(title) <= _MAX_TITLE_CHARACTERS else None
