"""Write ranked terms as TBX-Basic, with data categories as attributes, in the 2019 or 2008 edition of ISO 30042."""

import re
from collections.abc import Iterable, Iterator
from html import escape
from typing import TYPE_CHECKING, NamedTuple

from warehouse.output.control_characters import INVALID_XML_CHARACTER
from warehouse.output.variants import classify_variant, list_distinct_variants

if TYPE_CHECKING:
    from warehouse.query.terms import Term

STATISTICS_PREFIX, IDENTIFIER_PREFIX, CONCEPT_KEY_PREFIX = "Score: ", "Identifier: ", "Concept key: "
"""The beginnings of an entry's notes."""

# The schema accepts a cross-reference only if its target is an HTTP URL.
_URI_CHARACTER = r"""(?:[^\s\0-\x1f%#<>"\[\]]|%[0-9A-Fa-f]{2})"""
_URL = re.compile(rf"https?://{_URI_CHARACTER}+(?:#{_URI_CHARACTER}*)?")
_ADMINISTRATIVE_STATUSES = {"accepted": ("preferred", "admitted"), "rejected": ("deprecated", "deprecated")}
"""By review status: the values for the first term of an entry, and for its other terms."""


class Dialect(NamedTuple):
    """The names that differ between the editions."""

    root: str
    root_attributes: str
    concept: str
    language: str
    term: str
    encoding_description: str = ""


DIALECTS = {
    "tbx": Dialect(
        "tbx", 'xmlns="urn:iso:std:iso:30042:ed-2" type="TBX-Basic" style="dca"', "conceptEntry", "langSec", "termSec"
    ),
    "tbx-2008": Dialect(
        "martif",
        'type="TBX-Basic"',
        "termEntry",
        "langSet",
        "tig",
        '\n    <encodingDesc><p type="XCSURI">TBXBasicXCSV02.xcs</p></encodingDesc>',
    ),
}

_HEADER = """\
<?xml version="1.0" encoding="UTF-8"?>
<{dialect.root} {dialect.root_attributes} xml:lang="en">
  <{dialect.root}Header>
    <fileDesc>
      <sourceDesc><p>Term candidates of the corpus {corpus}, ranked by {ranking} in Conceptmill.</p></sourceDesc>
    </fileDesc>{dialect.encoding_description}
  </{dialect.root}Header>
  <text>
    <body>
"""


def iter_tbx_lines(terms: Iterable[Term], corpus: str, ranking: str, dialect_name: str = "tbx") -> Iterator[str]:
    """Yield the lines of a TBX file, to be encoded as UTF-8. The file is valid only if `terms` is not empty."""
    dialect = DIALECTS[dialect_name]
    yield _HEADER.format(dialect=dialect, corpus=_escape_text(corpus), ranking=ranking)
    for rank, term in enumerate(terms, 1):
        yield from (f"      {line}\n" for line in _iter_entry_lines(rank, term, dialect))
    yield f"    </body>\n  </text>\n</{dialect.root}>\n"


def _iter_entry_lines(rank: int, term: Term, dialect: Dialect) -> Iterator[str]:
    yield f'<{dialect.concept} id="c{rank}">'
    counts = f"mentions: {term.mention_count}; documents: {term.document_count}"
    yield f"  <note>{STATISTICS_PREFIX}{term.score}; {counts}</note>"
    if term.concept_key:
        yield f"  <note>{CONCEPT_KEY_PREFIX}{_escape_text(term.concept_key)}</note>"
    if term.identifier:
        identifier = _escape_text(term.identifier)
        yield f"  <note>{IDENTIFIER_PREFIX}{identifier}</note>"
        if _URL.fullmatch(term.identifier):
            yield f'  <xref type="externalCrossReference" target="{identifier}">{identifier}</xref>'
    if term.sentence_type == "definition":
        yield f"  {_format_sentence(term, 'definition')}"
    yield f'  <{dialect.language} xml:lang="en">'
    variants = list_distinct_variants(term.concept, term.variants)
    term_types = [classify_variant(variant, term.concept) for variant in variants]
    is_abbreviated = "abbreviation" in term_types
    for form, term_type in [(term.concept, "fullForm" * is_abbreviated), *zip(variants, term_types, strict=True)]:
        yield f"    <{dialect.term}>"
        yield from (f"      {line}" for line in _iter_term_lines(term, form, term_type))
        yield f"    </{dialect.term}>"
    yield f"  </{dialect.language}>"
    yield f"</{dialect.concept}>"


def _iter_term_lines(term: Term, form: str, term_type: str) -> Iterator[str]:
    is_variant = form != term.concept
    yield f"<term>{_escape_text(form)}</term>"
    yield '<termNote type="partOfSpeech">noun</termNote>'
    if term_type:
        yield f'<termNote type="termType">{term_type}</termNote>'
    if statuses := _ADMINISTRATIVE_STATUSES.get(term.status):
        yield f'<termNote type="administrativeStatus">{statuses[is_variant]}Term-admn-sts</termNote>'
    if term.sentence_type == "example" and not is_variant:
        yield _format_sentence(term, "context")


def _format_sentence(term: Term, category: str) -> str:
    sentence, source = _escape_text(term.sentence or ""), _escape_text(term.doc_id or "")
    return (
        f'<descripGrp><descrip type="{category}">{sentence}</descrip><admin type="source">{source}</admin></descripGrp>'
    )


def _escape_text(text: str) -> str:
    return escape(INVALID_XML_CHARACTER.sub("\ufffd", text))
