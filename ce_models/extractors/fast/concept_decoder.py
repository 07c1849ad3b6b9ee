"""The decoder of a wiki model with types. Its field names are stored in `model.json`, and are the model's options."""

from dataclasses import dataclass

import numpy as np

from ce_models.arrays import find_in_sorted, group_values, shift_left
from ce_models.documents import FloatArray, IntArray, Mask
from ce_models.extractors.fast.concept_filter import is_concept, is_qualifier
from ce_models.extractors.fast.heads import Head, Predictions, score_nested_terms
from ce_models.extractors.fast.link_statistics import is_common_anchor
from ce_models.extractors.fast.type_decoding import compute_softmax
from ce_models.languages.english.generic_words import GENERIC_NOUNS
from ce_models.languages.english.name_words import CERTAIN_LEGAL_SUFFIXES
from ce_models.languages.english.stop_words import WordSet
from ce_models.spans.segmentation import select_best_segmentation
from ce_models.text.tokenizer import HYPHENATED, LOWER_CASE, NUMBER

_MIN_CANDIDATE_SCORE = 0.01
"""Three quarters of the candidates score less, and are skipped."""
_COMPANY_SUFFIXES = WordSet(" ".join(CERTAIN_LEGAL_SUFFIXES))
_CONJUNCTIONS = WordSet("and &")
_TRUNCATED_NAME_FACTOR = 0.1
"""For a span that stops before a company's suffix, as links often do, or that starts with one."""


