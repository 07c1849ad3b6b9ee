"""Convert the tokens, sentences and part-of-speech tags of a labelled file to a `Tagging`."""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from ce_models.documents import AnnotationLevel, Document, Offsets, Tagging

PENN_TAGS = frozenset(
    "CC CD DT EX FW IN JJ JJR JJS LS MD NN NNP NNPS NNS PDT POS PRP PRP$ RB RBR RBS RP SYM TO UH "  # noqa: SIM905
    "VB VBD VBG VBN VBP VBZ WDT WP WP$ WRB ADD AFX HYPH NFP XX _SP # $ , . : `` '' -LRB- -RRB-".split()
)
_BRACKET_TAGS = {"(": "-LRB-", ")": "-RRB-"}
_OPENING_QUOTE, _CLOSING_QUOTE = "``", "''"


class Token(NamedTuple):
    start: int
    end: int
    tag: str
    """Empty if the file has no tags."""


class DocumentBuilder:
    """Joins words with spaces, and sentences with blank lines. Is false until it has a word."""

    def __init__(self) -> None:
        self._paragraphs: list[str] = []
        self._sentences: list[list[Token]] = []
        self._length = 0

    def __bool__(self) -> bool:
        return bool(self._sentences)

    def add_sentence(self, words: Sequence[str], tags: Sequence[str]) -> list[Token | None]:
        """Return the token of each of `words`, or None for a blank word, such as a tokenized line break."""
        words = [" ".join(word.split()) for word in words]
        tokens: list[Token | None] = []
        for word, tag in zip(words, tags, strict=True):
            tokens.append(Token(self._length, self._length + len(word), tag) if word else None)
            self._length += len(word) + bool(word)
        if any(words):
            self._paragraphs.append(" ".join(filter(None, words)))
            self._sentences.append([token for token in tokens if token])
            self._length += 1
        return tokens

    def build_document(self) -> Document:
        return Document("\n\n".join(self._paragraphs), build_tagging(self._sentences))


def get_covering_span(tokens: Sequence[Token | None]) -> Offsets:
    """Return the span from the first to the last of `tokens`. Raise `ValueError` if all are blank."""
    if not (nonblank_tokens := [token for token in tokens if token]):
        raise ValueError("the span contains only whitespace")
    return nonblank_tokens[0].start, nonblank_tokens[-1].end


def build_tagging(sentences: Sequence[Sequence[Token]]) -> Tagging:
    """Keep the tags of `sentences` only if two thirds of them are Penn Treebank tags.

    Real corpora contain a few invalid tags, and other tag sets share a few names with this one.
    """
    sentences = [sentence for sentence in sentences if sentence]
    tokens = [token for sentence in sentences for token in sentence]
    tags = _normalize_tags(sentences)
    is_penn = all(tags) and 3 * sum(tag in PENN_TAGS for tag in tags) >= 2 * len(tags)
    return Tagging(
        starts=[token.start for token in tokens],
        ends=[token.end for token in tokens],
        tags=tags if is_penn else (),
        sentence_starts=[0, *accumulate(map(len, sentences))][:-1],
        level=AnnotationLevel.TAGS if is_penn else AnnotationLevel.TOKENS,
    )


def _normalize_tags(sentences: Sequence[Sequence[Token]]) -> list[str]:
    """Return the tags in spaCy's notation, which is what a network receives at inference time."""
    tags = []
    is_in_quotation = False
    for sentence in sentences:
        for index, token in enumerate(sentence):
            tag = token.tag.partition("|")[0]
            if tag == '"':
                # Quotes alternate, but a quotation of several paragraphs is reopened in each.
                is_in_quotation = index < len(sentence) - 1 and (index == 0 or not is_in_quotation)
                tag = _OPENING_QUOTE if is_in_quotation else _CLOSING_QUOTE
            tags.append(_BRACKET_TAGS.get(tag, tag))
    return tags
