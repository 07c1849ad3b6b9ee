"""Prepare a training directory, run the trainer on it, and register the scored model."""

import logging
import shutil
import time
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from pathlib import Path

from beam_jobs.errors import ConfigurationError
from beam_jobs.execution.crash_tracker import PartWriter
from beam_jobs.execution.options import count_cores
from beam_jobs.io.hashing import hash_file
from ce_models.extras import PYTORCH, require_training_extra
from ce_models.languages import ENGLISH
from ce_models.loading.linker_metadata import LINKER_DIRECTORY
from ce_models.loading.metadata import BUNDLED_DIRECTORY, ModelMetadata
from ce_models.registry import DataSource, get_training_spec
from ce_models.training.dataset import CONFIG_FILE, INITIAL_MODEL, TRAINING, VALIDATION, TrainingConfig
from ce_models.training.preparation import Preparation, PreparationRequest
from flows.context import StepContext
from flows.settings import UNLIMITED_MINUTES, TrainSettings
from flows.steps import training_data
from flows.steps.distillation import select_teacher_labels
from flows.steps.evaluate import infer_nested, score_model
from flows.steps.languages import identify_training_language
from flows.steps.model_registry import get_model_path, locate_model, register_model, resolve_model, validate_model_name
from flows.steps.remote_inputs import localize_settings
from flows.steps.training_data import PREPARED_CHARACTERS_PER_CORE_SECOND, DataSplits, TrainingData
from flows.trainer_process import TRAINED_MODEL, check_trainer_device, run_trainer_process
from warehouse.storage.files import remove_path, replace_atomically, write_if_missing
from warehouse.storage.manifest import Row
from warehouse.storage.part_store import compute_part_key

logger = logging.getLogger(__name__)

VERSION = 1
"""An input of the keys of models that are trained on labels or weak labels. Raise it to retrain them."""

_TRAINER_STARTUP_SECONDS = 15


@dataclass(frozen=True)
class TimeBudget:
    seconds: float
    start_time: float = field(default_factory=time.monotonic)

    def get_trainer_seconds(self, preparation_seconds: float) -> float:
        """Return the trainer's time limit, which is at least a quarter of the budget.

        It follows the estimate `preparation_seconds`, so that runs are reproducible, unless less time remains.
        """
        planned_seconds = self.seconds * 0.95 - preparation_seconds - _TRAINER_STARTUP_SECONDS
        remaining_seconds = self.start_time + self.seconds - time.monotonic() - _TRAINER_STARTUP_SECONDS / 2
        return max(min(planned_seconds, remaining_seconds), self.seconds / 4)


@dataclass(frozen=True)
class _TrainingPlan:
    model_key: str
    data: TrainingData
    preparation: Preparation
    request: PreparationRequest
    config: TrainingConfig
    initial_directory: Path | None


def train_model(context: StepContext, settings: TrainSettings) -> Row:
    """Train a model unless its part exists, register it, and return its scores on the development data."""
    validate_model_name(settings.name)
    require_training_extra("Training", PYTORCH)
    if not settings.work_pool:
        check_trainer_device(settings.device)
    settings = localize_settings(context, settings)
    spec = get_training_spec(settings.architecture)
    default_minutes = UNLIMITED_MINUTES if settings.preset == "paper" else spec.default_max_minutes
    budget = TimeBudget(60 * (settings.max_minutes or default_minutes))
    plan = _plan_training(context, settings, budget.seconds)
    budget = replace(budget, start_time=budget.start_time + plan.data.unbudgeted_seconds)
    if not get_model_path(context, plan.model_key).exists():
        _write_model(context, settings, plan, budget)
    metadata = register_model(context, settings.name, plan.model_key)
    context.result.setdefault("train", {})[settings.name] = metadata.origin
    return metadata.scores["development"]


def _plan_training(context: StepContext, settings: TrainSettings, budget_seconds: float) -> _TrainingPlan:
    spec = get_training_spec(settings.architecture)
    source = settings.data_source
    initial_name = settings.init or (spec.default_initial_model if source is DataSource.LABELS else None)
    initial_directory = locate_model(context, initial_name) if initial_name else None
    initial = ModelMetadata.load(initial_directory) if initial_directory else None
    if initial and initial.architecture != settings.architecture:
        raise ConfigurationError(
            f"--init {initial_name} has the architecture {initial.architecture}, expected {settings.architecture}."
        )
    request = PreparationRequest(
        preset=settings.preset,
        overrides=settings.overrides,
        has_weak_labels=source is not DataSource.LABELS,
        initial=initial,
        encoder=settings.encoder,
        vectors=Path(settings.vectors).resolve() if settings.vectors else None,
    )
    preparation = spec.import_preparation(source)
    preparation.create_config(request)  # Reject invalid overrides before tagging and labelling, which take minutes.
    pretrained_hashes = _hash_pretrained_inputs(context, initial_name, request)

    data = _select_data(context, settings, budget_seconds)
    request = replace(request, training_characters=data.training_characters)
    config = preparation.create_config(request)
    if source is DataSource.WIKI_PAGES:
        model_key = data.key  # This source has no configurable settings, so its key determines the model.
    else:
        model_key = compute_part_key(VERSION, asdict(config), data.key, pretrained_hashes, budget_seconds)
    return _TrainingPlan(model_key, data, preparation, request, config, initial_directory)


