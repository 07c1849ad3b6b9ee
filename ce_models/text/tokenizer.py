"""A rule-based tokenizer that processes a batch of texts with array operations only."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ce_models.arrays import Groups, find_in_sorted, group_values
from ce_models.documents import FloatArray, IntArray, Mask, Spans
from ce_models.text import characters
from ce_models.text.characters import DIGIT, HYPHEN, LINE_FEED, LOWER, OTHER, SPACE, UPPER, WHITESPACE, CodePoints
from ce_models.text.hash_index import HashIndex
from ce_models.text.hashing import Hashes, SliceHasher

# The values of `Tokens.shapes`.
BOUNDARY, PUNCTUATION, LOWER_CASE, TITLE_CASE, UPPER_CASE, MIXED_CASE, NUMBER, CODE, UPPER_CODE = range(9)
SHAPE_COUNT = 9
# The values of `Tokens.gaps`: the separator between a token and the previous one.
SPACED, ADJACENT, HYPHENATED = range(3)

_SEPARATOR = "\n\n"
_PERIOD, _COMMA, _APOSTROPHE = map(ord, ".,'")


@dataclass(frozen=True)
class Tokens:
    """Words, numbers and single punctuation marks. The hyphen of a compound is a `HYPHENATED` gap, not a token.

    A `BOUNDARY` token precedes and follows every paragraph and text.
    """

    starts: IntArray
    """Offsets into the concatenated texts. `text_starts` holds the offset of each text."""
    ends: IntArray
    text_starts: IntArray
    shapes: NDArray[np.uint8]
    gaps: NDArray[np.uint8]
    lengths: IntArray
    """In normalized characters."""
    initials: CodePoints
    """The first normalized code point of each token."""
    words: Hashes
    """The hash of each token in lower case, without accents."""
    _normalized_starts: IntArray
    _letter_hasher: SliceHasher
    _word_masks: dict[HashIndex, Mask] = field(default_factory=dict, init=False)

    def __len__(self) -> int:
        return len(self.starts)

    def hash_prefixes(self, indices: IntArray, length: int | IntArray) -> Hashes:
        """Hash the first `length` letters of the tokens at `indices`."""
        starts = self._normalized_starts[indices]
        return self._letter_hasher(starts, starts + np.minimum(self.lengths[indices], length))

    def hash_suffixes(self, indices: IntArray, length: int | IntArray) -> Hashes:
        """Hash the last `length` letters of the tokens at `indices`. The arguments are broadcast together."""
        lengths = self.lengths[indices]
        ends = self._normalized_starts[indices] + lengths
        return self._letter_hasher(ends - np.minimum(lengths, length), ends)

    @cached_property
    def word_groups(self) -> Groups:
        """The groups of equal `words`. There are about a fifth as many as tokens."""
        return group_values(self.words)

    @cached_property
    def _distinct_words(self) -> Hashes:
        return self.words[self.word_groups.rows]

    @cached_property
    def _word_hasher(self) -> SliceHasher:
        return SliceHasher(self.words)

    def hash_phrases(self, first: IntArray, last: IntArray) -> Hashes:
        """Hash the word sequences from `first` to `last`, inclusive."""
        return self._word_hasher(first, last + 1)

    @cached_property
    def pairs(self) -> Hashes:
        """The phrase hash of each token together with its successor."""
        first = np.arange(len(self))
        return self.hash_phrases(first, np.minimum(first + 1, len(self) - 1))

    def find_words(self, word_hashes: HashIndex) -> Mask:
        """Test whether each token is in `word_hashes`. Several rules ask the same question, so results are cached."""
        if word_hashes not in self._word_masks:
            indices, is_present = find_in_sorted(word_hashes.keys, self._distinct_words)
            is_listed = np.zeros(len(self._distinct_words), dtype=np.bool_)
            is_listed[indices[is_present]] = True
            mask = is_listed.take(self.word_groups.ids)
            mask.flags.writeable = False
            self._word_masks[word_hashes] = mask
        return self._word_masks[word_hashes]

    def to_spans(self, first: IntArray, last: IntArray, score: FloatArray) -> Spans:
        """Convert the token ranges from `first` to `last`, inclusive, to character spans."""
        start = self.starts[first]
        document = np.searchsorted(self.text_starts, start, "right") - 1
        offset = self.text_starts[document]
        return Spans(document, start - offset, self.ends[last] - offset, score)

    def find_covering_tokens(self, spans: Spans) -> tuple[IntArray, IntArray]:
        """Return the first and the last token that each of `spans` overlaps. For a blank span, last < first."""
        offset = self.text_starts[spans.document]
        first = np.searchsorted(self.ends, spans.start + offset, "right")
        return first, np.searchsorted(self.starts, spans.end + offset) - 1


def tokenize(texts: Sequence[str]) -> Tokens:
    code_points, offset_map = characters.normalize_to_code_points(_SEPARATOR.join(["", *texts, ""]) + _SEPARATOR)
    text_lengths = np.fromiter(map(len, texts), dtype=np.int64, count=len(texts))
    text_starts = np.cumsum(text_lengths + len(_SEPARATOR)) - text_lengths

    classes = characters.classify_characters(code_points).astype(np.uint8)
    letters = characters.to_base_letters(code_points)
    in_word = (classes != OTHER) & (classes != WHITESPACE)
    hyphens = np.flatnonzero(code_points == HYPHEN)
    joining_hyphens = hyphens[in_word[hyphens - 1] & in_word[hyphens + 1]]
    continues = _find_continuations(letters, classes, in_word)

    in_token = code_points != SPACE
    in_token[joining_hyphens] = False
    starts = np.flatnonzero(in_token & ~continues[:-1])
    ends = np.flatnonzero(in_token & ~continues[1:]) + 1

    previous_code_points = code_points[starts - 1]
    gaps = np.where(in_token[starts - 1], ADJACENT, HYPHENATED).astype(np.uint8)
    follows_whitespace = (previous_code_points == SPACE) | (previous_code_points == LINE_FEED)
    gaps[follows_whitespace | (code_points[starts] == LINE_FEED)] = SPACED
    hasher = SliceHasher(letters)
    # A word includes the combining marks that follow it. Other tokens exclude the removed characters after them.
    original_ends = np.where(in_word[ends - 1], offset_map[ends], offset_map[ends - 1] + 1)
    return Tokens(
        starts=offset_map[starts],
        ends=original_ends,
        text_starts=text_starts,
        shapes=_compute_shapes(code_points, classes, starts),
        gaps=gaps,
        lengths=ends - starts,
        initials=code_points[starts],
        words=hasher(starts, ends),
        _normalized_starts=starts,
        _letter_hasher=hasher,
    )


def _find_continuations(letters: CodePoints, classes: NDArray[np.uint8], in_word: Mask) -> Mask:
    """Test whether each character continues the preceding token. The result has one extra element at the end."""
    continues = np.zeros(len(letters) + 1, dtype=np.bool_)
    continues[1:-1] = in_word[1:] & in_word[:-1]

    mark_indices = np.flatnonzero((letters == _PERIOD) | (letters == _COMMA) | (letters == _APOSTROPHE))
    neighbour_indices = np.clip(mark_indices + np.arange(-4, 3)[:, None], 0, len(letters) - 1)
    letter, character_class, is_word = (
        dict(zip(range(-4, 3), column[neighbour_indices], strict=True)) for column in (letters, classes, in_word)
    )
    is_letter = {offset: is_word[offset] & (character_class[offset] != DIGIT) for offset in (-3, -1, 1)}
    is_apostrophe, is_period = letter[0] == _APOSTROPHE, letter[0] == _PERIOD

    in_number = ~is_apostrophe & (character_class[-1] == DIGIT) & (character_class[1] == DIGIT)
    is_possessive = is_apostrophe & (letter[1] == ord("s")) & ~is_word[2]
    in_contraction = is_apostrophe & is_letter[-1] & is_letter[1] & ~is_possessive
    in_initials = is_period & is_letter[-1] & ~is_word[-2] & is_letter[1] & (letter[2] == _PERIOD)
    ends_initials = is_period & is_letter[-1] & (letter[-2] == _PERIOD) & is_letter[-3] & ~is_word[-4]

    is_inner_mark = in_number | in_contraction | in_initials
    continues[mark_indices[is_inner_mark | ends_initials]] = True
    continues[mark_indices[is_inner_mark | is_possessive] + 1] = True
    return continues


def _compute_shapes(code_points: CodePoints, classes: NDArray[np.uint8], starts: IntArray) -> NDArray[np.uint8]:
    bits = np.left_shift(np.uint8(1), classes)
    bits[starts] = 0
    shapes = _SHAPE_BY_CLASSES[classes[starts], np.bitwise_or.reduceat(bits, starts)]
    shapes[code_points[starts] == LINE_FEED] = BOUNDARY
    return shapes


def _classify_shape(first: int, other_classes: int) -> int:
    """Return the shape for the class `first` of the first character and the bit set `other_classes` of the rest."""
    has_lower, has_upper, has_digit = (
        first == character_class or other_classes >> character_class & 1 for character_class in (LOWER, UPPER, DIGIT)
    )
    if first == OTHER:
        return PUNCTUATION
    if has_digit:
        return UPPER_CODE if has_upper else CODE if has_lower else NUMBER
    if not other_classes >> UPPER & 1:
        return TITLE_CASE if has_upper else LOWER_CASE
    return MIXED_CASE if has_lower else UPPER_CASE


_SHAPE_BY_CLASSES = np.array(
    [
        [_classify_shape(first, other_classes) for other_classes in range(2 << WHITESPACE)]
        for first in range(WHITESPACE + 1)
    ],
    np.uint8,
)
