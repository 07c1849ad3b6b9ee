"""The training loop for all architectures, with a time budget, early stopping and resumption from checkpoints."""

import sys
import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils import clip_grads_with_norm_, get_total_norm
from torch.optim import Optimizer

from ce_models.errors import ModelError
from ce_models.loading.metadata import ModelMetadata
from ce_models.nn.devices import has_bfloat16, use_bfloat16
from ce_models.registry import get_training_spec
from ce_models.training.batches import BatchReader
from ce_models.training.checkpoint import Checkpoint, StageProgress
from ce_models.training.dataset import INITIAL_MODEL, TRAINING, VALIDATION, TrainerConfig, TrainingConfig
from ce_models.training.events import ProgressEvent, ResumeEvent, TrainerEvent
from ce_models.training.objective import Objective
from ce_models.training.prefetch import PreparedStep, prefetch_steps

_REPORT_INTERVAL_SECONDS = 30
_CHECKPOINT_INTERVAL_SECONDS = 30
_CHECKPOINT_PARAMETER_COUNT = 10_000_000
"""For a larger network, the checkpoint interval grows in proportion."""
_WARMUP_FRACTION = 0.02
_HALVING_START_STEP, _HALVING_INTERVAL_STEPS = 50_000, 10_000
"""The defaults of OpenNMT, with which Shvets and Wanner trained."""
_GPU_CORE_EQUIVALENT = 256
_MAX_EFFECTIVE_CORES = 4


def print_event(event: TrainerEvent) -> None:
    print(event, file=sys.stderr, flush=True)


def train_model(
    directory: Path,
    model_directory: Path,
    *,
    device: torch.device,
    max_seconds: float,
    report: Callable[[TrainerEvent], None] = print_event,
) -> None:
    """Train on the training `directory`, resuming from its checkpoints, and write the model to `model_directory`."""
    config = TrainingConfig.load(directory)
    training, validation = (BatchReader(directory / split, config.schedule) for split in (TRAINING, VALIDATION))
    if not training.token_count:
        raise ModelError("The training set is empty: its documents contain no text.")
    torch.manual_seed(config.schedule.seed)
    trainer = _Trainer(config.schedule, training, validation, device, report)
    model_directory.mkdir(parents=True, exist_ok=True)
    stages = get_training_spec(config.architecture).create_stages(directory, config.settings, device)
    stage_records = []
    for stage_number, objective in enumerate(stages, 1):
        progress = trainer.run_stage(
            objective,
            directory / f"checkpoint-{stage_number}.safetensors",
            max_seconds * objective.budget_fraction,
            is_pretrained=stage_number > 1 or (directory / INITIAL_MODEL).exists(),
        )
        settings = objective.finish_stage(model_directory, progress.best_metrics)
        epochs = round(progress.step / len(training), 2)
        stage_records.append(progress.to_dict() | {"device": device.type, "epochs": epochs})
    origin = {**config.origin, "schedule": asdict(config.schedule), "training": stage_records}
    scores = {"development": {name: round(value, 4) for name, value in progress.best_metrics.items() if name != "loss"}}
    metadata = ModelMetadata(architecture=config.architecture, settings=settings, origin=origin, scores=scores)
    metadata.save(model_directory)


