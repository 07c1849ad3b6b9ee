import json
import pickle
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import ce_models
from ce_models.extractors.fast.cpu_layers import build_quantized_convolution
from ce_models.extractors.fast.gpu_network import load_gpu_network
from ce_models.extractors.fast.quantization import Encoding, QuantizedConvolution, quantize_layer
from ce_models.loading.extractor_loader import load_extractor
from ce_models.loading.metadata import BUNDLED_DIRECTORY
from ce_models.loading.model_spec import find_members
from ce_models.text.tokenizer import tokenize

TEXTS = [json.loads(line)["text"] for line in (Path(__file__).parents[4] / "examples" / "notes.jsonl").open()]


def predict_probabilities(extractor, texts):
    return extractor.predict_spans(tokenize(texts)).probabilities


def load_bundled_extractor(precision):
    return load_extractor(find_members(f"default:precision={precision}", None)[0], "cpu")


@pytest.mark.parametrize("precision", ["int8", "float32"])
def test_probabilities_are_bitwise_independent_of_the_batch(precision):
    extractor, texts = load_bundled_extractor(precision), ["pump", "", *TEXTS, "a fan", "\n\n".join(TEXTS * 40)]
    expected = np.concatenate([predict_probabilities(extractor, [text]) for text in texts])
    assert np.array_equal(predict_probabilities(extractor, texts), expected)


def test_model_survives_pickling():
    model = ce_models.load()
    assert pickle.loads(pickle.dumps(model)).extract(TEXTS) == model.extract(TEXTS)


def test_int8_approximates_float32():
    expected, actual = (predict_probabilities(load_bundled_extractor(name), TEXTS) for name in ("float32", "int8"))
    assert 0 < np.abs(actual - expected).mean() < 0.005


def test_gpu_network_reproduces_the_rounding_of_the_cpu():
    extractor = load_bundled_extractor("int8")
    network = load_gpu_network(extractor.network.config, BUNDLED_DIRECTORY, extractor.network.quantization, "cpu")
    expected, actual = (predict_probabilities(item, TEXTS) for item in (extractor, replace(extractor, network=network)))
    assert np.abs(actual - expected).mean() < 1e-4


def test_extreme_weights_and_inputs_do_not_saturate_the_products():
    encoding, sum_encoding = Encoding(np.float32(1 / 255), np.uint8(0)), Encoding(np.float32(1), np.uint8(0))
    layer = quantize_layer(np.ones((16, 16, 3), np.float32), np.zeros(16, np.float32), encoding)
    convolve = build_quantized_convolution(QuantizedConvolution(layer, sum_encoding, sum_encoding))
    assert convolve(np.full((1, 9, 16), 255, np.uint8))[0, 4].tolist() == [1 + 3 * 16] * 16


def test_load_rejects_weights_of_another_shape(tmp_path):
    directory = shutil.copytree(BUNDLED_DIRECTORY, tmp_path / "model")
    metadata = json.loads((directory / "model.json").read_text())
    metadata["settings"]["shape"]["depth"] -= 1
    (directory / "model.json").write_text(json.dumps(metadata))
    with pytest.raises(ce_models.ModelError, match="does not match the shape"):
        ce_models.load(directory)
