"""Write a training directory from labelled documents: windows for training, and whole sentences for validation."""

from dataclasses import asdict
from functools import partial
from pathlib import Path

from ce_models.documents import AnnotationLevel
from ce_models.extractors.pointer_generator.config import GOLD_LABEL_OVERRIDES, PRESETS
from ce_models.extractors.pointer_generator.windows import split_into_windows
from ce_models.loading.overrides import apply_overrides
from ce_models.text.sentences import Example
from ce_models.training import sentence_examples
from ce_models.training.dataset import TRAINING, TrainingConfig
from ce_models.training.labelled_sentences import iter_labelled_sentences
from ce_models.training.preparation import JobRunner, PreparationRequest, ShardReader, Splits, create_example_writers


def create_config(request: PreparationRequest) -> TrainingConfig:
    network_config, *configs = PRESETS[request.preset]
    overrides = {**({} if request.has_weak_labels else GOLD_LABEL_OVERRIDES[request.preset]), **request.overrides}
    if request.initial:  # The initial model determines the network config.
        optimizer_config, trainer_config = apply_overrides(configs, overrides)
    else:
        optimizer_config, trainer_config, network_config = apply_overrides([*configs, network_config], overrides)
    settings = {
        "learning": asdict(optimizer_config),
        "shape": None if request.initial else asdict(network_config),
        "protocol": request.protocol,
    }
    return TrainingConfig(architecture="pointer-generator", schedule=trainer_config, settings=settings)


def prepare_dataset(
    request: PreparationRequest, config: TrainingConfig, splits: Splits, directory: Path, run_job: JobRunner
) -> None:
    write_examples = partial(_write_examples, config.settings["whole_compounds"])
    run_job("writing examples", create_example_writers(splits, directory, write_examples))


def _write_examples(whole_compounds: bool, split: str, read_shard: ShardReader, output_path: Path) -> None:
    sentences = iter_labelled_sentences(read_shard(), AnnotationLevel.TAGS, whole_compounds)
    if split == TRAINING:
        windows = (window for sentence in sentences for window in split_into_windows(sentence, sentence.spans))
        # Decoder steps are padded too, so they count towards the length that batches are grouped by.
        examples = ((len(window.words) + len(window.target), Example(*window)) for window in windows)
    else:
        examples = ((len(sentence.words), sentence) for sentence in sentences)
    sentence_examples.write_sentences(output_path, examples)
