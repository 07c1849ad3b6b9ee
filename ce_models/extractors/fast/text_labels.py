"""Whole terms in text without links, derived from its tags. They stand in for links during training."""

import numpy as np

from ce_models.arrays import count_in_ranges, mark_ranges, shift_right
from ce_models.documents import Tagging
from ce_models.extractors.fast.candidates import Candidates
from ce_models.extractors.fast.concept_filter import is_qualifier
from ce_models.extractors.fast.noun_phrases import PhraseRole, iter_phrase_roles
from ce_models.extractors.fast.pages import find_entities
from ce_models.text.tokenizer import TITLE_CASE, Tokens

_NAME_LABELS = frozenset({"PERSON", "ORG", "GPE", "LOC", "NORP"})


def find_whole_terms(tokens: Tokens, tagging: Tagging) -> Candidates:
    """Return the noun phrases without their leading qualifiers.

    Phrases that contain a name are left out, because links show better where names end. So are those that a participle
    follows, since tags do not separate "DNA binding domain" from "cases involving fraud".
    """
    qualifies, phrases = is_qualifier(tokens).tolist(), []
    for first, last, role in iter_phrase_roles(tokens, tagging):
        if role == PhraseRole.FULL_PHRASE:
            phrases.append((next((index for index in range(first, last) if not qualifies[index]), last), last))
    terms = Candidates(*np.array(phrases, dtype=np.int64).reshape(-1, 2).T)
    entities, labels = find_entities(tokens, tagging)
    names = entities.take(np.array([label in _NAME_LABELS for label in labels], dtype=np.bool_))
    in_name = mark_ranges(names.first, names.last + 1, len(tokens)) & (tokens.shapes == TITLE_CASE)
    participle_starts = [start for start, tag in zip(tagging.starts, tagging.tags, strict=True) if tag == "VBG"]
    is_participle = np.isin(tokens.starts - tokens.text_starts[0], participle_starts)
    in_phrase = mark_ranges(terms.first, terms.last + 1, len(tokens))
    is_ambiguous = is_participle[terms.last + 1] | (is_participle & shift_right(in_phrase))[terms.first - 1]
    return terms.take((count_in_ranges(in_name, terms.first, terms.last + 1) == 0) & ~is_ambiguous)
