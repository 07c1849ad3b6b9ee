"""Converts a Word file to paragraphs, with its tracked changes accepted.

The XML is read directly, because python-docx omits inserted text, content controls, text boxes and footnotes.
"""

import io
import lzma
import posixpath
import re
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache

from lxml import etree

from beam_jobs.readers.documents.superscripts import render_superscript
from beam_jobs.readers.records import RenderedFile, UnreadableRecordError

MAX_PART_BYTES = 256_000_000

_OLE_SIGNATURE = b"\xd0\xcf\x11\xe0"
_ENCRYPTED_STREAM = "EncryptedPackage".encode("utf-16-le")
_ARCHIVE_ERRORS = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError, RuntimeError, ValueError)
# "Fallback" repeats a text box for older programs, "rt" is a ruby annotation, and "rPrChange" is an earlier format.
_SKIPPED_ELEMENTS = frozenset({"del", "moveFrom", "Fallback", "rt", "rPrChange", "pPrChange", "tabs"})
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_CONTENTS_STYLE = re.compile(r"toc ?\d|tableoffigures", re.IGNORECASE)
_FALSE_VALUES = ("0", "false", "off")


@dataclass
class _Paragraph:
    chunks: list[str] = field(default_factory=list)
    style: str = ""
    text_boxes: list[_Paragraph] = field(default_factory=list)

    @property
    def text(self) -> str:
        return "\n".join(filter(None, map(str.strip, "".join(self.chunks).split("\n"))))


class _ParagraphCollector:
    """An lxml parser target. It ignores namespaces, which differ between the transitional and strict formats."""

    def __init__(self) -> None:
        self._paragraphs: list[_Paragraph] = []
        self._open_paragraphs = [_Paragraph()]
        self._skipped_depth = 0
        self._is_in_text = self._is_hidden = self._is_superscript = False

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        name = _get_local_name(tag)
        if self._skipped_depth or name in _SKIPPED_ELEMENTS:
            self._skipped_depth += 1
        elif name == "t":
            self._is_in_text = True
        elif name == "r":
            self._is_hidden = self._is_superscript = False
        elif name == "p":
            self._open_paragraphs.append(_Paragraph())
        elif name in _CHARACTERS:
            self._open_paragraphs[-1].chunks.append(_CHARACTERS[name])
        elif name == "vanish":
            self._is_hidden = _get_value(attributes) not in _FALSE_VALUES
        elif name == "vertAlign":
            self._is_superscript = _get_value(attributes) == "superscript"
        elif name == "pStyle":
            self._open_paragraphs[-1].style = _get_value(attributes)

    def end(self, tag: str) -> None:
        self._is_in_text = False
        if self._skipped_depth:
            self._skipped_depth -= 1
        elif _get_local_name(tag) == "p":
            paragraph = self._open_paragraphs.pop()
            # A text box follows the paragraph that it is anchored in.
            output = self._open_paragraphs[-1].text_boxes if len(self._open_paragraphs) > 1 else self._paragraphs
            output += (paragraph, *paragraph.text_boxes)

    def data(self, text: str) -> None:
        if self._is_in_text and not self._is_hidden:
            self._open_paragraphs[-1].chunks.append(render_superscript(text) if self._is_superscript else text)

    def close(self) -> list[_Paragraph]:
        return [paragraph for paragraph in self._paragraphs if not _CONTENTS_STYLE.match(paragraph.style)]


def convert_docx(content: bytes) -> RenderedFile:
    """Raises `UnreadableRecordError` if the file is encrypted, corrupt or without text."""
    if content.startswith(_OLE_SIGNATURE):
        if _ENCRYPTED_STREAM in content:
            raise UnreadableRecordError("the Word file is encrypted. Save a copy without a password")
        raise UnreadableRecordError("the Word file is encrypted, or in the old .doc format. Save it as a plain .docx")
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            package_parts = _read_relationships(archive, "")
            main_part = package_parts["officeDocument"]
            related_parts = _read_relationships(archive, main_part)
            parts = [main_part, *filter(None, map(related_parts.get, ("footnotes", "endnotes")))]
            paragraphs = [paragraph for part in parts for paragraph in _read_paragraphs(archive, part)]
            properties_part = package_parts.get("core-properties")
            title = properties_part and _parse_part(archive, properties_part).findtext("{*}title")
    except (*_ARCHIVE_ERRORS, KeyError, etree.XMLSyntaxError):
        raise UnreadableRecordError("not a Word file, or a truncated or corrupt one") from None
    if not (text := "\n\n".join(filter(None, (paragraph.text for paragraph in paragraphs)))):
        raise UnreadableRecordError("the Word file has no text: it is blank, or contains only images, such as scans")
    # The title property is often left over from a template.
    styled_title = next((paragraph.text for paragraph in paragraphs if paragraph.style == "Title"), "")
    heading = next((paragraph.text for paragraph in paragraphs if paragraph.style == "Heading1"), "")
    return RenderedFile(text, styled_title or (title or "").strip() or heading or None, {})


def _read_relationships(archive: zipfile.ZipFile, part: str) -> dict[str, str]:
    """Return the existing parts that `part` refers to, by the last segment of the relationship's type."""
    directory, name = posixpath.split(part)
    names = set(archive.namelist())
    if (relationships_part := posixpath.join(directory, "_rels", f"{name}.rels")) not in names:
        return {}
    targets = {
        posixpath.basename(element.get("Type", "")): posixpath.join("/", directory, element.get("Target", ""))
        for element in _parse_part(archive, relationships_part).iter("{*}Relationship")
    }
    paths = {kind: posixpath.normpath(target).lstrip("/") for kind, target in targets.items()}
    return {kind: path for kind, path in paths.items() if path in names}


def _read_paragraphs(archive: zipfile.ZipFile, part: str) -> list[_Paragraph]:
    parser = etree.XMLParser(target=_ParagraphCollector(), resolve_entities=False)
    paragraphs: list[_Paragraph] = etree.fromstring(_read_part(archive, part, MAX_PART_BYTES), parser)
    return paragraphs


def _parse_part(archive: zipfile.ZipFile, part: str) -> etree._Element:
    # A tree takes many times the memory of its XML.
    return etree.fromstring(_read_part(archive, part, MAX_PART_BYTES // 16), etree.XMLParser(resolve_entities=False))


def _read_part(archive: zipfile.ZipFile, part: str, max_bytes: int) -> bytes:
    # Decompression stops at the declared size.
    if (size := archive.getinfo(part).file_size) > max_bytes:
        raise UnreadableRecordError(f"{part} in the Word file expands to {size:,} bytes (limit {max_bytes:,})")
    with archive.open(part) as file:
        return file.read(size)


@lru_cache(maxsize=1024)
def _get_local_name(tag: str) -> str:
    return tag.rpartition("}")[2]


def _get_value(attributes: Mapping[str, str]) -> str:
    return next((value for key, value in attributes.items() if _get_local_name(key) == "val"), "")
