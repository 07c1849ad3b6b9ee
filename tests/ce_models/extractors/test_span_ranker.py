from collections import Counter

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from ce_models.documents import AnnotationLevel, Document
from ce_models.evaluation.thresholds import find_best_threshold
from ce_models.extractors.span_ranker.config import NetworkConfig, OptimizerConfig, Options
from ce_models.extractors.span_ranker.extractor import SpanExtractor, score_candidates
from ce_models.extractors.span_ranker.network import SpanRanker
from ce_models.extractors.span_ranker.objective import compute_ranker_loss
from ce_models.extractors.span_ranker.span_features import Scorer, SpanFeaturizer, SpanGrid
from ce_models.extractors.span_ranker.windows import MAX_WORDS, split_into_windows
from ce_models.extractors.span_ranker.word_vectors import WordVectors, convert_vectors
from ce_models.nn.layers import BiLstm
from ce_models.nn.token_vocabulary import TokenVocabulary
from ce_models.tagging.spacy_tagger import ensure_tagging
from ce_models.text.sentences import Example
from ce_models.training.sentence_examples import write_sentences

CONFIG = NetworkConfig(max_length=3, word_embedding=4, character_filters=5, hidden=6, scorer_hidden=7)
NO_THRESHOLDS = Options(classifier_threshold=0, threshold=0)


def randomize_weights(module):
    torch.manual_seed(0)
    for parameter in module.eval().requires_grad_(False).parameters():
        parameter.normal_(std=0.4)
    return module


@pytest.fixture
def network(tmp_path):
    network = randomize_weights(
        SpanRanker(tmp_path, TokenVocabulary().extend_with(Counter(), Counter(gene=2), 9), CONFIG, OptimizerConfig())
    )
    network.sources["words"].characters.weight[0] = 0  # Training never updates the padding row.
    return network


def compute_reference_logit(featurizer, scorer, h, i, j):
    """Return the logit of words `i` to `j` of one sentence, computed as the paper's equations are written."""
    p = (h @ featurizer.sentence_target).softmax(0)  # Equation 1.
    h_s = h * p[:, None] * len(h)  # Equation 2.
    h_m = h_s[i : j + 1]
    layer = torch.cat(featurizer.node.weight.chunk(CONFIG.max_length)[: len(h_m)], dim=1)
    node = (layer @ h_m.flatten() + featurizer.node_bias).tanh()  # Equation 3.
    head = (h_m @ featurizer.term_target).softmax(0) @ h_m  # Equations 4, 5.
    targeted = (h_s @ h_m.mean(0)).softmax(0) @ h_s  # Equations 7, 8, 9.
    s_m = torch.cat([node, head, h_s[i], h_s[j], targeted, scorer.lengths.weight[j - i]])  # Equations 6, 10.
    weights = [scorer.of_nodes[0].weight, *scorer.of_words[0].weight.chunk(4), scorer.of_length.weight]
    return scorer.logit((torch.cat(weights, dim=1) @ s_m + scorer.of_length.bias).relu()).item()


def test_vectorised_features_match_reference_equations():
    featurizer, scorer = randomize_weights(SpanFeaturizer(6, CONFIG.max_length)), randomize_weights(Scorer([6], CONFIG))
    states, lengths = torch.randn(3, 7, 6), [7, 4, 1]
    grid = SpanGrid.from_lengths(torch.tensor(lengths), 7, CONFIG.max_length)
    logits = scorer([featurizer(states, grid)], grid)
    for row, n in enumerate(lengths):
        spans = [(i, j) for i in range(n) for j in range(i, min(i + CONFIG.max_length, n))]
        expected = [compute_reference_logit(featurizer, scorer, states[row, :n], i, j) for i, j in spans]
        assert logits[row][grid.is_valid[row]].tolist() == pytest.approx(expected, abs=1e-4)


