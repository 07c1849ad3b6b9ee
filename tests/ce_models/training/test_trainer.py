"""The training loop, with a scripted objective whose every step is predictable, and with real networks."""

import os
import shutil
import subprocess
import sys
from dataclasses import dataclass, field
from itertools import islice, pairwise
from types import SimpleNamespace

import numpy as np
import pyarrow as pa
import pytest
import torch
from torch import nn

import ce_models
from ce_models.errors import DeviceMemoryError, ModelError
from ce_models.loading.metadata import ModelMetadata
from ce_models.training import trainer
from ce_models.training.batches import BatchReader
from ce_models.training.checkpoint import Checkpoint, StageProgress
from ce_models.training.dataset import (
    CONFIG_FILE,
    INITIAL_MODEL,
    TRAINING,
    VALIDATION,
    TrainerConfig,
    TrainingConfig,
    read_examples,
    write_examples,
)
from ce_models.training.events import ErrorEvent, ProgressEvent, ResumeEvent, encode_event, parse_event
from tests.ce_models.training_data import TERMS, create_page, prepare_labelled_directory, prepare_wiki_directory

requires_cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="requires a CUDA device")


@dataclass
class ScriptedObjective:
    """One weight that starts at 0, with the constant gradient `-slope`, under SGD with a peak rate of 1."""

    validation_losses: list[float] = field(default_factory=list)
    """The results of successive validations, which are 0 after the list is exhausted."""
    slope: float = 1.0
    seconds_per_step: float = 0.0
    tokens_per_core_second: float = 1e9
    budget_fraction: float = 1.0
    bfloat16_speedup: float = 1.0
    weights: list[float] = field(default_factory=list)
    """The weight before each step."""
    network: nn.Module = field(default_factory=lambda: nn.ParameterList([torch.zeros((), dtype=torch.float64)]))

    def create_optimizers(self):
        return [torch.optim.SGD(self.network.parameters(), lr=1.0)]

    def prepare_batch(self, examples, rng):
        return None

    def compute_loss(self, batch):
        self.weights.append(self.network[0].item())
        return -self.slope * self.network[0]

    def compute_metrics(self, batches):
        return {"loss": self.validation_losses.pop(0) if self.validation_losses else 0.0}

    def finish_stage(self, model_directory, best_metrics):
        return {"weight": self.network[0].item()}

    def get_elapsed_seconds(self):
        return len(self.weights) * self.seconds_per_step

    def list_updates(self):
        return [after - before for before, after in pairwise(self.weights)]


@pytest.fixture
def train_scripted(tmp_path, monkeypatch):
    """Train a `ScriptedObjective` on batches of 100 tokens, with its simulated clock, and return the metadata."""

    def run_training(objective, max_seconds=600, **schedule):
        examples = pa.record_batch({"length": [100] * 4})
        for split in (TRAINING, VALIDATION):
            (tmp_path / split).mkdir()
            write_examples(tmp_path / split / "0.arrow", examples.schema, [examples])
        config = TrainingConfig(architecture="scripted", schedule=TrainerConfig(batch_size=1, **schedule))
        config.save(tmp_path / CONFIG_FILE)
        spec = SimpleNamespace(create_stages=lambda *_: [objective])
        monkeypatch.setattr(trainer, "get_training_spec", lambda _: spec)
        monkeypatch.setattr(trainer, "time", SimpleNamespace(monotonic=objective.get_elapsed_seconds))
        monkeypatch.setattr(torch, "get_num_threads", lambda: 1)
        return run_trainer(tmp_path, max_seconds=max_seconds)

    return run_training


@pytest.fixture(scope="module")
def shared_wiki_directory(tmp_path_factory):
    return prepare_wiki_directory(tmp_path_factory.mktemp("wiki"))


@pytest.fixture
def wiki_directory(shared_wiki_directory, tmp_path):
    return shutil.copytree(shared_wiki_directory, tmp_path / "wiki")


def run_trainer(directory, device="cpu", max_seconds=1e6, report=print):
    model_directory = directory / "model"
    trainer.train_model(directory, model_directory, device=torch.device(device), max_seconds=max_seconds, report=report)
    return ModelMetadata.load(model_directory)


