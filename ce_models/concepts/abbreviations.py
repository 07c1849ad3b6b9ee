"""Find the abbreviations that a document defines: "air control valve (ACV)", "ACV, or air control valve"."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from ce_models.concepts.long_forms import CONNECTIVES, align_long_form, get_max_word_count
from ce_models.concepts.surface_keys import normalize_unicode
from ce_models.documents import Offsets, Spans
from ce_models.span_types import fill_types
from ce_models.spans.filters import is_well_formed
from ce_models.spans.overlap import overlay_spans
from ce_models.text.tokenizer import tokenize

DEFINITION_SCORE = 0.95

_MAX_SHORT_LETTERS = 10
_MAX_LONG_FORM_CHARACTERS = 300
"""Includes white space."""

_HYPHENS = r"\-‐‑‒–−"
_COMBINING_MARKS = r"\u0300-\u036f\xad"
_QUOTE = "[\"“”'‘’]?"
_SPACE = rf"\s{{1,{_MAX_LONG_FORM_CHARACTERS}}}+"
_OPTIONAL_SPACE = rf"\s{{0,{_MAX_LONG_FORM_CHARACTERS}}}+"
_CUE = (
    "(?:(?:here(?:in)?after|herein|henceforth|collectively|also|commonly|often|usually|better|or|or simply),? ){0,2}"
    "(?:(?:(?:known|referred to|abbreviated) as|abbreviated(?: to)?|abbr\\.|called|termed|a\\.?k\\.?a\\.?"
    "|short for):? )?"
).replace(" ", _SPACE)
"""The words that can introduce the second form. It also matches the empty string."""
_ARTICLE = rf"(?:(?:the|an?){_SPACE})?"
# The content of a bracket, up to any remark or citation.
_BRACKET_CONTENT = (
    rf"{_OPTIONAL_SPACE}(?:(?=[a-z]){_CUE}{_ARTICLE})?{_QUOTE}([^\W_][^()\[\];,\"“”]{{1,{_MAX_LONG_FORM_CHARACTERS}}}+)"
    rf"(?:[\"”](?:{_SPACE}or\b|{_SPACE}for{_SPACE}short|[)\];,])|[)\];]|,\s)"
)
_FOR_SHORT = re.compile(r"\sfor\s+short$")
_CLAUSE_CONTENT = rf"{_ARTICLE}{_QUOTE}([^\W_][\w\s{_HYPHENS}{_COMBINING_MARKS}'’/&]{{1,{_MAX_LONG_FORM_CHARACTERS}}}+)"
# Each pattern by a literal that it requires, which `in` finds many times as fast as `re`. They are slow to compile, so
# that waits until a text has the literal.
_BRACKETS = {"(": rf"\({_BRACKET_CONTENT}", "[": rf"\[{_BRACKET_CONTENT}"}
_CUE_START = r"or\b|he[rn]|co[lm]|als|oft|usu|bet|kno|ref|abb|cal|ter|a\.?k|sho"
_CLAUSES = {
    ",": rf",{_SPACE}(?={_CUE_START}){_CUE}(?<!,\s)(?={_CLAUSE_CONTENT})",
    "stands": rf"stands{_SPACE}for{_SPACE}(?={_CLAUSE_CONTENT})",
}
_FIRST_WORD = re.compile(rf"(?:[^\W_]|[{_COMBINING_MARKS}&/]|[{_HYPHENS}]\s*+(?=\w)){{2,20}}+")
_WORD_END = re.compile(r"(?<=\w)(?=\s|$)")
_MAX_CACHED_DEFINITIONS = 100_000
_SHORT_FORM = re.compile(rf"[^\W_](?:[^\W_]|[{_COMBINING_MARKS}&./]|[{_HYPHENS}]\s*+){{0,18}}(?:[^\W_]|\.)")
# These patterns match the reversed text before the parenthesis.
_WORD = re.compile(rf"(?:[^\W\d_]|[{_COMBINING_MARKS}])+|\d+")
_PHRASE = re.compile(
    rf"(\s*+{_QUOTE})([^\W_][\w\s{_HYPHENS}{_COMBINING_MARKS}'’/&,+]*|[{_COMBINING_MARKS}][\w\s{_HYPHENS}{_COMBINING_MARKS}]*)"
)
_LAST_WORD = re.compile(rf"\s*+[\"”]?((?:[^\W_]|[&/]|\s*+[{_HYPHENS}]){{2,20}}+)")
_LOCANTS = re.compile(r"(?:-\xad*+)?(?:,?['′]?(?:\d{1,2}+|[NOS]))++(?![\w.])")
_BLANK_LINE = re.compile(r"\n\s*?\n|\r\s*?\r|\u2029")
_WORD_CONTINUATION = re.compile(rf"[^\W_]|['’]\w|\s*+[{_HYPHENS}]\w")
_NUMERAL = re.compile("I{2,3}|i{2,3}|VI{1,3}|vi{1,3}|iv")


class Definition(NamedTuple):
    short: Offsets
    long: Offsets
    is_confident: bool
    """Whether the alignment is strong enough to make both forms mentions without a model's confirmation."""


