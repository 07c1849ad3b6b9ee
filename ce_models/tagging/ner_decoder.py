"""A vectorized decoder for spaCy's transition-based entity recognizer.

spaCy's loop over the transitions costs more than both of its networks. Outside an entity, the best transition depends
only on the current token, so one matrix product decides all of them. Every entity that could begin is then extended
in parallel with the others. The tests compare the result with spaCy's.
"""

from typing import TYPE_CHECKING

import numpy as np

from ce_models.documents import FloatArray, IntArray, Mask

if TYPE_CHECKING:
    from spacy.pipeline import EntityRecognizer


class EntityDecoder:
    def __init__(self, recognizer: "EntityRecognizer") -> None:
        tok2vec, self._lower, self._upper = map(recognizer.model.get_ref, ("tok2vec", "lower", "upper"))
        self._projection = tok2vec.layers[-1]
        names = [recognizer.moves.get_class_name(move) for move in range(recognizer.moves.n_moves)]
        self._labels = [name[2:] for name in names]
        self._is_begin = np.array([name.startswith("B-") for name in names])
        self._is_unit = np.array([name.startswith("U-") and name != "U-" for name in names])
        self._is_valid_outside = self._is_begin | self._is_unit | (np.array(names) == "O")
        self._inside_moves, self._last_moves = (
            np.array([names.index(prefix + name[2:]) if name.startswith("B-") else 0 for name in names])
            for prefix in ("I-", "L-")
        )

    def __call__(self, vectors: FloatArray, is_sentence_end: Mask) -> list[tuple[int, int, str]]:
        """Return the start, exclusive end and label of each entity. `vectors` has the encoding of each token."""
        # A state is the sum of three precomputed terms: for the current token, and for the first and the most recent
        # token of the open entity. Row 0 holds the terms for a missing token.
        terms = self._lower.predict(self._projection.predict(vectors))
        padding, as_current, as_first, as_previous = terms[0], terms[1:, 0], terms[1:, 1], terms[1:, 2]

        scores = self._score_moves(as_current + (padding[1] + padding[2]))
        scores[~self._is_valid_outside | (self._is_begin & is_sentence_end[:, None])] = -np.inf
        moves = scores.argmax(axis=1)
        firsts = np.flatnonzero((self._is_begin | self._is_unit)[moves])
        moves, lasts = moves[firsts], firsts.copy()

        open_entities = np.flatnonzero(self._is_begin[moves])
        while len(open_entities):
            lasts[open_entities] += 1
            token, move, row = lasts[open_entities], moves[open_entities], np.arange(len(open_entities))
            scores = self._score_moves(as_current[token] + as_first[firsts[open_entities]] + as_previous[token - 1])
            is_inside = scores[row, self._inside_moves[move]] >= scores[row, self._last_moves[move]]
            open_entities = open_entities[is_inside & ~is_sentence_end[token]]
        return self._select_leftmost(firsts, lasts + 1, moves)

    def _score_moves(self, states: FloatArray) -> FloatArray:
        activations = states + self._lower.get_param("b")
        return self._upper.predict(self._lower.ops.maxout(activations)[0])

    def _select_leftmost(self, starts: IntArray, ends: IntArray, moves: IntArray) -> list[tuple[int, int, str]]:
        entities, previous_end = [], 0
        for start, end, move in zip(starts.tolist(), ends.tolist(), moves.tolist(), strict=True):
            if start >= previous_end:
                entities.append((start, end, self._labels[move]))
                previous_end = end
        return entities
