import math
from collections import Counter
from itertools import batched, product

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from ce_models.extractors.pointer_generator.beam_search import run_beam_search
from ce_models.extractors.pointer_generator.config import NetworkConfig, OptimizerConfig, Options
from ce_models.extractors.pointer_generator.extractor import PointerExtractor, apply_rules, find_matches, load_extractor
from ce_models.extractors.pointer_generator.network import Sources
from ce_models.extractors.pointer_generator.objective import PointerObjective, create_stages
from ce_models.extractors.pointer_generator.preparation import create_config
from ce_models.extractors.pointer_generator.sequence_encoder import (
    END,
    SEPARATOR,
    SPECIAL_TOKENS,
    START,
    SequenceEncoder,
)
from ce_models.extractors.pointer_generator.windows import split_into_windows
from ce_models.spans.overlap import select_leftmost_longest
from ce_models.text.sentences import Example
from ce_models.training.dataset import TRAINING, read_examples
from ce_models.training.preparation import PreparationRequest
from ce_models.training.sentence_examples import write_sentences

CPU = torch.device("cpu")
VOCABULARY = SPECIAL_TOKENS.extend_with(Counter(["DT", "NN"]), Counter({"the": 9, "pump": 5, "valve": 2}), 10)
ENCODER = SequenceEncoder(
    VOCABULARY, NetworkConfig(hidden=12, embedding=6, generated=len(VOCABULARY) - 1, spelling_rows=32)
)
LONG = Example(["the", "weir", "pump", "valve", "weir", "*"], ["DT", "NN", "NN", "NN", "NN", "SYM"], [(1, 4), (4, 6)])
SHORT = Example(["Weir", "pump"], ["NNP", "NN"], [(0, 1)])


def create_random_network(seed=0):
    torch.manual_seed(seed)
    network = ENCODER.create_network().eval().requires_grad_(False)
    for parameter in network.parameters():
        parameter.normal_(std=0.7)
    return network


def decode_with_teacher_forcing(network, examples):
    _, input_ids, copy_positions = ENCODER.encode_targets(examples, CPU)
    return network.decode(*network.encode(ENCODER.encode_sources(examples, CPU)), input_ids, copy_positions[:, :-1])


def iter_reference_steps(network, example):
    """Yield P(w) and the coverage of each decoder step, computed as the paper's equations are written."""
    memory, state = network.encode(ENCODER.encode_sources([example], CPU))
    h, lstm_state = memory.states[0], (state.hidden.transpose(0, 1), state.cell.transpose(0, 1))
    inputs = [(VOCABULARY.tokens[START], None)]
    for start, end in example.spans:
        inputs += [(example.words[position], position) for position in range(start, end)]
        inputs.append((VOCABULARY.tokens[SEPARATOR], end - 1))
    attentions = []
    for word, position in inputs[:-1]:
        x = network.embeddings.weight[list(ENCODER.get_feature_ids(word))].sum(0)
        selective_read = torch.zeros_like(h[0]) if position is None else h[2 * position]
        s, lstm_state = network.decoder(torch.cat([x, selective_read])[None, None], lstm_state)
        s = s[0, 0]
        c = sum(attentions, torch.zeros(len(h)))  # Equation 2.
        e = torch.stack([network.attention(s) @ (h[i] + network.coverage * c[i]) for i in range(len(h))])
        e = e / len(s) ** 0.5
        attentions.append(e.exp() / e.exp().sum())  # Equation 4.
        context = sum(a * h_i for a, h_i in zip(attentions[-1], h, strict=True))  # Equation 5.
        output = network.output(torch.cat([s, context]))
        p_vocab = network.vocabulary(output).softmax(0)  # Equation 6.
        p_gen = network.generation(torch.cat([context, s, x])).sigmoid()[0]  # Equation 7.
        p_copy = torch.stack([network.copy_attention(output) @ h_i / len(s) ** 0.5 for h_i in h[::2]]).softmax(0)
        p = Counter(dict(zip(VOCABULARY.tokens, (p_gen * p_vocab).tolist(), strict=False)))
        for source_word, a in zip(example.words, p_copy, strict=True):  # Equation 1.
            p[source_word] += float((1 - p_gen) * a)
        yield p, sum(attentions)


@pytest.mark.parametrize("row", [0, 1])
def test_padded_batch_matches_reference_equations(row):
    network, example = create_random_network(), [LONG, SHORT][row]
    output = decode_with_teacher_forcing(network, [LONG, SHORT])
    for step, (expected, _) in enumerate(iter_reference_steps(network, example)):
        actual = {
            ENCODER.decode_word(token_id, example.words): probability
            for token_id, probability in enumerate(output.probabilities[row, step].tolist())
            if probability > 0
        }
        assert actual == pytest.approx(dict(expected), abs=1e-4)
        assert sum(actual.values()) == pytest.approx(1, abs=1e-5)


