"""Read GENIA XML: articles of sentences with nested <cons> terms and, in the merged corpus, <w> tokens."""

import re
import tarfile
import zlib
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

from lxml import etree

from beam_jobs.errors import InputError
from beam_jobs.io.lines import create_line_error
from beam_jobs.io.text import BLOCK_BYTES, read_decompressed_blocks
from beam_jobs.readers.labelled.names import format_default_id
from beam_jobs.readers.labelled.spans import LabelledSpan, build_labelled_document, trim_span
from beam_jobs.readers.labelled.tokens import Token, build_tagging
from ce_models.documents import Document, LabelledDocument, SpanLabel

_XML_WITH_TERMS = re.compile(r"(?s)\s*<.*?<cons[\s>]")
_WHITESPACE = re.compile(r"\s+")
_SEMANTIC_CLASS = re.compile(r"G#([^\s()]+)")
_SUBWORD_TAG = "*"
"""The tag of a token that a term boundary splits off a word. The last token of the word has the real tag."""


def detect_format(head: str) -> bool:
    return _XML_WITH_TERMS.match(head) is not None


def read_documents(path: Path) -> Iterator[LabelledDocument]:
    return _parse_articles(str(path), read_decompressed_blocks(path))


def read_archive(path: Path) -> Iterator[LabelledDocument]:
    """Yield the articles of each XML file in the tar archive `path`."""
    has_terms = False
    try:
        with tarfile.open(path, "r|*") as archive:
            for member in archive:
                name = Path(member.name).name.lower()
                is_xml_file = name.endswith(".xml") and not name.startswith(".") and member.isfile()
                if is_xml_file and (file := archive.extractfile(member)):
                    blocks = iter(partial(file.read, BLOCK_BYTES), b"")
                    for article in _parse_articles(f"{path}/{member.name}", blocks):
                        has_terms = has_terms or bool(article.spans)
                        yield article
    except (tarfile.TarError, OSError, EOFError, zlib.error) as error:
        raise InputError(f"{path}: the archive is truncated or corrupt ({error})") from None
    if not has_terms:
        raise InputError(f"{path}: the archive contains no GENIA XML. Extract labels of any other format first.")


def _parse_articles(source: str, blocks: Iterable[bytes]) -> Iterator[LabelledDocument]:
    for element in _iter_article_elements(source, blocks):
        if element.tag != "article" and element.getparent() is not None:
            continue
        for term in element.xpath(".//cons[not(ancestor::sentence)]"):
            raise create_line_error(source, term.sourceline, "<cons> is outside any <sentence>")
        builder = _ArticleBuilder(source)
        for sentence in element.iter("sentence"):
            builder.add_sentence(sentence)
        if builder.text:
            doc_id = element.findtext(".//bibliomisc", "").strip().removeprefix("MEDLINE:")
            yield builder.build_document(doc_id or format_default_id(source, element.sourceline))
        element.clear()


def _iter_article_elements(source: str, blocks: Iterable[bytes]) -> Iterator[etree._Element]:
    """Yield each <article> once it is complete, and then the root, which may have sentences outside any article."""
    parser = etree.XMLPullParser(["end"], tag="article", resolve_entities=False, load_dtd=False, no_network=True)
    try:
        for index, block in enumerate(blocks):
            # No whitespace may precede an XML declaration.
            parser.feed(block if index else block.lstrip())
            yield from (element for _, element in parser.read_events())
        yield parser.close()
    except etree.XMLSyntaxError as error:
        raise create_line_error(source, error.lineno, f"malformed XML: {error.msg}") from None


def _parse_type(semantics: str) -> str:
    """Return the first class in a `sem` attribute, such as "G#protein" or the coordination "(AND G#DNA G#RNA)"."""
    match = _SEMANTIC_CLASS.search(semantics)
    return match[1] if match else semantics.strip()


class _ArticleBuilder:
    def __init__(self, source: str) -> None:
        self.text = ""
        self._source = source
        self._spans: list[LabelledSpan] = []
        self._sentences: list[list[Token]] = []

    def add_sentence(self, sentence: etree._Element) -> None:
        if self.text:
            self.text += "\n\n"
        start = len(self.text)
        self._sentences.append([])
        self._add_element(sentence)
        self.text = self.text.rstrip()
        if len(self.text) <= start:
            self._sentences.pop()

    def build_document(self, doc_id: str) -> LabelledDocument:
        for tokens in self._sentences:
            for index in reversed(range(len(tokens) - 1)):
                if tokens[index].tag == _SUBWORD_TAG:
                    tokens[index] = tokens[index]._replace(tag=tokens[index + 1].tag)
        tagging = build_tagging(self._sentences) if all(self._sentences) else None
        # An element is recorded after its children. Of two with equal offsets, the outer one determines the type.
        return build_labelled_document(doc_id, Document(self.text, tagging), reversed(self._spans))

    def _add_element(self, element: etree._Element) -> None:
        start = len(self.text)
        self._add_text(element.text)
        for child in element:
            if child.tag is etree.Entity:
                raise create_line_error(self._source, element.sourceline, f"the entity {child.text} is not expanded")
            if isinstance(child.tag, str):
                self._add_element(child)
            self._add_text(child.tail)
        is_blank = not self.text[start:].strip()
        if element.tag == "cons":
            if is_blank:
                raise create_line_error(self._source, element.sourceline, "<cons> contains no text")
            label = SpanLabel(_parse_type(element.get("sem", "")))
            self._spans.append((trim_span(self.text, start, len(self.text)), label))
        elif element.tag == "w" and not is_blank:
            self._sentences[-1].append(Token(*trim_span(self.text, start, len(self.text)), element.get("c", "")))

    def _add_text(self, text: str | None) -> None:
        """Append `text` with its whitespace collapsed, so that XML indentation does not end a paragraph."""
        if text:
            text = _WHITESPACE.sub(" ", text)
            self.text += text if self.text[-1:].strip() else text.lstrip()
