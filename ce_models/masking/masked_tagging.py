"""Adapt the tagging of an original text to its masked version.

Tagging the masked text instead would make stored taggings useless, and would discard those of labelled data.
"""

import re
from dataclasses import replace
from itertools import compress

import numpy as np

from ce_models.arrays import count_in_ranges, mark_ranges
from ce_models.documents import Mask, Offsets, Tagging
from ce_models.masking.edits import FILLER, Role
from ce_models.masking.masked_text import MaskedText

_VISIBLE_RUN = re.compile(rf"[^\s{FILLER}]\S*")
_PLACEHOLDER_TAG, _SEPARATOR_TAG = "PRP", ":"


def adapt_tagging(tagging: Tagging, text: MaskedText) -> Tagging:
    """Return the tokens of `tagging` that remain in `text.prose`, with one token for each joined or masked word."""
    if not text.edits or not len(tagging.starts):
        return tagging
    size = len(text.prose) + 1
    is_edited = _mark_edits([edit[:2] for edit in text.edits], size)
    is_masked = _mark_edits([edit[:2] for edit in text.edits if edit.role is not Role.WORD], size)
    starts, ends = np.array([tagging.starts, tagging.ends], dtype=np.int64)
    tags = list(tagging.tags)
    is_kept = np.ones(len(starts), dtype=np.bool_)
    previous = None
    for index in np.flatnonzero(count_in_ranges(is_edited, starts, ends)).tolist():
        if not (run := _VISIBLE_RUN.search(text.prose, starts[index], ends[index])):
            is_kept[index] = False
            continue
        starts[index], ends[index] = run.span()
        if tags and is_masked[run.start()]:
            tags[index] = _PLACEHOLDER_TAG if run[0].isalpha() else _SEPARATOR_TAG
        if previous is not None and _continues_word(text.prose, int(ends[previous]), run.start(), is_masked):
            starts[index], is_kept[previous] = starts[previous], False
        previous = index

    # The new index of each token or, for a removed token, of the next one.
    new_indices = np.append(0, np.cumsum(is_kept))
    kept_starts = starts[is_kept]
    breaks = np.searchsorted(kept_starts, [edit.start for edit in text.edits if edit.role is Role.BREAK])
    sentence_starts = np.union1d(new_indices[list(tagging.sentence_starts)], breaks)
    entity_starts, entity_ends = new_indices[np.array([tagging.entity_starts, tagging.entity_ends], dtype=np.int64)]
    entities = np.flatnonzero(entity_starts < entity_ends)
    entities = entities[
        count_in_ranges(is_masked, kept_starts[entity_starts[entities]], ends[is_kept][entity_ends[entities] - 1]) == 0
    ]
    return replace(
        tagging,
        starts=kept_starts.tolist(),
        ends=ends[is_kept].tolist(),
        tags=list(compress(tags, is_kept)),
        sentence_starts=sentence_starts[sentence_starts < len(kept_starts)].tolist(),
        entity_starts=entity_starts[entities].tolist(),
        entity_ends=entity_ends[entities].tolist(),
        entity_labels=[tagging.entity_labels[index] for index in entities],
    )


def _mark_edits(ranges: list[Offsets], size: int) -> Mask:
    starts, ends = np.array(ranges, dtype=np.int64).reshape(-1, 2).T
    return mark_ranges(starts, ends, size)


def _continues_word(prose: str, previous_end: int, start: int, is_masked: Mask) -> bool:
    """Test whether only fillers separate two tokens, or both are parts of one placeholder."""
    if previous_end == start:
        return bool(is_masked[start - 1] and is_masked[start]) or prose[start - 1] == FILLER
    return prose[previous_end - 1].isalnum() and prose.count(FILLER, previous_end, start) == start - previous_end
