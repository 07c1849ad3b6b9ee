"""Step 1: spaCy's entities, with their boundaries adjusted to those of concepts."""

from collections.abc import Iterator
from typing import NamedTuple

from ce_models.extractors.dsa.words import ADJECTIVE, MAX_CONCEPT_WORDS, NOUN, VERB, Words

# These are left to the later steps, which find "type 1 diabetes" and "third metacarpal" without splitting them.
_NUMERIC_LABELS = frozenset(["CARDINAL", "ORDINAL", "QUANTITY", "PERCENT", "MONEY", "TIME"])
_MONTHS = frozenset(
    "January February March April May June July August September October November December".split()  # noqa: SIM905
)
_SEPARATORS = frozenset(',;()"/-—')
_FUNCTION_WORD_TAGS = frozenset(["DT", "IN", "CC", "TO", "RB", "VBD", "VBZ"])
_CAPITALISED = "capitalised word"


class _Entity(NamedTuple):
    first: int
    last: int
    label: str


def find_entities(words: Words) -> Iterator[tuple[int, int]]:
    """Yield the indices of each entity's first and last token. Entities are sorted and disjoint."""
    tagged_entities = list(_trim_tagged_entities(words))
    entities: list[_Entity] = []
    for entity in sorted([*tagged_entities, *_find_capitalised_words(words, tagged_entities)]):
        if entities and _is_continuation(words, entities[-1], entity):
            previous = entities.pop()
            label = previous.label if entity.label == _CAPITALISED else entity.label
            entity = _Entity(previous.first, max(previous.last, entity.last), label)
        entities.append(entity)
    for first, last, label in entities:
        # A single capitalised word is left to the patterns, as in "Severan dynasty".
        if label != _CAPITALISED or words.token_to_word[first] != words.token_to_word[last]:
            yield first, last


def _trim_tagged_entities(words: Words) -> Iterator[_Entity]:
    tagging = words.tagging
    for start, end, label in zip(tagging.entity_starts, tagging.entity_ends, tagging.entity_labels, strict=True):
        if label == "DATE":
            yield from _find_calendar_days(words.tokens, start, end)
        elif label not in _NUMERIC_LABELS:
            # spaCy often extends an entity across list items or into brackets.
            separators = [index for index in range(start, end) if _is_separator(words, index)]
            for left, right in zip([start - 1, *separators], [*separators, end], strict=True):
                if edges := [index for index in range(left + 1, right) if _is_valid_edge(words, index)]:
                    yield _Entity(*_extend_to_compounds(words, edges[0], edges[-1]), label)


def _find_calendar_days(tokens: list[str], start: int, end: int) -> Iterator[_Entity]:
    """Yield each "4 March" or "March 4" in `tokens[start:end]`. The year is left to the later steps."""
    for month in range(start, end):
        if tokens[month] in _MONTHS:
            for day in (month - 1, month + 1):
                if start <= day < end and tokens[day].isdigit() and len(tokens[day]) <= 2:
                    yield _Entity(min(day, month), max(day, month), "DATE")
                    break


def _is_separator(words: Words, token_index: int) -> bool:
    return words.tokens[token_index] in _SEPARATORS and words.get_word_bounds(token_index) == (token_index, token_index)


def _is_valid_edge(words: Words, token_index: int) -> bool:
    """Return whether an entity may start or end at `token_index`."""
    text, tag = words.tokens[token_index], words.tagging.tags[token_index]
    if text == "The":
        return not words.is_sentence_start(token_index)
    is_function_word = tag == "POS" or text == "the" or (tag in _FUNCTION_WORD_TAGS and text.islower())
    return not is_function_word and any(map(str.isalnum, text))


def _extend_to_compounds(words: Words, first: int, last: int) -> tuple[int, int]:
    """Extend "Anglo" to "Anglo-Saxon", but not "London" to "London-based" or "ex-London"."""
    compound_first, compound_last = words.get_word_bounds(first)[0], words.get_word_bounds(last)[1]
    extends_left = words.tokens[compound_first][0].isupper()
    extends_right = words.tokens[compound_last][0].isupper() or words.classes[words.token_to_word[last]] == NOUN
    return compound_first if extends_left else first, compound_last if extends_right else last


def _find_capitalised_words(words: Words, tagged_entities: list[_Entity]) -> Iterator[_Entity]:
    """Yield the words outside `tagged_entities` that belong to names which spaCy missed, in whole or in part."""
    token_to_word, tokens = words.token_to_word, words.tokens
    covered_words = {
        index for first, last, _ in tagged_entities for index in range(token_to_word[first], token_to_word[last] + 1)
    }
    for word_index, (first, last) in enumerate(zip(words.first_tokens, words.last_tokens, strict=True)):
        if not tokens[first][0].isupper() or word_index in covered_words or tokens[first] in _MONTHS:
            continue
        if words.is_sentence_start(first):
            is_name = words.tagging.tags[last] in ("NNP", "NNPS")
        else:
            is_name = words.classes[word_index] in (NOUN, ADJECTIVE, VERB) or tokens[first] == "The"
        if is_name:
            yield _Entity(first, last, _CAPITALISED)


def _is_continuation(words: Words, previous: _Entity, entity: _Entity) -> bool:
    if entity.first <= previous.last:
        return True
    if "DATE" in (previous.label, entity.label) or entity.first - previous.last > 2:
        return False
    first, last = words.token_to_word[previous.first], words.token_to_word[entity.last]
    if words.sentence_ids[first] != words.sentence_ids[last] or last - first >= MAX_CONCEPT_WORDS:
        return False
    gap = words.tokens[previous.last + 1 : entity.first]
    # A word before a person's name is usually a title or a nationality, which is a separate concept.
    return gap == ["of"] or (not gap and (entity.label != "PERSON" or previous.label == "PERSON"))
