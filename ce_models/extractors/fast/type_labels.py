"""The types of training spans, voted from spaCy's entities over all links to a title.

One entity label is often wrong. The labels of all links to a title, and to titles with the same first or last word,
are far more reliable, and they also type the links of pages that are not tagged.
"""

import re
import zlib
from collections.abc import Sequence

import numpy as np

from ce_models.documents import IntArray, Offsets, Tagging
from ce_models.extractors.fast.link_statistics import CountTable, sum_tables
from ce_models.extractors.fast.pages import TokenizedPage, TrainingPage, find_entities, to_token_spans
from ce_models.languages.english.title_types import infer_title_type
from ce_models.span_types import BUILTIN_TYPES, normalize_type
from ce_models.text.tokenizer import LOWER_CASE, NUMBER, TITLE_CASE, Tokens

TERM, PERSON, NAME = map(BUILTIN_TYPES.index, ("term", "person", "name"))
UNTYPED = -1
OTHER_TYPE = -2
"""The label of a span that has one of `OTHER_TYPES`. Data sets do not divide these as `BUILTIN_TYPES` does."""
OTHER_TYPES = [BUILTIN_TYPES.index(name) for name in ("work", "product", "name", "term")]

_TYPES_BY_ENTITY_LABEL = {
    "PERSON": "person",
    "ORG": "organization",
    "EVENT": "event",
    "PRODUCT": "product",
    **dict.fromkeys(("GPE", "LOC", "FAC"), "location"),
    **dict.fromkeys(("WORK_OF_ART", "LAW"), "work"),
    **dict.fromkeys(("NORP", "LANGUAGE"), "name"),
    **dict.fromkeys(("DATE", "TIME"), "term"),
}
_TITLE_WORD = re.compile(r"[^\W\d_][\w.'-]*")
_WORD_VOTE_WEIGHT = 1.2
"""A title's first and last words each count as this many votes, so together they outweigh two labels."""
_MIN_VOTE_SHARE = 0.55
_MIN_PHRASE_VOTES = 1.6
"""The label of an unlinked entity needs the support of another page, or of its words."""


def count_type_votes(page: TrainingPage, tokenized: TokenizedPage) -> CountTable:
    """Count the types that `page` suggests for each link target, word of a target, and capitalized phrase."""
    votes: set[tuple[int, int]] = set()
    entity_types = _find_entity_types(tokenized.tokens, page.tagging) if page.tagging else {}
    for span, anchor, title in _list_links(page, tokenized):
        if anchor.islower():
            votes.add((_hash_key("title", title), TERM))
        elif (type_index := entity_types.get(span, NAME)) != NAME:
            votes.update((key, type_index) for key in _list_title_keys(title))
        if (title_type := infer_title_type(title)) and not anchor.islower() and title.startswith(anchor):
            votes.add((_hash_key("phrase", anchor), BUILTIN_TYPES.index(title_type)))
    for span, type_index in entity_types.items():
        votes.add((_hash_key("phrase", _get_surface(page, tokenized.tokens, span)), type_index))
    keys, type_indices = np.array(list(votes), dtype=np.int64).reshape(-1, 2).T
    return sum_tables([CountTable(keys.astype(np.uint32), np.eye(len(BUILTIN_TYPES), dtype=np.int32)[type_indices])])


def find_span_types(page: TrainingPage, tokenized: TokenizedPage, votes: CountTable, is_phrase: np.ndarray) -> IntArray:
    """Return an index into `BUILTIN_TYPES`, or `UNTYPED`, for each candidate. `is_phrase` marks the noun phrases."""
    tokens, (first, last) = tokenized.tokens, tokenized.candidates
    types = np.where(is_phrase & (tokens.shapes[last] == LOWER_CASE), TERM, UNTYPED)
    entity_types = _find_entity_types(tokens, page.tagging) if page.tagging else {}
    spans = list(zip(first.tolist(), last.tolist(), strict=True))
    if not page.has_links:
        # In technical text, spaCy takes most acronyms and capitalized terms for organizations.
        types[is_phrase & (tokens.shapes[last] != TITLE_CASE)] = TERM
    link_types, surface_types = _find_link_types(page, tokenized, votes)
    span_types: dict[tuple[int, int], int] = {}
    if page.tagging:
        capitalized = np.flatnonzero(is_phrase & (tokens.shapes[last] != LOWER_CASE)).tolist()
        unlinked = list({*entity_types, *(spans[index] for index in capitalized)})
        surfaces = [_get_surface(page, tokens, span) for span in unlinked]
        keys = [key for surface in surfaces for key in (_hash_key("phrase", surface), *_list_title_keys(surface)[1:])]
        voted_types = _elect_types(
            _add_word_votes(_get_votes(votes, keys).reshape(-1, 3, len(BUILTIN_TYPES))), _MIN_PHRASE_VOTES
        )
        tags = zip(page.tagging.starts, page.tagging.tags, strict=True)
        common_nouns = {start + tokens.text_starts[0] for start, tag in tags if tag in ("NN", "NNS")}
        for span, surface, voted_type in zip(unlinked, surfaces, voted_types, strict=True):
            if surface in surface_types:
                span_types[span] = surface_types[surface]
            elif span in entity_types:
                span_types[span] = voted_type
            elif tokens.starts[span[1]] in common_nouns:
                span_types[span] = TERM
    span_types |= link_types
    overrides = np.array([span_types.get(span, UNTYPED) for span in spans], dtype=np.int64)
    return np.where(overrides != UNTYPED, overrides, types)