class _DefinitionCache(dict[tuple[int, int], list[Definition]]):
    """The definitions of recent texts, by hash and length, so that the texts themselves can be freed."""

    size = 0

    def store(self, key: tuple[int, int], definitions: list[Definition]) -> None:
        if self.size > _MAX_CACHED_DEFINITIONS:
            self.clear()
            self.size = 0
        self[key] = definitions
        self.size += 1 + len(definitions)


_definition_cache = _DefinitionCache()


def find_definitions(text: str) -> Sequence[Definition]:
    """Return the definitions in `text`, in order. They are cached, because spans and keys both depend on them."""
    key = hash(text), len(text)
    if (definitions := _definition_cache.get(key)) is None:
        definitions = sorted(
            definition
            for definition in chain(_parse_brackets(text), _parse_clauses(text))
            if not _BLANK_LINE.search(text, min(definition[:2])[0], max(definition[:2])[1])
        )
        _definition_cache.store(key, definitions)
    return definitions


def _parse_brackets(text: str) -> Iterator[Definition]:
    """Parse "long form (SF)", 'long form (the "SF")', "long form [SF]" and "SF (long form)"."""
    for bracket in _find_matches(_BRACKETS, text):
        content = _FOR_SHORT.sub("", bracket[1]) if "short" in bracket[1] else bracket[1]
        content = content.rstrip().rstrip("'’")
        span, reversed_prefix = (
            (bracket.start(1), bracket.start(1) + len(content)),
            _reverse_prefix(text, bracket.start()),
        )
        definition = None
        if _SHORT_FORM.fullmatch(content):
            definition = _parse_long_form_first(content, span, reversed_prefix, bracket.start())
        if not definition and reversed_prefix[:1].isspace():  # "CRC(cyclic)" is a function call.
            definition = _parse_short_form_first(content, span, reversed_prefix, bracket.start())
        if definition:
            yield definition


def _parse_clauses(text: str) -> Iterator[Definition]:
    """Parse "long form, or SF", "SF, short for long form" and "SF stands for long form".

    No bracket delimits the forms, so only confident alignments count.
    """
    for clause in _find_matches(_CLAUSES, text):
        content, start, cue = clause[1], clause.start(1), clause.start()
        reversed_prefix = _reverse_prefix(text, cue)
        candidates: Iterable[Definition | None] = ()
        if (word := _FIRST_WORD.match(content)) and _is_acronym(word[0]) and _SHORT_FORM.fullmatch(word[0]):
            candidates = [_parse_long_form_first(word[0], (start, start + word.end()), reversed_prefix, cue)]
        elif (last_word := _LAST_WORD.match(reversed_prefix)) and _is_acronym(last_word[1][::-1]):
            ends = (end.start() for end in islice(_WORD_END.finditer(content), get_max_word_count(len(last_word[1]))))
            parsed = (
                _parse_short_form_first(content[:end], (start, start + end), reversed_prefix, cue) for end in ends
            )
            candidates = _sort_by_word_count(text, filter(None, parsed))
        yield from islice((definition for definition in candidates if definition and definition.is_confident), 1)


def _sort_by_word_count(text: str, definitions: Iterable[Definition]) -> list[Definition]:
    """Put first the long form that is closest to one word per letter: "magnetic resonance" also matches "MRS"."""

    def count_difference(definition: Definition) -> int:
        words = [word for word in _WORD.findall(text[slice(*definition.long)]) if word not in CONNECTIVES]
        return abs(len(words) - len(normalize_short_form(text[slice(*definition.short)])))

    return sorted(definitions, key=count_difference)


def _find_matches(patterns: Mapping[str, str], text: str) -> list[re.Match[str]]:
    return [match for literal, pattern in patterns.items() if literal in text for match in re.finditer(pattern, text)]


def _reverse_prefix(text: str, end: int) -> str:
    return text[max(end - _MAX_LONG_FORM_CHARACTERS, 0) : end][::-1]


def add_definition_spans(texts: Sequence[str], spans: Spans, *, nested: bool) -> Spans:
    """Overlay `spans` with the short and the long form of each confident definition in `texts`."""
    rows = [
        (document, *form, DEFINITION_SCORE)
        for document, text in enumerate(texts)
        for definition in find_definitions(text)
        if definition.is_confident
        for form in (definition.short, definition.long)
    ]
    if not rows:
        return spans
    forms = Spans.from_rows(rows)
    tokens = tokenize(forms.get_surfaces(texts))
    first, last = tokens.find_covering_tokens(replace(forms.shift(-forms.start), document=np.arange(len(forms))))
    is_valid = is_well_formed(tokens, first, last)
    merged = overlay_spans(texts, spans, forms[is_valid], (last - first)[is_valid], nested=nested)
    return fill_types(merged, spans, nested=nested)


