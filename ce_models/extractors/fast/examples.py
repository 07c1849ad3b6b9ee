"""Training examples: token sequences with their features and their labelled candidate spans."""

from dataclasses import replace
from enum import IntFlag
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ce_models.arrays import count_in_ranges, mark_ranges, shift_right
from ce_models.documents import IntArray, Mask
from ce_models.extractors.fast.features import (
    BOUNDARY_FORM,
    BUCKET_COLUMNS,
    LEXICAL_COLUMNS,
    Features,
    assemble_features,
    compute_anchor_keys,
    compute_features,
    compute_pair_keys,
)
from ce_models.extractors.fast.lexicon import Lexicon
from ce_models.extractors.fast.link_statistics import (
    LinkStatistics,
    count_anchors,
    count_pairs,
    quantize_anchor_counts,
    quantize_pair_counts,
)
from ce_models.extractors.fast.noun_phrases import PhraseRole, iter_phrase_roles
from ce_models.extractors.fast.pages import TokenizedPage, TrainingPage, to_token_spans
from ce_models.extractors.fast.text_labels import find_whole_terms
from ce_models.extractors.fast.type_labels import convert_labelled_types, find_span_types

_EXAMPLE_TOKENS = 128
_LINK_CONTEXT_TOKENS = 5
"""An untagged page has labels only at links, so only this many tokens on each side of a link are kept."""

# These names are the storage format of a training directory.
_TOKEN_COLUMNS = {"spelling": pa.int32(), "forms": pa.int16(), "grades": pa.uint8()}
_SPAN_COLUMNS = {
    "first": pa.int32(),
    **dict.fromkeys(("extent", "anchor_grades", "labels", "parts"), pa.uint8()),
    "types": pa.int16(),
}
_LIST_COLUMNS = _TOKEN_COLUMNS | _SPAN_COLUMNS
SCHEMA = pa.schema([("length", pa.int32()), *((name, pa.list_(dtype)) for name, dtype in _LIST_COLUMNS.items())])


class Label(IntFlag):
    LINK = 1
    OVERLAPS_LINK = 2
    TAGGED = 4
    WEAK = 8
    WEAKLY_LABELLED = 16


class LabelledFeatures(NamedTuple):
    features: Features
    labels: NDArray[np.uint8]
    """(spans,) of `Label` flags."""
    roles: NDArray[np.uint8]
    """(spans,) of `PhraseRole` values."""
    types: IntArray
    """(spans,) of indices into the network's types, `OTHER_TYPE` or `UNTYPED`."""


def create_wiki_examples(page: TrainingPage, statistics: LinkStatistics, *, is_counted: bool) -> pa.RecordBatch:
    """Return the examples of `page`. If `is_counted`, its contribution is subtracted from `statistics`.

    With these leave-one-out counts, the network sees the lexicon as it will on unseen text, and does not learn that
    every known anchor is a link.
    """
    tokenized = TokenizedPage.from_text(page.text, page.links)
    tokens, candidates = tokenized.tokens, tokenized.candidates
    anchor_keys, pair_keys = compute_anchor_keys(tokens, candidates), compute_pair_keys(tokens)
    anchor_counts, pair_counts = statistics.anchors.get_counts(anchor_keys), statistics.pairs.get_counts(pair_keys)
    if is_counted and page.has_links:
        anchor_counts -= count_anchors(tokenized, page.targets).get_counts(anchor_keys)
        pair_counts -= count_pairs(tokenized).get_counts(pair_keys)
    buckets = quantize_anchor_counts(anchor_counts.clip(0)), quantize_pair_counts(pair_counts.clip(0))
    features = assemble_features(tokens, candidates, statistics.words, *buckets)

    if page.tagging and not page.has_links:
        tokenized = replace(tokenized, links=find_whole_terms(tokens, page.tagging))
    is_link = tokenized.match_candidates(tokenized.links)
    labels = is_link * Label.LINK | tokenized.find_link_overlaps() * Label.OVERLAPS_LINK
    roles = np.zeros(len(labels), dtype=np.uint8)
    if page.tagging is None:
        first, last = tokenized.links
        starts, ends = (first - _LINK_CONTEXT_TOKENS).clip(0), (last + 1 + _LINK_CONTEXT_TOKENS).clip(max=len(tokens))
        is_kept = mark_ranges(starts, ends, len(tokens))
    else:
        labels |= Label.TAGGED | tokenized.match_candidates(to_token_spans(tokens, page.weak_labels)) * Label.WEAK
        labels |= page.has_links * Label.WEAKLY_LABELLED
        roles_by_span = {(first, last): role for first, last, role in iter_phrase_roles(tokens, page.tagging)}
        spans = zip(candidates.first.tolist(), candidates.last.tolist(), strict=True)
        roles[:] = [roles_by_span.get(span, 0) for span in spans]
        is_kept = np.ones(len(tokens), dtype=np.bool_)
    if page.link_types is None:
        types = find_span_types(page, tokenized, statistics.type_votes, is_link | (roles == PhraseRole.FULL_PHRASE))
    else:
        types = convert_labelled_types(tokenized, page.links, page.link_types)
    return _split_into_examples(LabelledFeatures(features, labels.astype(np.uint8), roles, types), is_kept)


