"""Parses HTML into blocks of text: paragraphs, headings, list items and table cells."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from html import escape
from itertools import count
from typing import NamedTuple

from lxml import etree

from beam_jobs.readers.documents.html_elements import (
    BLOCK_TAGS,
    HEADING_TAGS,
    Region,
    classify_region,
    has_consent_name,
    is_consent_label,
    is_main_landmark,
    is_never_rendered,
    is_separate_item,
)
from beam_jobs.readers.documents.superscripts import render_superscript
from beam_jobs.readers.documents.unclosed_tags import (
    CLOSED_PREFIX,
    CODE_TAGS,
    CONTAINER_TAGS,
    RAW_TEXT_TAGS,
    RUBY_TAGS,
    UNCLOSED_PREFIX,
    repair_html,
)

_SKIPPED_TAGS = (RAW_TEXT_TAGS | CONTAINER_TAGS | RUBY_TAGS) - {"xmp", "plaintext"}
_GROUPING_TAGS = frozenset({"div", "section", "article", "main", "aside", "figure", "header", "form", "button"})
_SPACES = re.compile(r"[ \t\n\r\f]+")
_LINE_BREAK = "\0"  # the parser never emits this as text
_PARAGRAPH_BREAK = re.compile(r" ?\0(?: ?\0)+ ?")
_CDATA = re.compile(r"<!\[CDATA\[(.*?)\]\]>", re.DOTALL)
_BLANK_LINE = re.compile(r"\n\s*\n")
_WORD = re.compile(r"""[("“‘']?[^\W_]++(?:['’-][^\W_]++)*+[)"”’'.,;:!?]*|>+""")
_SENTENCE_END = re.compile(r"[^\W\d_]{2}[.!?](?!\S)")
_MIN_WORD_FRACTION = 0.8
_ANCHOR_TEXT = re.compile(r"\s*(?:[#¶§🔗↩⚓\u200b\ufe0e\ufe0f\ue000-\uf8ff]+|\[\d{1,3}\])\s*")
_MAX_MARKER_CHUNKS = 40
_MAX_DIALOG_BLOCKS = 20
_MAX_DIALOG_CHARACTERS = 1000


class Block(NamedTuple):
    text: str
    region: Region = Region.CONTENT
    may_be_code: bool = False
    is_heading: bool = False
    """True for a caption too."""
    is_in_main: bool = False
    link_fraction: float = 0
    container: int = 0
    """Identifies the innermost enclosing element that groups blocks, such as a `<div>`."""
    is_preformatted: bool = False


@dataclass(slots=True)
class _OpenElement:
    tag: str
    attributes: Mapping[str, str]
    region: Region
    is_in_main: bool
    is_in_heading: bool
    container: int
    href: str | None
    """The target of the enclosing link."""
    chunks: list[str]
    chunk_index: int
    """`chunks[chunk_index:]` is the element's text, unless a block has ended since it opened."""
    block_index: int
    """The index of the element's first block."""


class _BlockCollector:
    """An lxml parser target. Unlike a tree, it has no nesting limit at which text is lost."""

    def __init__(self) -> None:
        self._blocks: list[Block] = []
        self._chunks: list[str] = []
        self._link_length = 0
        self._stack = [_OpenElement("", {}, Region.CONTENT, False, False, 0, None, self._chunks, 0, 0)]
        self._container_ids = count(1)
        self._text_owner: _OpenElement | None = None
        """The element that contains the first text of the current block."""
        self._preceding_sibling: _OpenElement | None = None
        """The inline element that has just ended, with no text after it."""
        self._pending_siblings: tuple[_OpenElement, _OpenElement] | None = None
        self._last_link_index = -1
        self._consent_block_index = -1
        """The index of the last block with a button or link such as "Accept"."""
        self._skipped_tag = ""
        self._skipped_depth = 0
        self._pending_end_markers = 0
        self._is_in_unclosed_code = False
        self._preformatted_chunks: list[str] | None = None
        """The text of the open `<pre>` element. None if there is none, or if it contains `<code>`."""

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        name = tag.removeprefix(UNCLOSED_PREFIX)
        if name in BLOCK_TAGS:
            self._end_block()
            self._is_in_unclosed_code = False
        if self._skipped_depth:
            self._start_nested_element(tag)
        elif name != tag:
            self._is_in_unclosed_code |= name in CODE_TAGS
        elif tag in _SKIPPED_TAGS or (attributes and is_never_rendered(tag, attributes)):
            self._skipped_tag, self._skipped_depth, self._pending_end_markers = tag, 1, 1
            self._preformatted_chunks = [] if tag == "pre" and not is_never_rendered(tag, attributes) else None
        elif tag == "br":
            self._add_text(_LINE_BREAK)
        elif tag in ("img", "input"):
            if self._chunks and self._chunks[-1][-1:].isalnum():
                self._chunks.append(" ")
        else:
            self._open_element(tag, attributes)

    def end(self, tag: str) -> None:
        if self._skipped_depth == 1:
            self._end_skipped_element()
        elif self._skipped_depth:
            self._skipped_depth -= 1
        elif tag == self._stack[-1].tag:
            self._close_element()

    def data(self, text: str) -> None:
        if self._preformatted_chunks is not None:
            self._preformatted_chunks.append(text)
        elif not self._skipped_depth and not self._is_in_unclosed_code:
            self._add_text(text)

    def close(self) -> list[Block]:
        self._end_block()
        return self._blocks

    def _open_element(self, tag: str, attributes: Mapping[str, str]) -> None:
        parent = self._stack[-1]
        is_main = is_main_landmark(tag, attributes)
        element = _OpenElement(
            tag,
            attributes,
            # Scripts reveal the wrapper of a whole page, and an unclosed dialog can extend over it.
            Region.CONTENT if is_main else max(parent.region, classify_region(tag, attributes)),
            is_main or parent.is_in_main,
            tag in HEADING_TAGS or tag == "figcaption" or parent.is_in_heading,
            next(self._container_ids) if tag in _GROUPING_TAGS else parent.container,
            attributes.get("href") if tag == "a" and attributes else parent.href,
            self._chunks,
            len(self._chunks),
            len(self._blocks),
        )
        self._stack.append(element)
        if self._preceding_sibling:
            self._pending_siblings, self._preceding_sibling = (self._preceding_sibling, element), None

    def _close_element(self) -> None:
        element = self._stack.pop()
        chunks, index = self._chunks, element.chunk_index
        is_control = element.tag in ("a", "button") and len(chunks) - index <= _MAX_MARKER_CHUNKS
        if is_control and is_consent_label("".join(chunks[index:])):
            self._consent_block_index = len(self._blocks)
        if element.tag in BLOCK_TAGS:
            self._end_block()
            if element.block_index <= self._consent_block_index:
                self._mark_consent_dialog(element)
            return
        if element.chunks is not chunks or index == len(chunks):
            return
        self._preceding_sibling = element
        if element.tag in ("a", "sup") and len(chunks) - index <= _MAX_MARKER_CHUNKS:
            text = "".join(chunks[index:]).replace(_LINE_BREAK, "")
            if element.tag == "sup":
                is_link = self._last_link_index >= index
                chunks[index:] = [render_superscript(text, is_link=is_link)]
            elif "#" in (element.href or "") and index and _ANCHOR_TEXT.fullmatch(text):
                del chunks[index:]

    def _mark_consent_dialog(self, element: _OpenElement) -> None:
        """Make `element`, which has a consent button, boilerplate if it is short and has a name such as "cookies"."""
        if element.tag == "body" or len(self._blocks) - element.block_index > _MAX_DIALOG_BLOCKS:
            return
        blocks = self._blocks[element.block_index :]
        if has_consent_name(element.attributes) and sum(len(block.text) for block in blocks) <= _MAX_DIALOG_CHARACTERS:
            self._blocks[element.block_index :] = [
                block._replace(region=max(block.region, Region.BOILERPLATE)) for block in blocks
            ]
            self._consent_block_index = -1  # The page's wrapper may have such a name too.

    def _add_text(self, text: str) -> None:
        element, chunks = self._stack[-1], self._chunks
        if self._text_owner is None:
            if text.isspace() or text == _LINE_BREAK:
                return
            self._text_owner = element
        elif element.region != self._text_owner.region:
            if element.region > self._text_owner.region:
                return
            self._end_block()
            self._add_text(text)
            return
        elif self._pending_siblings and chunks and _needs_separator(*self._pending_siblings, chunks[-1][-1:], text[:1]):
            text = _LINE_BREAK + text
        self._pending_siblings = self._preceding_sibling = None
        if element.href is not None:
            self._link_length += len(text.strip())
            self._last_link_index = len(chunks)
        chunks.append(text)

    def _start_nested_element(self, tag: str) -> None:
        self._skipped_depth += 1
        self._pending_end_markers += (tag == self._skipped_tag) - (tag == CLOSED_PREFIX + self._skipped_tag)
        if not self._pending_end_markers:
            self._end_skipped_element()
        elif tag == "code" or tag in CODE_TAGS:
            self._preformatted_chunks = None
        elif tag == "br" or tag in BLOCK_TAGS:
            self.data("\n")

    def _end_skipped_element(self) -> None:
        if self._preformatted_chunks:
            paragraphs = _BLANK_LINE.split("".join(self._preformatted_chunks))
            may_be_code = not any(map(_is_prose, paragraphs))
            parent = self._stack[-1]
            self._blocks += [
                Block(
                    " ".join(text.split()),
                    parent.region,
                    may_be_code,
                    is_in_main=parent.is_in_main,
                    is_preformatted=True,
                )
                for text in paragraphs
                if text.strip()
            ]
        self._skipped_depth, self._preformatted_chunks = 0, None

    def _end_block(self) -> None:
        if (owner := self._text_owner) is None:
            return
        text = _SPACES.sub(" ", "".join(self._chunks))
        link_fraction = self._link_length / (len(text.strip()) or 1)
        for paragraph in _PARAGRAPH_BREAK.split(text):
            lines = [line.strip() for line in paragraph.split(_LINE_BREAK)]
            if block := "\n".join(filter(None, lines)):
                self._blocks.append(
                    Block(
                        block,
                        owner.region,
                        False,
                        owner.is_in_heading,
                        owner.is_in_main,
                        link_fraction,
                        owner.container,
                    )
                )
        self._chunks, self._text_owner, self._link_length, self._last_link_index = [], None, 0, -1


def parse_blocks(html: str) -> list[Block]:
    parser = etree.HTMLParser(target=_BlockCollector(), encoding="utf-8", huge_tree=True)
    # The parser raises an exception for an empty document, which the start tag prevents.
    parser.feed(b"<html>" + repair_html(unwrap_cdata(html.replace("\0", ""))).encode(errors="replace"))
    blocks: list[Block] = parser.close()
    return blocks


def unwrap_cdata(html: str) -> str:
    # Searching past the last terminator would take quadratic time.
    head, terminator, tail = html.rpartition("]]>")
    return _CDATA.sub(lambda section: escape(section[1], quote=False), head + terminator) + tail


def _needs_separator(first: _OpenElement, second: _OpenElement, last_character: str, next_character: str) -> bool:
    """Return whether a style sheet probably separates two adjacent elements. Editors also divide words into spans."""
    if not next_character.isalnum() or not last_character.strip(" \t\n\r\0([/-“‘\"'"):
        return False
    if second.tag in ("sup", "sub") or second.tag.startswith("m"):  # MathML
        return False
    if first.tag == second.tag == "a":
        return first.href != second.href
    return (
        (next_character.isupper() and not last_character.isupper() and first.tag not in ("sup", "sub"))
        or is_separate_item(first.tag, first.attributes)
        or is_separate_item(second.tag, second.attributes)
    )


def _is_prose(paragraph: str) -> bool:
    tokens = paragraph.split()
    word_count = sum(1 for token in tokens if _WORD.fullmatch(token))
    return word_count >= max(3, _MIN_WORD_FRACTION * len(tokens)) and bool(_SENTENCE_END.search(paragraph))