def read_weights(directory):
    return (directory / "model" / "weights.safetensors").read_bytes()


def run_trainer_process(directory, *options):
    """Run `python -m ce_models.training` without the libraries that a bare GPU host lacks."""
    absent = ["spacy", "duckdb", "apache_beam", "prefect", "xxhash", "click", "orjson", "tqdm", "pydantic", "warehouse"]
    script = f"import sys, runpy; sys.modules.update(dict.fromkeys({absent}))\n"
    script += "runpy.run_module('ce_models.training', run_name='__main__')"
    command = [sys.executable, "-c", script, directory, directory / "model", "--max-minutes", "0.001", *options]
    # A supervised trainer exits at the end of stdin, so the write end stays open.
    read_descriptor, write_descriptor = os.pipe()
    with os.fdopen(read_descriptor) as stdin, os.fdopen(write_descriptor, "w"):
        return subprocess.run(command, stdin=stdin, capture_output=True, text=True)


def test_early_stopping_restores_best_weights(train_scripted):
    objective = ScriptedObjective(validation_losses=[3, 4, 1, 2, 2, 0])
    metadata = train_scripted(objective, steps=100, validations=10, patience=2, decay="halving")
    (stage,) = metadata.origin["training"]
    assert (stage["step"], stage["best_step"], stage["best_figures"]) == (50, 30, {"loss": 1})
    assert metadata.settings == {"weight": 30}


def test_initial_weights_are_kept_if_training_does_not_improve(train_scripted, tmp_path):
    (tmp_path / INITIAL_MODEL).mkdir()
    metadata = train_scripted(ScriptedObjective(validation_losses=[1, 3, 2]), steps=10, validations=2)
    assert metadata.settings == {"weight": 0}


def test_halving_decay_halves_rate_at_each_interval(train_scripted, monkeypatch):
    monkeypatch.setattr(trainer, "_HALVING_START_STEP", 3)
    monkeypatch.setattr(trainer, "_HALVING_INTERVAL_STEPS", 2)
    train_scripted(objective := ScriptedObjective(), steps=9, validations=1, decay="halving")
    assert objective.list_updates() == [1, 1, 1, 0.5, 0.5, 0.25, 0.25, 0.125]


def test_linear_decay_follows_warmup(train_scripted):
    train_scripted(objective := ScriptedObjective(), steps=100, validations=1)
    assert objective.list_updates() == pytest.approx([0.25, 0.75, *((99.5 - step) / 100 for step in range(2, 99))])


@pytest.mark.parametrize(("max_gradient_norm", "expected_update"), [(0, 5), (2, 2), (9, 5)])
def test_gradients_are_clipped_to_max_norm(train_scripted, max_gradient_norm, expected_update):
    objective = ScriptedObjective(slope=5)
    train_scripted(objective, steps=3, decay="halving", max_gradient_norm=max_gradient_norm)
    assert objective.list_updates() == pytest.approx([expected_update] * 2)


def test_time_budget_limits_steps_by_estimated_speed(train_scripted):
    objective = ScriptedObjective(tokens_per_core_second=200, budget_fraction=0.5)
    train_scripted(objective, max_seconds=30, steps=1000, validations=1)
    assert len(objective.weights) == 30


def test_time_budget_limits_steps_by_measured_speed(train_scripted):
    objective = ScriptedObjective(seconds_per_step=2)
    (stage,) = train_scripted(objective, max_seconds=100, steps=1000, validations=1).origin["training"]
    assert (stage["step"], stage["seconds"], stage["best_step"]) == (50, 100, 50)
    assert objective.list_updates()[-1] < 0.05


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=requires_cuda)])
def test_network_learns_links_from_scratch(wiki_directory, device):
    run_trainer(wiki_directory, device)
    (mentions,) = ce_models.load(wiki_directory / "model").extract([create_page(TERMS).text])
    assert set(TERMS) <= {mention.surface for mention in mentions}


