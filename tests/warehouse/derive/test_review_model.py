import numpy as np
import pytest

from ce_models.linking.phrase_vectors import embed_phrases
from warehouse.derive.review_model import learn_adjustments


def compute_adjustments(accepted, rejected, unreviewed):
    phrases = [*accepted, *rejected, *unreviewed]
    labels = np.repeat([1.0, 0.0], [len(accepted), len(rejected)])
    zeros = np.zeros(len(phrases))
    return learn_adjustments(phrases, zeros[:, None], embed_phrases(phrases), zeros, labels)[len(labels) :]


def test_decisions_generalize_by_topic_without_shared_spelling():
    medical, legal = ["artery", "kidney", "blood", "tumor", "infection"], ["court", "judge", "lawsuit", "statute"]
    unreviewed = ["liver", "diagnosis", "plaintiff", "verdict"]
    assert set(np.argsort(compute_adjustments(medical, legal, unreviewed))[2:]) == {0, 1}
    assert set(np.argsort(compute_adjustments(legal, medical, unreviewed))[2:]) == {2, 3}


def test_unknown_words_generalize_by_spelling():
    assert not embed_phrases(["zqxvase", "", "β"]).any()
    similar_to_accepted, similar_to_rejected = compute_adjustments(["zqxvase"], ["wkjyoid"], ["zqxvases", "wkjyoids"])
    assert similar_to_accepted > 0 > similar_to_rejected


def test_phrase_vectors_have_unit_length():
    vectors = embed_phrases(["heat pump", "zqxv", "supreme court", "court"])
    assert np.linalg.norm(vectors, axis=1) == pytest.approx([1, 0, 1, 1], abs=1e-5)
