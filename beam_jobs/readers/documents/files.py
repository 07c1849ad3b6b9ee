"""Reads a text, Markdown, HTML, PDF or Word file as one record, and renders that record."""

import io
import os
from collections.abc import Iterator
from typing import NamedTuple

from xxhash import xxh3_64_hexdigest, xxh3_128_hexdigest

from beam_jobs.errors import InputError
from beam_jobs.io.formats import BINARY_DOCUMENT_FORMATS, MARKUP_FORMATS, Format, detect_format
from beam_jobs.io.lines import MAX_DOCUMENT_BYTES, TOO_LARGE
from beam_jobs.io.text import NOT_TEXT, decode_text, is_binary, read_decompressed_blocks, read_text_blocks
from beam_jobs.readers.inputs import format_source_name, parse_source_name
from beam_jobs.readers.records import Record, Reject, RenderedFile, RenderedText, Rendering, UnreadableRecordError
from beam_jobs.readers.values import serialize_metadata

MAX_BINARY_BYTES = 500_000_000
"""The size limit of a PDF or Word file, most of which may be images."""


class DocumentFile(NamedTuple):
    """A file that is one document. Beam pickles a tuple several times as fast as a dataclass."""

    path: str
    format: Format
    size: int
    encoding: str | None = None
    origin: str | None = None
    """The source that the file had before it was moved."""

    def read_records(self) -> Iterator[Record | Reject]:
        source = format_source_name(self.path)
        path_bytes = parse_source_name(self.origin) if self.origin else os.fsencode(self.path)
        doc_id = f"{(self.origin or source).rpartition(os.sep)[2]}:{xxh3_64_hexdigest(path_bytes)}"
        try:
            if self.format in BINARY_DOCUMENT_FORMATS:
                # Converted by `render_file`, so that an unchanged file is only hashed.
                content = _join_blocks(read_decompressed_blocks(self.path), MAX_BINARY_BYTES)
                title, text, fields = None, xxh3_128_hexdigest(content), dict[str, object]()
            else:
                content = b""
                title, text, fields = self._parse_text_file()
            metadata = serialize_metadata({**fields, "path": source})
            hashed_metadata = self.origin and serialize_metadata({**fields, "path": self.origin})
        except (InputError, ValueError) as error:
            yield Reject(source, None, doc_id, str(error).removeprefix(f"{self.path}: "))
        else:
            yield Record(source, None, doc_id, title, text, metadata, hashed_metadata=hashed_metadata, content=content)

    def _parse_text_file(self) -> tuple[str | None, str, dict[str, object]]:
        """Return the title, the unrendered text and the fields of the front matter."""
        data = _join_blocks(read_text_blocks(self.path, self.encoding), MAX_DOCUMENT_BYTES)
        text = decode_text(data, is_html=self.format is Format.HTML and not self.encoding)
        if is_binary(text):
            raise ValueError(NOT_TEXT)
        text = text.replace("\r\n", "\n")
        if self.format is Format.TEXT:
            return None, text, {}

        from beam_jobs.readers.documents import markup

        if self.format is Format.HTML:
            return markup.extract_html_title(text), text, {}
        front_matter, body = markup.split_front_matter(text)
        return markup.extract_markdown_title(front_matter, body), body, front_matter


def render_file(record: Record) -> Rendering:
    """Render a record of `DocumentFile.read_records`. Each library is imported only if its format occurs."""
    file_format = detect_format(record.source)
    if file_format in MARKUP_FORMATS:
        from beam_jobs.readers.documents import markup

        render = markup.render_html if file_format is Format.HTML else markup.render_markdown
        return RenderedText(render(record.text, record.title))
    if file_format is Format.PDF:
        from beam_jobs.readers.documents.pdf import convert_pdf

        return _check_text_size(convert_pdf(record.content))
    if file_format is Format.DOCX:
        from beam_jobs.readers.documents.docx import convert_docx

        return _check_text_size(convert_docx(record.content))
    return RenderedText(record.text)


def _check_text_size(rendered: RenderedFile) -> RenderedFile:
    if len(rendered.text) > MAX_DOCUMENT_BYTES:
        raise UnreadableRecordError(TOO_LARGE)
    return rendered


def _join_blocks(blocks: Iterator[bytes], max_bytes: int) -> bytes:
    content = io.BytesIO()
    for block in blocks:
        if content.tell() + len(block) > max_bytes:
            raise ValueError(f"larger than the limit of {max_bytes // 1_000_000} MB a document")
        content.write(block)
    return content.getvalue()