def test_bilstm_matches_packed_pytorch_lstm():
    bilstm, reference = (
        randomize_weights(BiLstm(3, 8, 2, 0.0)),
        torch.nn.LSTM(3, 4, 2, batch_first=True, bidirectional=True),
    )
    reference.load_state_dict(
        {
            name.replace("l0", f"l{layer}") + suffix: value
            for suffix, layers in (("", bilstm.forwards), ("_reverse", bilstm.backwards))
            for layer, lstm in enumerate(layers)
            for name, value in lstm.state_dict().items()
        }
    )
    inputs, lengths = torch.randn(2, 5, 3), torch.tensor([5, 2])
    packed = torch.nn.utils.rnn.pack_padded_sequence(inputs, lengths, batch_first=True)
    expected, _ = torch.nn.utils.rnn.pad_packed_sequence(reference(packed)[0], batch_first=True)
    is_word = torch.arange(5) < lengths[:, None]
    assert torch.allclose(bilstm(inputs, lengths)[is_word], expected[is_word], atol=1e-5)


def test_ranker_loss_sums_group_means():
    scores = torch.tensor([0.9, 0.5, 0.2, 0.7, 0.1])
    is_term, is_candidate = torch.tensor([True, True, False, False, True]), torch.arange(5) < 3
    assert compute_ranker_loss(scores.logit(), is_term, is_candidate).item() == pytest.approx(0.3 + 0.2)


@given(st.integers(1, 400), st.integers(1, 32))
def test_each_span_is_assigned_to_one_window_that_contains_it(word_count, max_length):
    starts = []
    for example, offset, span_starts in split_into_windows(Example(range(word_count), ()), max_length):
        assert len(example.words) <= MAX_WORDS
        assert example.words[0] == offset
        starts += example.words[span_starts.start : span_starts.stop]
        assert example.words[-1] >= min(starts[-1] + max_length, word_count) - 1
    assert starts == list(range(word_count))


def test_scores_are_independent_of_batch_and_cover_long_sentences(network):
    short, long = (
        Example(["IL-2", "gene"], ()),
        Example([f"wörd{index}" * (index % 7 + 1) for index in range(250)], ()),
    )
    batched, single = (
        score_candidates(network, [long, short], NO_THRESHOLDS),
        score_candidates(network, [short], NO_THRESHOLDS),
    )
    assert np.allclose(batched.score[batched.sentence == 1], single.score, atol=1e-5)
    assert (batched.sentence == 0).sum() == 250 * 3 - 3


def test_options_select_terms_by_ratio_or_threshold(network):
    documents = ensure_tagging([Document("Mouse gene expression rose. Cells died in vitro.")], AnnotationLevel.TOKENS)

    def find_spans(nested=True, **options):
        return SpanExtractor(network, Options(classifier_threshold=0, **options)).find_spans(documents, nested=nested)

    scores = np.sort(find_spans(threshold=0).score)
    assert np.sort(find_spans(term_ratio=0.3).score).tolist() == scores[-3:].tolist()
    assert np.sort(find_spans(threshold=float(scores[-5])).score).tolist() == scores[-5:].tolist()
    flat = find_spans(nested=False, threshold=0)
    assert (flat.start[1:] >= flat.end[:-1]).all()
    assert scores[-1] in flat.score


def test_best_threshold_counts_missed_terms_and_keeps_ties():
    scores, is_correct = np.array([0.9, 0.6, 0.6, 0.6, 0.6, 0.1], np.float32), np.array([1, 1, 0, 0, 0, 0], np.bool_)
    metrics = find_best_threshold(scores, is_correct, gold_count=2)
    assert (metrics["threshold"], metrics["f1"]) == pytest.approx((0.75, 2 / 3))
    assert find_best_threshold(scores, is_correct, gold_count=20)["recall"] == pytest.approx(0.1)


def test_converted_vectors_fall_back_to_lower_case_then_zero(tmp_path):
    (tmp_path / "training").mkdir()
    write_sentences(tmp_path / "training" / "0.arrow", [(1, Example(["gene"], ()))])
    (tmp_path / "vectors.txt").write_text("3 2\ngene 1 2\nDNA 3 4\nat home 5 6\n")
    convert_vectors(tmp_path / "vectors.txt", tmp_path / "training", tmp_path / "vectors")
    vectors = WordVectors.load(tmp_path / "vectors").get_vectors(["Gene", "DNA", "dna", "at home"])
    assert vectors.tolist() == [[1, 2], [3, 4], [0, 0], [5, 6]]