def normalize_short_form(short_form: str) -> str:
    """Remove punctuation and a plural "s" from `short_form`. Case is preserved: "CARD" does not define "card"."""
    letters = short_form if short_form.isascii() else normalize_unicode(short_form)
    if not letters.isalnum():
        letters = "".join(filter(str.isalnum, letters))
    return letters.removesuffix("s") if len(letters) > 2 else letters


def _parse_long_form_first(content: str, span: Offsets, reversed_prefix: str, bracket: int) -> Definition | None:
    """Parse "long form (SF)". `span` locates `content`, and `bracket` is the offset of the opening parenthesis."""
    letters = normalize_short_form(content)
    if not _is_short_form_candidate(letters) or not (phrase := _PHRASE.match(reversed_prefix)):
        return None
    blank_line = _BLANK_LINE.search(reversed_prefix, 0, phrase.end())
    word_matches = _WORD.finditer(reversed_prefix, phrase.start(2), blank_line.start() if blank_line else phrase.end())
    words = list(islice(word_matches, get_max_word_count(len(letters))))
    if not (alignment := _match_long_form(letters, [word[0][::-1] for word in words], use_all=False)):
        return None
    word_count, is_confident = alignment
    long_form_extent = words[word_count - 1].end()
    if not is_confident and reversed_prefix.find(",", 0, long_form_extent) >= 0:
        return None
    # The "2,4-" of a chemical name belongs to the long form, although it contributes no letter.
    if (locants := _LOCANTS.match(reversed_prefix, long_form_extent)) and "," in locants[0]:
        long_form_extent = locants.end()
    is_complete = long_form_extent < _MAX_LONG_FORM_CHARACTERS and not _WORD_CONTINUATION.match(
        reversed_prefix, long_form_extent
    )
    return Definition(span, (bracket - long_form_extent, bracket - phrase.start(2)), is_confident and is_complete)


def _parse_short_form_first(content: str, span: Offsets, reversed_prefix: str, bracket: int) -> Definition | None:
    """Parse "SF (long form)". The parameters are those of `_parse_long_form_first`."""
    if not (last_word := _LAST_WORD.match(reversed_prefix)) or last_word[1][:-1].islower():
        return None
    short_form = last_word[1][::-1]
    letters = normalize_short_form(short_form)
    if not (_is_acronym(letters) and _is_short_form_candidate(letters) and _SHORT_FORM.fullmatch(short_form)):
        return None
    words = _WORD.findall(content)
    phrase = _PHRASE.fullmatch(content[::-1])
    if (
        not phrase
        or len(words) > get_max_word_count(len(letters))
        or not (alignment := _match_long_form(letters, words[::-1], use_all=True))
    ):
        return None
    return Definition((bracket - last_word.end(), bracket - last_word.start(1)), span, alignment[1])


def _match_long_form(letters: str, reversed_words: list[str], *, use_all: bool) -> tuple[int, bool] | None:
    """Return the number of `reversed_words` in the long form of `letters`, and whether the match is confident."""
    lower_letters = letters.lower()
    words = [(word if word.isascii() else normalize_unicode(word)).lower() or "-" for word in reversed_words]
    if all(word[0] != lower_letters[0] for word in words) or not (
        best := align_long_form(lower_letters, words, use_all=use_all)
    ):
        return None
    words = words[: best.word_count]
    # "AQP2-WT (AQP2)" names a variant, and is not an expansion.
    if _is_acronym(letters) and letters in "".join(reversed(reversed_words[: best.word_count])):
        return None
    if (
        lower_letters in words
        or sum(map(len, words)) < len(lower_letters) + 2
        or 2 * best.skipped_word_count >= len(words)
    ):
        return None
    # Lower-case content is usually an ordinary word, which a long phrase can match by chance. Require initials.
    if letters.islower() and [word[0] for word in reversed(words) if word != "of"] != list(lower_letters):
        return None
    # A single word contains a few given letters too often: "Carlsbad (CA)".
    is_specific = len(words) > 1 or (len(lower_letters) > 2 and len(words[0]) > 7)
    may_skip_word = len(words) > 4 and words[0][0] in lower_letters[-2:]
    return len(words), _is_acronym(letters) and is_specific and best.skipped_word_count <= may_skip_word


def _is_short_form_candidate(letters: str) -> bool:
    is_short = len(letters) <= (_MAX_SHORT_LETTERS if _is_acronym(letters) else 5)
    return is_short and len(letters) > 1 and not letters.isdigit() and not _NUMERAL.fullmatch(letters)


def _is_acronym(letters: str) -> bool:
    """Test for a capital after the first letter, or a form such as "P53". "rpm" and "Shh" resemble ordinary words."""
    return letters[1:] != letters[1:].lower() or (letters[:1].isupper() and letters[-1].isdigit())