@dataclass(frozen=True)
class _Trainer:
    config: TrainerConfig
    training: BatchReader
    validation: BatchReader
    device: torch.device
    report: Callable[[TrainerEvent], None]

    def run_stage(
        self, objective: Objective, checkpoint_path: Path, max_seconds: float, *, is_pretrained: bool
    ) -> StageProgress:
        """Train `objective`, and load its best weights. If `is_pretrained`, these can be the initial weights."""
        config, network, optimizers = self.config, objective.network, objective.create_optimizers()
        peak_rates = [group["lr"] for optimizer in optimizers for group in optimizer.param_groups]
        planned_steps = self._plan_steps(objective, max_seconds)
        checkpoint = Checkpoint(checkpoint_path, network, optimizers, StageProgress(planned_steps))
        if checkpoint_path.exists():
            checkpoint.restore_state()
            self.report(ResumeEvent(checkpoint.progress.step))
        elif is_pretrained and self.validation.token_count:
            self._run_validation(objective, checkpoint)
        progress = checkpoint.progress
        parameter_count = sum(parameter.numel() for parameter in network.parameters())
        checkpoint_interval = _CHECKPOINT_INTERVAL_SECONDS * max(parameter_count / _CHECKPOINT_PARAMETER_COUNT, 1)

        steps = prefetch_steps(objective, self.training, config.seed, progress.step, self.device)
        start_time = time.monotonic() - progress.seconds
        saved_at = reported_at = progress.seconds
        while progress.step < progress.planned_steps and not _should_stop_early(progress, config.patience):
            _set_learning_rates(optimizers, peak_rates, _compute_decay_factor(config, progress))
            loss = self._run_step(objective, optimizers, next(steps))
            progress.step += 1
            progress.seconds = time.monotonic() - start_time
            _enforce_time_budget(progress, max_seconds)

            is_last_step, should_validate = progress.step == progress.planned_steps, self._should_validate(progress)
            if should_validate:
                progress.validation_losses.append(self._run_validation(objective, checkpoint))
            if should_validate or is_last_step or progress.seconds - saved_at > checkpoint_interval:
                checkpoint.save_state()
                saved_at = progress.seconds
            if is_last_step or progress.seconds - reported_at > _REPORT_INTERVAL_SECONDS:
                self._report_progress(progress, loss.item())
                reported_at = progress.seconds

        steps.close()
        if checkpoint.best_weights:
            network.load_state_dict(checkpoint.best_weights)
        return progress

    def _plan_steps(self, objective: Objective, max_seconds: float) -> int:
        """Return the configured number of steps, reduced to what the estimated speed allows in `max_seconds`."""
        is_gpu = self.device.type == "cuda"
        core_count = _GPU_CORE_EQUIVALENT if is_gpu else min(torch.get_num_threads(), _MAX_EFFECTIVE_CORES)
        speed = objective.tokens_per_core_second * (objective.bfloat16_speedup if has_bfloat16(self.device) else 1)
        max_steps = max_seconds * core_count * speed * len(self.training) / self.training.token_count
        requested_steps = (self.config.steps or self.config.epochs * len(self.training)) * objective.budget_fraction
        return max(int(min(requested_steps, max_steps)), 1)

    def _select_precision(self, objective: Objective) -> AbstractContextManager[object]:
        is_faster = self.device.type == "cuda" or objective.bfloat16_speedup > 1
        return use_bfloat16(self.device) if is_faster and has_bfloat16(self.device) else nullcontext()

    def _run_step(self, objective: Objective, optimizers: Sequence[Optimizer], step: PreparedStep) -> Tensor:
        """Return the loss as a tensor, because reading its value would synchronize the device."""
        torch.manual_seed(step.torch_seed)
        objective.network.train().zero_grad()
        with self._select_precision(objective):
            loss = objective.compute_loss(step.batch)
        loss.backward()
        if self.config.max_gradient_norm:
            _clip_gradients(objective.network, self.config.max_gradient_norm)
        for optimizer in optimizers:
            optimizer.step()
        return loss.detach()

    def _should_validate(self, progress: StageProgress) -> bool:
        next_validation = len(progress.validation_losses) + 1
        is_due = progress.step * self.config.validations >= next_validation * progress.planned_steps
        return (is_due or progress.step == progress.planned_steps) and self.validation.token_count > 0

    def _run_validation(self, objective: Objective, checkpoint: Checkpoint) -> float:
        """Return the validation loss. If it is the best so far, record the weights and metrics in `checkpoint`."""
        objective.network.eval()
        with torch.no_grad(), self._select_precision(objective):
            metrics = objective.compute_metrics(self.validation.iter_batches())
        progress, loss = checkpoint.progress, metrics["loss"]
        if loss <= progress.best_metrics.get("loss", loss):
            checkpoint.best_weights = {name: tensor.clone() for name, tensor in objective.network.state_dict().items()}
            progress.best_step, progress.best_metrics = progress.step, metrics
        return loss

    def _report_progress(self, progress: StageProgress, loss: float) -> None:
        event = ProgressEvent(
            device=self.device.type,
            step=progress.step,
            planned_steps=progress.planned_steps,
            loss=loss,
            remaining_seconds=(progress.planned_steps - progress.step) * progress.seconds / progress.step,
            best_metrics=progress.best_metrics,
        )
        self.report(event)


def _clip_gradients(network: torch.nn.Module, max_norm: float) -> None:
    """Clip the dense gradients to `max_norm`. PyTorch cannot compute the norm of sparse ones."""
    gradients = {
        parameter: parameter.grad
        for parameter in network.parameters()
        if parameter.grad is not None and not parameter.grad.is_sparse
    }
    clip_grads_with_norm_(list(gradients), max_norm, get_total_norm(list(gradients.values())))


def _set_learning_rates(optimizers: Sequence[Optimizer], peak_rates: Sequence[float], factor: float) -> None:
    groups = (group for optimizer in optimizers for group in optimizer.param_groups)
    for group, peak_rate in zip(groups, peak_rates, strict=True):
        group["lr"] = peak_rate * factor


def _compute_decay_factor(config: TrainerConfig, progress: StageProgress) -> float:
    """Return the next step's learning rate as a fraction of the peak rate."""
    if config.decay == "halving":
        return 0.5 ** max((progress.step - _HALVING_START_STEP) // _HALVING_INTERVAL_STEPS + 1, 0)
    completed_fraction = (progress.step + 0.5) / progress.planned_steps
    return min(completed_fraction / _WARMUP_FRACTION, 1 - completed_fraction)


def _enforce_time_budget(progress: StageProgress, max_seconds: float) -> None:
    """Reduce the planned steps to the measured speed, from half of `max_seconds` on, so that the decay completes."""
    if progress.seconds > max_seconds / 2:
        max_steps = int(progress.step * max_seconds / progress.seconds)
        progress.planned_steps = max(min(progress.planned_steps, max_steps), progress.step)


def _should_stop_early(progress: StageProgress, patience: int) -> bool:
    losses = progress.validation_losses
    return bool(losses) and len(losses) - 1 - int(np.argmin(losses)) >= patience