def _select_data(context: StepContext, settings: TrainSettings, budget_seconds: float) -> TrainingData:
    match settings.data_source:
        case DataSource.WIKI_PAGES:
            return training_data.select_wiki_pages(context, settings, budget_seconds)
        case DataSource.WEAK_LABELS:
            return training_data.select_weak_labels(context, settings, budget_seconds)
        case DataSource.LABELS if settings.teacher:
            return select_teacher_labels(context, settings)
        case DataSource.LABELS:
            return training_data.select_labelled_files(context, settings)


def _hash_pretrained_inputs(context: StepContext, initial_name: str | None, request: PreparationRequest) -> object:
    encoder_files = sorted(filter(Path.is_file, Path(request.encoder).glob("*"))) if request.encoder else []
    return [
        initial_name and resolve_model(context, initial_name).digest,
        [request.encoder, *map(hash_file, encoder_files)],
        request.vectors and hash_file(request.vectors),
    ]


def _write_model(context: StepContext, settings: TrainSettings, plan: _TrainingPlan, budget: TimeBudget) -> None:
    directory = context.transaction.parts.scratch_directory / f"training-{plan.model_key}"
    splits = plan.data.create_splits(directory / "documents")
    if settings.teacher:
        budget = TimeBudget(budget.seconds)  # The teacher's inference time does not count against the budget.
    character_count = sum(shard.character_count for shard in splits.training)
    logger.info(f"{settings.name}: training on {character_count:,} characters in {directory}")
    if not splits.validation:
        logger.info("%s: there is too little data for a validation set, so the last weights are kept", settings.name)
    core_seconds = character_count / PREPARED_CHARACTERS_PER_CORE_SECOND
    _prepare_directory(context, plan, splits, directory, core_seconds)

    max_seconds = budget.get_trainer_seconds(core_seconds / count_cores())
    trained_directory = directory / TRAINED_MODEL
    context.runner.stop_workers()
    if settings.work_pool and not trained_directory.exists():
        context.train_in_work_pool(settings.work_pool, directory, max_seconds, settings.device)
    else:
        run_trainer_process(directory, max_seconds, settings.device, context.runner.progress_factory)

    # The trainer's metrics omit the gold spans that the network cannot propose, so the model is scored again.
    protocol, model = plan.request.protocol, resolve_model(context, str(trained_directory))
    nested = infer_nested(protocol, splits.development)
    counts = score_model(context, model, splits.development, directory / "scores", protocol, nested).counts
    language = identify_training_language(splits.training) if settings.has_custom_labels else ENGLISH
    with replace_atomically(get_model_path(context, plan.model_key)) as model_directory:
        shutil.copytree(trained_directory, model_directory)
        # A model without a linker uses the bundled one, so that needs no copy.
        if (
            (initial := plan.initial_directory)
            and initial != BUNDLED_DIRECTORY
            and (initial / LINKER_DIRECTORY).exists()
        ):
            shutil.copytree(initial / LINKER_DIRECTORY, model_directory / LINKER_DIRECTORY)
        scores = {"development": counts.to_metrics()}
        replace(ModelMetadata.load(model_directory), scores=scores, language=language).save(model_directory)
    remove_path(directory)


def _prepare_directory(
    context: StepContext, plan: _TrainingPlan, splits: DataSplits, directory: Path, core_seconds: float
) -> None:
    """Write the examples, the initial model and the configuration. `core_seconds` is the cost of one pass."""
    initial, whole_compounds = plan.request.initial, splits.whole_compounds
    if whole_compounds is None:
        whole_compounds = bool(initial and initial.settings.get("whole_compounds"))
    config = replace(
        plan.config,
        settings=plan.config.settings | {"whole_compounds": whole_compounds},
        origin=plan.data.provenance | ({"initial": initial.origin} if initial else {}),
    )
    if plan.initial_directory:
        copy_extractor = partial(
            shutil.copytree, plan.initial_directory, ignore=shutil.ignore_patterns(LINKER_DIRECTORY)
        )
        write_if_missing(directory / INITIAL_MODEL, copy_extractor)
    readers = {
        TRAINING: [shard.read for shard in splits.training],
        VALIDATION: [shard.read for shard in splits.validation],
    }

    def run_job(job_name: str, writers: Mapping[Path, PartWriter]) -> None:
        context.runner.run_job(job_name, writers, core_seconds)

    plan.preparation.prepare_dataset(plan.request, config, readers, directory, run_job)
    write_if_missing(directory / CONFIG_FILE, config.save)