def convert_labelled_types(
    tokenized: TokenizedPage, spans: Sequence[Offsets], type_names: Sequence[str | None]
) -> IntArray:
    """Return an index into `BUILTIN_TYPES`, `OTHER_TYPE` or `UNTYPED` for each candidate, from labelled `spans`."""
    types = np.full(len(tokenized.candidates.first), UNTYPED)
    for type_name in sorted(set(filter(None, type_names))):
        offsets = [span for span, name in zip(spans, type_names, strict=True) if name == type_name]
        normalized = normalize_type(type_name)
        is_specific = normalized in BUILTIN_TYPES and normalized != "name"
        is_match = tokenized.match_candidates(to_token_spans(tokenized.tokens, offsets))
        types[is_match] = BUILTIN_TYPES.index(normalized) if is_specific else OTHER_TYPE
    return types


def _find_link_types(
    page: TrainingPage, tokenized: TokenizedPage, votes: CountTable
) -> tuple[dict[tuple[int, int], int], dict[str, int]]:
    """Return the types of the links by span, and by the surfaces that later mentions of their targets have."""
    links = list(_list_links(page, tokenized))
    keys = [key for _, anchor, title in links for key in (*_list_title_keys(title), _hash_key("phrase", anchor))]
    link_votes = _get_votes(votes, keys).reshape(-1, 4, len(BUILTIN_TYPES))
    voted_types, anchor_votes = _elect_types(_add_word_votes(link_votes[:, :3])), link_votes[:, 3]
    span_types, surface_types = {}, {}
    for (span, anchor, title), voted_type, anchor_type in zip(
        links, voted_types, _elect_types(anchor_votes), strict=True
    ):
        title_type = infer_title_type(title)
        if anchor.islower() or (anchor.rpartition(" ")[2].islower() and not title_type):
            type_index = TERM
        elif anchor_type == NAME and not title_type:  # "French" links to "France", and is no location.
            type_index = NAME
        else:
            type_index = BUILTIN_TYPES.index(title_type) if title_type else voted_type
        if (type_index != UNTYPED and tokenized.tokens.shapes[span[0]] != NUMBER) or title_type:
            span_types[span] = surface_types[anchor] = type_index
            if type_index == PERSON:
                surface_types.setdefault(anchor.rpartition(" ")[2], PERSON)
    return span_types, surface_types


def _list_links(page: TrainingPage, tokenized: TokenizedPage) -> list[tuple[tuple[int, int], str, str]]:
    """Return the token span, the anchor and the target of each link."""
    starts, ends = np.array(page.links, dtype=np.int64).reshape(-1, 2).T + tokenized.tokens.text_starts[0]
    first = np.searchsorted(tokenized.tokens.ends, starts, "right").tolist()
    last = (np.searchsorted(tokenized.tokens.starts, ends) - 1).tolist()
    anchors = (page.text[start:end] for start, end in page.links)
    return list(zip(zip(first, last, strict=True), anchors, page.targets, strict=True))


def _find_entity_types(tokens: Tokens, tagging: Tagging) -> dict[tuple[int, int], int]:
    entities, labels = find_entities(tokens, tagging)
    return {
        (first, last): BUILTIN_TYPES.index(_TYPES_BY_ENTITY_LABEL[label])
        for first, last, label in zip(entities.first.tolist(), entities.last.tolist(), labels, strict=True)
        if label in _TYPES_BY_ENTITY_LABEL
    }


def _get_surface(page: TrainingPage, tokens: Tokens, span: tuple[int, int]) -> str:
    return page.text[tokens.starts[span[0]] - tokens.text_starts[0] : tokens.ends[span[1]] - tokens.text_starts[0]]


def _list_title_keys(title: str) -> tuple[int, int, int]:
    words = _TITLE_WORD.findall(title.partition(" (")[0]) or [""]
    suffix = " " * min(len(words), 2)  # A one-word title must not share votes with the surnames of longer ones.
    return _hash_key("title", title), _hash_key("first", words[0] + suffix), _hash_key("last", words[-1] + suffix)


def _hash_key(namespace: str, text: str) -> int:
    return zlib.crc32(f"{namespace} {text}".encode(errors="replace"))


def _get_votes(votes: CountTable, keys: Sequence[int]) -> np.ndarray:
    return votes.get_counts(np.array(keys, dtype=np.uint32))


def _add_word_votes(votes: np.ndarray) -> np.ndarray:
    """Combine `votes` (spans, 3, types) for a whole name, its first word and its last word into (spans, types)."""
    word_shares = votes[:, 1:] / (votes[:, 1:].sum(2, keepdims=True) + 2)
    return votes[:, 0] + _WORD_VOTE_WEIGHT * word_shares.sum(1)


def _elect_types(votes: np.ndarray, min_votes: float = 0) -> list[int]:
    """Return the majority type of each row of `votes`, or `UNTYPED` if there is no clear one."""
    is_clear = votes.max(1) > np.maximum(_MIN_VOTE_SHARE * votes.sum(1), min_votes)
    return np.where(is_clear, votes.argmax(1), UNTYPED).tolist()