@dataclass(frozen=True, kw_only=True)
class ConceptDecoder:
    """The defaults were chosen on the development sets of `benchmarks.accuracy`."""

    phrase_share: float = 0.0
    """The weight of `Head.PHRASE` against `Head.LINK`. More gives longer terms, and merges names with neighbours."""
    document_share: float = 0.3
    """The weight of a phrase's mean link probability in the text, against that of one occurrence."""
    flat_threshold: float = 0.22
    nominal_threshold: float = 0.1
    noun_threshold: float = 0.3
    """The minimum `Head.NOMINAL` probability of a single lower-case word, against verbs and adjectives."""
    nested_threshold: float = 0.05
    length_bonus: float = 1.2
    """A span's weight in a segmentation is its score times its token count to this power, and the factors below."""
    name_length_bonus: float = 0.3
    repetition_bonus: float = 0.2
    """The power of a phrase's occurrence count in the text. Words that recur together form a term."""
    name_bonus: float = 2.5
    """The factor for a name, so that "Texaco" is not lost in "Texaco shares"."""
    generic_head_factor: float = 0.4
    """The factor for a phrase that ends with a generic noun, so that "data mining techniques" gives "data mining"."""
    every_noun: bool = False
    """Whether to keep dates, quantities, generic nouns and qualifiers."""

    def select_mentions(self, predictions: Predictions, *, nested: bool) -> tuple[IntArray, FloatArray]:
        """Return the mentions' indices in `predictions.candidates`, and their scores."""
        probabilities = predictions.probabilities
        link = probabilities[:, Head.LINK] if self.every_noun else _strip_qualifiers(predictions)
        is_nested_term = score_nested_terms(probabilities) >= self.nested_threshold if nested else False
        upper_scores = np.maximum(link, probabilities[:, Head.PHRASE]) * probabilities[:, Head.NOMINAL]
        indices = np.flatnonzero((upper_scores >= _MIN_CANDIDATE_SCORE) | is_nested_term)
        scores, occurrence_counts = self._score_candidates(predictions.take(indices), link[indices])
        is_likely = (scores >= self.flat_threshold) & (probabilities[indices, Head.NOMINAL] >= self.nominal_threshold)
        is_selected = np.broadcast_to(is_nested_term, len(link))[indices]

        rows = np.flatnonzero(is_likely | is_selected)
        rows = rows[self._is_allowed(predictions.take(indices[rows]))]
        flat_rows = rows[is_likely[rows]]
        flat = predictions.take(indices[flat_rows])
        weights = scores[flat_rows] * self._compute_factors(flat, occurrence_counts[flat_rows])
        is_selected[flat_rows] |= select_best_segmentation(*flat.candidates, weights)
        rows = rows[is_selected[rows]]
        return indices[rows], scores[rows]

    def _score_candidates(self, predictions: Predictions, link: FloatArray) -> tuple[FloatArray, IntArray]:
        """Return each candidate's score, and how many candidates of its text have the same words."""
        keys = predictions.tokens.hash_phrases(*predictions.candidates) + predictions.text_indices
        groups = group_values(keys)
        counts = groups.count_elements().take(groups.ids)
        link = link + self.document_share * (groups.sum_values(link) / counts - link)
        phrase, nominal = (predictions.probabilities[:, head] for head in (Head.PHRASE, Head.NOMINAL))
        mixture = link + self.phrase_share * (phrase - link)
        return (mixture * np.sqrt(nominal)).astype(np.float32), counts

    def _is_allowed(self, predictions: Predictions) -> Mask:
        tokens, candidates = predictions.tokens, predictions.candidates
        type_indices, types = predictions.type_logits.argmax(axis=1), np.array(predictions.types)
        # In a table, a figure follows a name without any separator.
        takes_number = ((types != "person") & (types != "location"))[type_indices]
        takes_number &= (types != "organization")[type_indices] | (predictions.anchor_buckets > 0)
        is_allowed = (tokens.shapes[candidates.last] != NUMBER) | takes_number
        if self.every_noun:
            return is_allowed
        is_suffix = _COMPANY_SUFFIXES.contains(tokens)
        is_allowed &= ~(is_suffix[candidates.first] & is_suffix[candidates.last]) | (types == "term")[type_indices]
        is_name = (types != "term")[type_indices]
        is_word = (candidates.first == candidates.last) & (tokens.shapes[candidates.last] == LOWER_CASE)
        is_allowed &= ~is_word | (predictions.probabilities[:, Head.NOMINAL] >= self.noun_threshold)
        return is_allowed & is_concept(tokens, candidates, is_name, is_common_anchor(predictions.anchor_buckets))

    def _compute_factors(self, predictions: Predictions, occurrence_counts: IntArray) -> FloatArray:
        tokens, (first, last) = predictions.tokens, predictions.candidates
        is_phrase, name_probabilities = last > first, 1 - _get_term_probabilities(predictions)
        exponents = self.length_bonus + name_probabilities * (self.name_length_bonus - self.length_bonus)
        factors = (last - first + 1) ** exponents * self.name_bonus**name_probabilities
        factors[is_phrase] *= np.minimum(occurrence_counts[is_phrase], 4) ** self.repetition_bonus
        has_generic_head = is_phrase & (GENERIC_NOUNS.contains(tokens) & (tokens.shapes == LOWER_CASE))[last]
        factors[has_generic_head & ~is_common_anchor(predictions.anchor_buckets)] *= self.generic_head_factor
        is_suffix = _COMPANY_SUFFIXES.contains(tokens) & ~shift_left(tokens.gaps == HYPHENATED)
        continues_name = is_suffix | (_CONJUNCTIONS.contains(tokens) & shift_left(is_suffix))
        factors[continues_name[last + 1] | is_suffix[first]] *= _TRUNCATED_NAME_FACTOR
        return factors


def _get_term_probabilities(predictions: Predictions) -> FloatArray:
    return compute_softmax(predictions.type_logits)[:, list(predictions.types).index("term")]


def _strip_qualifiers(predictions: Predictions) -> FloatArray:
    """Return the link probabilities, where "fuel" has that of "cheap fuel", so that it is not excluded with it."""
    tokens, (first, last) = predictions.tokens, predictions.candidates
    link, qualifies = predictions.probabilities[:, Head.LINK], is_qualifier(tokens)
    rows = np.flatnonzero(qualifies[first] & (last > first) & (tokens.shapes[last] == LOWER_CASE))
    rows = rows[~is_common_anchor(predictions.anchor_buckets[rows])]
    other_tokens = np.flatnonzero(~qualifies)
    new_first = other_tokens[np.searchsorted(other_tokens, first[rows])]
    targets, exists = find_in_sorted(new_first * len(tokens) + last[rows], first * len(tokens) + last)
    adjusted = link.copy()
    np.maximum.at(adjusted, targets[exists], link[rows[exists]])
    return adjusted
