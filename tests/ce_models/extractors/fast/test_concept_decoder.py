import numpy as np
import pytest

from ce_models.extractors.fast.candidates import find_candidates
from ce_models.extractors.fast.concept_decoder import ConceptDecoder
from ce_models.extractors.fast.heads import Head, Predictions
from ce_models.text.tokenizer import tokenize


def decode_surfaces(texts, scores, *, names=(), nested=False):
    """Decode `texts`, where `scores` has the probability of each occurrence of a surface."""
    tokens = tokenize(texts)
    candidates = find_candidates(tokens)
    surfaces = tokens.to_spans(*candidates, np.ones(len(candidates.first))).get_surfaces(texts)
    remaining = {surface: iter(values) for surface, values in scores.items()}
    values = np.array([next(remaining[surface]) if surface in scores else 0 for surface in surfaces], np.float32)
    probabilities = np.repeat(values[:, None], len(Head), axis=1)
    probabilities[:, Head.NOMINAL] = values > 0
    type_logits = np.array([[0, 9] if surface in names else [9, 0] for surface in surfaces], np.float32)
    buckets = np.zeros(len(surfaces), np.uint8)
    predictions = Predictions(tokens, candidates, buckets, probabilities, ["term", "organization"], type_logits)
    return [surfaces[index] for index in ConceptDecoder().select_mentions(predictions, nested=nested)[0]]


def test_two_likely_terms_outweigh_the_best_span_that_overlaps_both():
    scores = {"gear pump": [0.6], "pump relief": [0.7], "relief valve": [0.6]}
    assert decode_surfaces(["gear pump relief valve"], scores) == ["gear pump", "relief valve"]
    assert decode_surfaces(["gear pump relief valve"], scores, nested=True) == list(scores)


def test_occurrences_support_each_other_within_their_text_only():
    scores = {"valve": [0.95, 0.15]}
    assert decode_surfaces(["The valve is a valve."], scores) == ["valve", "valve"]
    assert decode_surfaces(["The valve", "is a valve."], scores) == ["valve"]


@pytest.mark.parametrize(
    ("text", "part", "is_name", "expected"),
    [
        ("data mining engine", "data mining", False, "data mining engine"),
        ("data mining techniques", "data mining", False, "data mining"),
        ("Norvex shares", "Norvex", True, "Norvex"),
        ("Norvex 41.25", "Norvex", True, "Norvex"),
    ],
)
def test_equally_likely_phrase_wins_unless_it_adds_a_generic_noun_or_hides_a_name(text, part, is_name, expected):
    assert decode_surfaces([text], {text: [0.5], part: [0.5]}, names=[part] * is_name) == [expected]


def test_company_name_keeps_its_suffix():
    scores = {"Norvex Oil": [0.7], "Norvex Oil Corp": [0.3]}
    assert decode_surfaces(["Norvex Oil Corp said"], scores, names=scores) == ["Norvex Oil Corp"]
    scores = {"Norvex": [0.7], "Co Inc": [0.9], "Norvex and Co Inc": [0.3]}
    assert decode_surfaces(["Norvex and Co Inc said"], scores, names=scores) == ["Norvex and Co Inc"]
    assert decode_surfaces(["Norvex, Co Inc"], {"Co Inc": [0.9]}, names=scores) == []
