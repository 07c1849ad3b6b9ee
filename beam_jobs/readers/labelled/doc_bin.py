"""Read spaCy's .spacy files: the entities and all span groups, except groups of negative examples."""

import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from beam_jobs.errors import InputError
from beam_jobs.io.text import read_decompressed_blocks
from beam_jobs.readers.labelled.names import format_default_id
from beam_jobs.readers.labelled.spans import build_labelled_document, trim_span
from beam_jobs.readers.labelled.tokens import Token, build_tagging
from ce_models.documents import Document, LabelledDocument, SpanLabel
from ce_models.extras import SPACY, require_training_extra

if TYPE_CHECKING:
    from spacy.tokens import Doc, Span

# spaCy has no fixed name for `incorrect_spans_key`; its documentation and Prodigy use "incorrect_spans".
_NEGATIVE_GROUP = re.compile(r"incorrect|rejected|negative|(?<![a-z])neg(?![a-z])", re.IGNORECASE)
_UNLINKED_KB_ID = "NIL"


def read_documents(path: Path) -> Iterator[LabelledDocument]:
    for document_number, doc in enumerate(_load_docs(path), 1):
        groups = [group for name, group in doc.spans.items() if not _NEGATIVE_GROUP.search(name)]
        text, spans = doc.text, list(chain(doc.ents, *groups))
        try:
            labelled_spans = [(trim_span(text, span.start_char, span.end_char), _get_label(span)) for span in spans]
        except ValueError as error:
            raise InputError(f"{path}, document {document_number}: {error}") from None
        document = Document(text, build_tagging(_split_sentences(doc, text, spans)))
        yield build_labelled_document(format_default_id(path, document_number), document, labelled_spans)


def _load_docs(path: Path) -> Iterator[Doc]:
    require_training_extra(f"Reading {path}", SPACY)
    from spacy.tokens import DocBin
    from spacy.vocab import Vocab

    data = b"".join(read_decompressed_blocks(path))
    try:
        yield from DocBin().from_bytes(data).get_docs(Vocab())
    except Exception as error:  # zlib, msgpack, NumPy and spaCy raise unrelated exception types.
        raise InputError(f"{path}: the file is corrupt, or is not a spaCy DocBin ({error!s:.80})") from None


def _get_label(span: Span) -> SpanLabel:
    kb_id = _get_string(span.doc, span.kb_id)
    return SpanLabel(_get_string(span.doc, span.label), None if kb_id == _UNLINKED_KB_ID else kb_id)


def _get_string(doc: Doc, string_hash: int) -> str | None:
    """Return None if the string table of the file lacks `string_hash`."""
    try:
        return doc.vocab.strings[string_hash]
    except KeyError:
        return None


def _split_sentences(doc: Doc, text: str, spans: list[Span]) -> list[list[Token]]:
    """Use the sentence boundaries of `doc`. NER data often has none; then split at punctuation outside `spans`."""
    from spacy.pipeline import Sentencizer

    if doc.has_annotation("SENT_START"):
        starts = {token.i for token in doc if token.is_sent_start}
    else:
        starts = {index for index, is_start in enumerate(Sentencizer().predict([doc])[0]) if is_start}
        starts -= {index for span in spans for index in range(span.start + 1, span.end)}
    sentences: list[list[Token]] = [[]]
    for token in doc:
        if token.i in starts or token.text.count("\n") > 1:
            sentences.append([])
        if token.text.strip():
            sentences[-1].append(Token(*trim_span(text, token.idx, token.idx + len(token)), token.tag_))
    return sentences
