"""Rule-based tokens and sentences, for networks that need no tags and therefore no spaCy."""

import numpy as np

from ce_models.arrays import shift_left, shift_right
from ce_models.documents import AnnotationLevel, Tagging
from ce_models.languages.english.stop_words import WordSet
from ce_models.text.characters import build_character_predicate
from ce_models.text.tokenizer import BOUNDARY, HYPHENATED, LOWER_CASE, NUMBER, SPACED, TITLE_CASE, tokenize

_is_sentence_terminator = build_character_predicate(".!?")
_MAX_ABBREVIATION_LENGTH = 3
_ABBREVIATIONS = WordSet("assn bros capt cf corp dept e.g. govt i.e. inst intl natl prof univ v vs")


def segment_text(text: str) -> Tagging:
    """Return a tagging of `text` at level `TOKENS`. The hyphen of a compound is a token, as in spaCy."""
    tokens = tokenize([text])
    is_boundary = tokens.shapes == BOUNDARY
    may_be_abbreviation = (tokens.shapes == TITLE_CASE) & (tokens.lengths <= _MAX_ABBREVIATION_LENGTH)
    may_be_abbreviation |= _ABBREVIATIONS.contains(tokens)
    is_sentence_end = _is_sentence_terminator(tokens.initials) & ~shift_right(may_be_abbreviation)
    is_sentence_end &= shift_left((tokens.gaps == SPACED) & (tokens.shapes != LOWER_CASE) & (tokens.shapes != NUMBER))
    is_sentence_start = shift_right(is_sentence_end | is_boundary)[~is_boundary]

    starts, ends = (offsets[~is_boundary] - tokens.text_starts[0] for offsets in (tokens.starts, tokens.ends))
    hyphen_indices = np.flatnonzero(tokens.gaps[~is_boundary] == HYPHENATED)
    return Tagging(
        starts=np.insert(starts, hyphen_indices, ends[hyphen_indices - 1]).tolist(),
        ends=np.insert(ends, hyphen_indices, ends[hyphen_indices - 1] + 1).tolist(),
        tags=(),
        sentence_starts=np.flatnonzero(np.insert(is_sentence_start, hyphen_indices, False)).tolist(),
        level=AnnotationLevel.TOKENS,
    )