def create_labelled_examples(page: TokenizedPage, types: IntArray, lexicon: Lexicon) -> pa.RecordBatch:
    """Return the examples of a fully labelled text, in which every candidate outside `page.links` is a negative."""
    labels = (page.match_candidates(page.links) * Label.LINK | Label.OVERLAPS_LINK).astype(np.uint8)
    features = compute_features(page.tokens, page.candidates, lexicon)
    labelled = LabelledFeatures(features, labels, np.zeros_like(labels), types)
    return _split_into_examples(labelled, np.ones(len(page.tokens), dtype=np.bool_))


def _split_into_examples(page: LabelledFeatures, is_kept: Mask) -> pa.RecordBatch:
    """Replace each run of tokens outside `is_kept` by one boundary token, and split `page` at boundaries."""
    features = page.features
    is_kept = is_kept & (features.forms != BOUNDARY_FORM)
    is_labelled = (page.labels != 0) & (count_in_ranges(~is_kept, features.first, features.last + 1) == 0)
    is_written = is_kept | shift_right(is_kept)
    forms = np.where(is_kept, features.forms, BOUNDARY_FORM)[is_written]
    first = (np.cumsum(is_written) - 1)[features.first[is_labelled]]

    ends = np.flatnonzero(forms == BOUNDARY_FORM) + 1
    token_offsets = np.concatenate([[0], ends[np.diff(ends // _EXAMPLE_TOKENS, append=-1) != 0]])
    span_offsets = np.searchsorted(first, token_offsets)
    columns: dict[str, tuple[np.ndarray, IntArray]] = {
        "spelling": (features.lexical_ids[features.word_indices[is_written]], token_offsets * LEXICAL_COLUMNS),
        "forms": (forms, token_offsets),
        "grades": (features.token_buckets[is_written], token_offsets * BUCKET_COLUMNS),
        "first": (first - np.repeat(token_offsets[:-1], np.diff(span_offsets)), span_offsets),
        "extent": ((features.last - features.first)[is_labelled], span_offsets),
        "anchor_grades": (features.anchor_buckets[is_labelled], span_offsets),
        "labels": (page.labels[is_labelled], span_offsets),
        "parts": (page.roles[is_labelled], span_offsets),
        "types": (page.types[is_labelled], span_offsets),
    }
    lists = [pa.ListArray.from_arrays(offsets.astype(np.int32), values.ravel()) for values, offsets in columns.values()]
    return pa.record_batch([np.diff(token_offsets), *lists], names=SCHEMA.names).cast(SCHEMA)


def concatenate_examples(examples: pa.RecordBatch) -> LabelledFeatures:
    """Join `examples` into one sequence. Each ends with a boundary token, so no padding is needed."""
    columns = {name: np.array(examples[name].flatten()) for name in _LIST_COLUMNS}
    lengths = examples["length"].to_numpy()
    first = columns["first"] + np.repeat(np.cumsum(lengths) - lengths, examples["first"].value_lengths().to_numpy())
    features = Features(
        lexical_ids=columns["spelling"].reshape(-1, LEXICAL_COLUMNS),
        word_indices=np.arange(len(columns["forms"])),
        forms=columns["forms"],
        token_buckets=columns["grades"].reshape(-1, BUCKET_COLUMNS),
        first=first,
        last=first + columns["extent"],
        anchor_buckets=columns["anchor_grades"],
    )
    return LabelledFeatures(features, columns["labels"], columns["parts"], columns["types"].astype(np.int64))