def test_coverage_accumulates_attention_and_affects_later_steps():
    network = create_random_network()
    *_, (_, expected) = iter_reference_steps(network, LONG)
    assert torch.allclose(decode_with_teacher_forcing(network, [LONG]).state.coverage[0], expected, atol=1e-4)
    network.coverage.zero_()
    assert not torch.allclose(decode_with_teacher_forcing(network, [LONG]).state.coverage[0], expected, atol=1e-3)


@pytest.mark.parametrize("seed", range(4))
def test_wide_beam_matches_exhaustive_search(seed):
    network = create_random_network(seed)
    network.vocabulary.bias[END] -= 3
    sources = ENCODER.encode_sources([Example(["weir"], ["NN"])], CPU)
    first_step = network.decode(*network.encode(sources), torch.tensor([[START]]), torch.tensor([[-1]]))
    best_id = int(first_step.probabilities[0, 0].argmax())
    for beam_size in (1, 20):
        (hypothesis,) = run_beam_search(network, sources, beam_size)
        assert hypothesis.token_ids == ([END] if best_id == END else [best_id, END])

    sources = ENCODER.encode_sources([Example(["weir", "sluice"], ["NN", "NN"])], CPU)
    token_count, scores = ENCODER.generator_size + 2, {}
    sequences = torch.tensor([[START, *token_ids] for token_ids in product(range(token_count), repeat=3)])
    copy_positions = torch.full_like(sequences, -1)
    for step in range(1, 4):
        positions = sequences[:, step] - ENCODER.generator_size
        copy_positions[:, step] = torch.where(positions >= 0, positions, copy_positions[:, step - 1])
    memory, state = network.encode(Sources(*(field.expand(len(sequences), *field.shape[1:]) for field in sources)))
    probabilities = network.decode(memory, state, sequences, copy_positions).probabilities[:, :3]
    log_probabilities = probabilities.gather(2, sequences[:, 1:, None])[..., 0].log()
    for sequence, step_scores in zip(sequences[:, 1:].tolist(), log_probabilities.tolist(), strict=True):
        length = [*sequence, END].index(END) + 1
        scores[tuple([*sequence, END][:length])] = sum(step_scores[:length])
    (hypothesis,) = run_beam_search(network, sources, token_count**2)
    assert tuple(hypothesis.token_ids) == max(scores, key=scores.get)
    assert math.isclose(sum(hypothesis.log_probabilities), max(scores.values()), abs_tol=1e-3)


@pytest.mark.parametrize("beam_size", [1, 3])
def test_beam_search_is_independent_of_batch(beam_size):
    network = create_random_network(3)
    network.vocabulary.bias[END] -= 4
    network.generation.bias -= 2

    def decode_examples(examples):
        hypotheses = run_beam_search(network, ENCODER.encode_sources(examples, CPU), beam_size)
        return [hypothesis.token_ids for hypothesis in hypotheses]

    examples = [LONG, SHORT, Example(["valve"] * 7, ["NN"] * 7)]
    expected = [decode_examples([example])[0] for example in examples]
    assert decode_examples(examples) == expected
    assert max(map(len, expected)) > 2
    assert PointerExtractor(network, ENCODER, Options(beam=beam_size)).find_sentence_spans([]) == []


def test_window_text_matches_example_in_paper():
    words = ["The", "President", "is", "elected", "by", "a", "direct", "vote"]
    sentence = Example(words, ["DT", "NN", "VBZ", "VBD", "IN", "DT", "JJ", "NN"])
    (window,) = split_into_windows(sentence, [(6, 8), (1, 2), (7, 8)])
    assert " ".join(window.source) == "The DT President NN is VBZ elected VBD by IN a DT direct JJ vote NN"
    assert " ".join(window.target) == "President * direct vote"


@given(st.integers(1, 70), st.lists(st.tuples(st.integers(0, 69), st.integers(1, 9)), max_size=20))
def test_windows_extend_minimally_to_contain_concepts(word_count, starts_and_lengths):
    sentence = Example(list(range(word_count)), [""] * word_count)
    concepts = select_leftmost_longest(
        (start, start + length) for start, length in starts_and_lengths if start + length <= word_count
    )
    base_bounds = [(window.words[0], window.words[-1] + 1) for window in split_into_windows(sentence)]
    expected_bounds = [(0, 20), (15, 40), (35, 60), (55, 80)][: math.ceil(word_count / 20)]
    assert base_bounds == [(start, min(end, word_count)) for start, end in expected_bounds]
    for (base_start, base_end), window in zip(base_bounds, split_into_windows(sentence, concepts), strict=True):
        overlapping = [(start, end) for start, end in concepts if start < base_end and end > base_start]
        assert [(window.words[start], window.words[end - 1] + 1) for start, end in window.concepts] == overlapping
        boundaries = sum(overlapping, (base_start, base_end))
        assert (window.words[0], window.words[-1] + 1) == (min(boundaries), max(boundaries))


