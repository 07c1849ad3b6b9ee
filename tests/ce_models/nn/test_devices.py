"""Every architecture under bfloat16 autocast, and on CUDA where there is a GPU. These tests need no spaCy."""

import pytest
import torch
from torch import nn

import ce_models
from ce_models.documents import Document
from ce_models.extractors.fast.network import SpanScorer
from ce_models.extractors.pointer_generator.network import PointerGenerator
from ce_models.extractors.span_ranker.network import SpanRanker
from ce_models.loading.metadata import ModelMetadata
from ce_models.nn import devices
from ce_models.nn.layers import run_lstm
from ce_models.registry import get_architecture
from ce_models.training import trainer
from tests.ce_models.training_data import TERMS, VARIANTS, create_document, prepare_labelled_directory

requires_cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="requires a CUDA device")

FORWARD_METHODS = {
    "fast": (SpanScorer, "forward", lambda features: len(features.forms)),
    "pointer-generator": (PointerGenerator, "encode", lambda sources: int(sources.lengths.sum())),
    "span-ranker": (SpanRanker, "classify_spans", lambda sentences: sum(len(sentence.words) for sentence in sentences)),
}
DOCUMENTS = [create_document(term).document for term in TERMS]


def train_model(variant, directory, device):
    prepare_labelled_directory(variant, directory)
    # The trainer selects bfloat16 only where it is faster, which CI's hardware does not guarantee.
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(trainer._Trainer, "_select_precision", lambda self, _: devices.use_bfloat16(self.device))
        trainer.train_model(directory, directory / "model", device=torch.device(device), max_seconds=1e6, report=print)
    return directory / "model"


def load_with_pytorch(model, device):
    """Load `model` as for a GPU, which runs a `fast` model through PyTorch, and put it on `device`."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(devices, "list_devices", lambda _: [torch.device(device)])
        return ce_models.load(model, device="cuda")


def find_surfaces(model, documents=DOCUMENTS):
    return model.find_spans(documents).get_surfaces([document.text for document in documents])


@pytest.fixture(scope="module", params=["cpu", pytest.param("cuda", marks=requires_cuda)])
def device(request):
    return request.param


@pytest.fixture(scope="module", params=VARIANTS)
def trained_model(request, device, tmp_path_factory):
    return VARIANTS[request.param][0], train_model(request.param, tmp_path_factory.mktemp(request.param), device)


def test_training_under_autocast_learns_the_labels(trained_model, device):
    assert find_surfaces(ce_models.load(trained_model[1], device=device)) == TERMS


def test_inference_under_autocast_finds_the_labels(trained_model, device):
    model = load_with_pytorch(trained_model[1], device)
    with devices.use_bfloat16(torch.device(device)):
        assert find_surfaces(model) == TERMS


def test_registry_predicts_required_level(trained_model, device):
    name, directory = trained_model
    architecture, settings = get_architecture(name), ModelMetadata.load(directory).settings
    extractor = architecture.load_extractor(directory, settings, {}, device)
    assert architecture.get_required_level(settings) == extractor.required_level


def test_out_of_memory_halves_the_batch(trained_model, device, monkeypatch):
    architecture, directory = trained_model
    network_class, method_name, count_tokens = FORWARD_METHODS[architecture]
    method, failures = getattr(network_class, method_name), []
    # The smallest batch of `fast` is its CPU batch.
    max_tokens, repeats = (8000, 400) if architecture == "fast" else (200, 20)

    def fail_on_large_batch(network, batch):
        if count_tokens(batch) > max_tokens:
            failures.append(count_tokens(batch))
            raise torch.OutOfMemoryError
        return method(network, batch)

    monkeypatch.setattr(network_class, method_name, fail_on_large_batch)
    model = load_with_pytorch(directory, device)
    assert find_surfaces(model, DOCUMENTS * repeats) == TERMS * repeats
    assert failures
    max_tokens = 0
    with pytest.raises(ce_models.ModelError, match="too little free memory for the smallest batch"):
        model.find_spans(DOCUMENTS)


def test_out_of_memory_at_load_is_not_reported_as_corruption(monkeypatch):
    def raise_out_of_memory(*_):
        raise torch.OutOfMemoryError

    monkeypatch.setattr(SpanScorer, "to", raise_out_of_memory)
    with pytest.raises(ce_models.ModelError, match=r"^The GPU has too little free memory for the model's weights"):
        load_with_pytorch("default", "cpu")


def test_pytorch_finds_the_mentions_of_the_cpu_backend(device):
    documents = [Document("Marie Curie moved from Warsaw to Paris. Her heat exchanger fed two steam turbines.")]
    expected = ce_models.load().find_spans(documents, nested=True)
    actual = load_with_pytorch("default", device).find_spans(documents, nested=True)
    assert actual.group_types_by_document(1) == expected.group_types_by_document(1)
    assert len(expected) >= 5 and actual.score == pytest.approx(expected.score, abs=0.002)


@pytest.mark.parametrize(
    ("capability", "targets", "expected"),
    [
        ((7, 0), ["sm_75", "sm_80", "compute_120"], False),
        ((8, 9), ["sm_75", "sm_80"], True),
        ((9, 0), ["sm_75", "sm_80", "sm_100"], False),
        ((9, 0), ["sm_90a"], True),
        ((13, 0), ["sm_120", "compute_120"], True),
    ],
)
def test_gpu_requires_compatible_kernels(capability, targets, expected):
    assert devices.has_kernels(capability, targets) is expected


def test_lstm_runs_in_float32_under_autocast(device, monkeypatch):
    monkeypatch.setattr(torch.cpu, "get_capabilities", dict)
    lstm, inputs = nn.LSTM(4, 4).to(device), torch.randn(3, 2, 4, device=device, dtype=torch.bfloat16)
    with devices.use_bfloat16(inputs.device):
        assert run_lstm(lstm, inputs)[0].dtype == torch.float32