def test_resumed_run_matches_uninterrupted_run(wiki_directory, tmp_path, monkeypatch):
    expected = run_trainer(shutil.copytree(wiki_directory, tmp_path / "copy"))

    def interrupt_run(event):
        if event.step == 37:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(trainer, "_CHECKPOINT_INTERVAL_SECONDS", 0)
        patch.setattr(trainer, "_REPORT_INTERVAL_SECONDS", 0)
        run_trainer(wiki_directory, report=interrupt_run)
    events = []
    resumed = run_trainer(wiki_directory, report=events.append)
    assert events[0] == ResumeEvent(37)
    assert resumed.origin["training"][0]["validation_losses"] == expected.origin["training"][0]["validation_losses"]
    assert read_weights(wiki_directory) == read_weights(tmp_path / "copy")


def test_span_ranker_resumes_between_stages(tmp_path):
    directory = prepare_labelled_directory("span-ranker", tmp_path / "interrupted", steps="20", dropout="0.1")
    expected = run_trainer(shutil.copytree(directory, tmp_path / "copy"))

    def interrupt_run(event):
        if event.step == event.planned_steps:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run_trainer(directory, report=interrupt_run)
    assert [path.name for path in directory.glob("checkpoint*")] == ["checkpoint-1.safetensors"]
    events = []
    resumed = run_trainer(directory, report=events.append)
    assert events[0] == ResumeEvent(expected.origin["training"][0]["step"])
    assert (resumed.settings, resumed.scores) == (expected.settings, expected.scores)
    assert read_weights(directory) == read_weights(tmp_path / "copy")


def test_checkpoint_is_synced_before_and_after_rename(tmp_path, monkeypatch):
    path, syncs = tmp_path / "checkpoint.safetensors", []
    monkeypatch.setattr(os, "fsync", lambda descriptor: syncs.append((os.fstat(descriptor).st_ino, path.exists())))
    Checkpoint(path, nn.Linear(1, 1), [], StageProgress(1)).save_state()
    assert syncs == [(path.stat().st_ino, False), (tmp_path.stat().st_ino, True)]


def test_epoch_contains_every_example_once(shared_wiki_directory):
    batches = BatchReader(shared_wiki_directory / TRAINING, TrainerConfig(batch_tokens=512))
    rows = np.concatenate([rows for _, rows in islice(batches.iter_steps(), len(batches))])
    examples = pa.concat_batches(read_examples(shared_wiki_directory / TRAINING))
    assert sorted(rows) == list(range(examples.num_rows))
    assert pa.concat_batches(list(batches.iter_batches())) == examples.take(rows)


def test_command_prints_readable_progress_on_bare_host(wiki_directory):
    result = run_trainer_process(wiki_directory, "--device", "cpu")
    assert (result.returncode, result.stdout) == (0, ""), result.stderr
    assert "training on cpu: step " in result.stderr
    assert ModelMetadata.load(wiki_directory / "model").architecture == "fast"


def test_supervised_command_reports_typed_error(tmp_path):
    result = run_trainer_process(tmp_path, "--supervised")
    assert result.returncode == 1
    with pytest.raises(ModelError, match="is not a training directory"):
        raise parse_event(result.stdout).to_exception()


@pytest.mark.parametrize("prefix", ["", "Loading weights:  50%|"])
def test_progress_event_survives_encoding(prefix):
    event = ProgressEvent(
        device="cpu", step=1, planned_steps=4, loss=0.5, remaining_seconds=90, best_metrics={"loss": 0.2, "f1": 0.8}
    )
    assert parse_event(prefix + encode_event(event)) == event
    assert event.completed_fraction == 0.25
    assert str(event) == "training on cpu: step 1/4, loss 0.5000, best validation f1 0.8000, 1.5 min left"


def test_error_event_preserves_exception_class_and_message():
    error = DeviceMemoryError("the smallest batch")
    decoded = parse_event(encode_event(ErrorEvent.from_exception(error))).to_exception()
    assert (type(decoded), str(decoded)) == (DeviceMemoryError, str(error))


@pytest.mark.parametrize("line", ["", "UserWarning: step 1/4", '{"step": 1}', '{"trainer_event": "Resume'])
def test_parse_event_ignores_other_output(line):
    assert parse_event(line) is None