def test_find_matches_returns_only_phrases_in_sentence():
    concepts = {("hot", "air"): 0.5, ("hot", "air", "balloon"): 0.9, ("air", "ship"): 0.8, ("zeppelin",): 1.0}
    spans = find_matches(["a", "hot", "air", "balloon", "needs", "hot", "air"], concepts)
    assert spans == {(1, 3): 0.5, (1, 4): 0.9, (5, 7): 0.5}
    assert select_leftmost_longest(spans) == [(1, 4), (5, 7)]


def test_rules_truncate_at_last_noun_and_add_single_words():
    spans = apply_rules(["JJ", "NN", "VBD", "JJ", "CD", "NNS"], {(0, 3): 0.9, (3, 4): 0.8})
    assert select_leftmost_longest(spans) == [(0, 2), (4, 5), (5, 6)]


@pytest.fixture
def find_with_options(tmp_path):
    """Load a saved model with the given options, and apply it to "old pump runs 2".

    Its decoder is replaced by a bigram table in which the best first token does not start the best sequence: greedy
    decoding gives "old" (0.6 × 0.55), and a wider beam gives "pump runs" (0.4).
    """
    sentence = Example(["old", "pump", "runs", "2"], ["JJ", "NN", "VBZ", "CD"])
    old, pump, runs = ENCODER.encode_sources([sentence], CPU).copy_ids[0, :3].tolist()
    bigrams = torch.zeros(2 * [ENCODER.generator_size + len(sentence.words)])
    bigrams[[START, START, old, old, pump, runs], [old, pump, END, pump, runs, END]] = torch.tensor(
        [0.6, 0.4, 0.55, 0.45, 1, 1]
    )
    objective = PointerObjective(create_random_network(), ENCODER, OptimizerConfig(), "exact", whole_compounds=False)
    settings = objective.finish_stage(tmp_path, {})

    def find_spans(**overrides):
        extractor = load_extractor(tmp_path, settings, overrides, "cpu")
        decode = extractor.network.decode

        def decode_bigrams(memory, state, input_ids, copy_positions):
            return decode(memory, state, input_ids, copy_positions)._replace(probabilities=bigrams[input_ids])

        extractor.network.decode = decode_bigrams
        (spans,) = extractor.find_sentence_spans([sentence])
        return {" ".join(sentence.words[start:end]): score for (start, end), score in spans.items()}

    return find_spans


@pytest.mark.parametrize(
    ("overrides", "expected"),
    [
        ({}, {"old": 0.33}),
        ({"beam": "3"}, {"pump runs": 0.4}),
        ({"rules": "on"}, {"pump": 0.5, "2": 0.5}),
        ({"beam": "3", "rules": "on"}, {"pump": 0.4, "2": 0.5}),
        ({"threshold": "0.35"}, {}),
    ],
)
def test_options_change_output(find_with_options, overrides, expected):
    assert find_with_options(**overrides) == pytest.approx(expected)


def test_paper_preset_trains_at_full_size(tmp_path):
    config = create_config(PreparationRequest(preset="paper", has_weak_labels=True))
    # More distinct words than the vocabulary holds. A word must occur twice to be included.
    fillers = [Example(words * 2, ["NN"] * 100) for words in batched(map(str, range(51_000)), 50)]
    (tmp_path / TRAINING).mkdir()
    write_sentences(tmp_path / TRAINING / "0.arrow", [(len(item.words), item) for item in [LONG, SHORT, *fillers]])
    torch.manual_seed(0)
    (objective,) = create_stages(tmp_path, config.settings | {"whole_compounds": False}, CPU)
    network, (optimizer,) = objective.network, objective.create_optimizers()
    assert network.vocabulary.weight.shape == (50_000, 512)
    assert network.embeddings.weight.shape[1] == 256
    assert isinstance(optimizer, torch.optim.SGD)

    examples = next(iter(read_examples(tmp_path / TRAINING)))
    batch = objective.prepare_batch(examples.take(np.flatnonzero(examples["length"].to_numpy() < 100)), None)
    initial_weights = {name: weight.detach().clone() for name, weight in network.named_parameters()}
    network.eval()  # Without dropout, the two losses are comparable.
    initial_loss = objective.compute_loss(batch)
    initial_loss.backward()
    torch.nn.utils.clip_grad_norm_(network.parameters(), config.schedule.max_gradient_norm)
    assert all(weight.grad.any() for weight in network.parameters())
    optimizer.step()
    assert [name for name, weight in network.named_parameters() if weight.equal(initial_weights[name])] == []
    assert objective.compute_loss(batch) < initial_loss
