"""Write a training directory from labelled documents."""

from collections.abc import Callable, Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

from ce_models.errors import ModelError
from ce_models.extractors.span_ranker.config import ENCODER, ENCODER_OVERRIDES, PRESETS, VECTORS, NetworkConfig
from ce_models.extractors.span_ranker.windows import split_into_windows
from ce_models.extractors.span_ranker.word_vectors import convert_vectors
from ce_models.loading.overrides import apply_overrides
from ce_models.training import sentence_examples
from ce_models.training.dataset import INITIAL_MODEL, TRAINING, TrainingConfig
from ce_models.training.labelled_sentences import iter_labelled_sentences
from ce_models.training.preparation import JobRunner, PreparationRequest, ShardReader, Splits, create_example_writers


def create_config(request: PreparationRequest) -> TrainingConfig:
    has_encoder = request.encoder or (request.initial and request.initial.settings["has_encoder"])
    defaults = (ENCODER_OVERRIDES[request.preset] if has_encoder else {}) | (
        {"words": "yes"} if request.vectors else {}
    )
    network_config, *configs = apply_overrides(PRESETS[request.preset], defaults)
    if request.initial:  # The initial model determines the network config.
        network_config = NetworkConfig(**request.initial.settings["shape"])
        optimizer_config, trainer_config = apply_overrides(configs, request.overrides)
    else:
        network_config, optimizer_config, trainer_config = apply_overrides(
            [network_config, *configs], request.overrides
        )
    if request.vectors and not network_config.words:
        raise ModelError("Word vectors require words=yes, because they are an input of the word BiLSTM.")
    settings: dict[str, Any] = {
        "shape": asdict(network_config),
        "learning": asdict(optimizer_config),
        "protocol": request.protocol,
    }
    if request.has_weak_labels:  # They have no types, so this setting must not affect the model's key.
        del settings["learning"]["type_weight"]
    return TrainingConfig(architecture="span-ranker", schedule=trainer_config, settings=settings)


def prepare_dataset(
    request: PreparationRequest, config: TrainingConfig, splits: Splits, directory: Path, run_job: JobRunner
) -> None:
    if request.encoder:
        # A lazy import, because only an encoder requires PyTorch during preparation.
        from ce_models.extractors.span_ranker.encoder import download_encoder

        run_job("fetching the encoder", {directory / ENCODER: partial(download_encoder, request.encoder)})
    encoder = next((path for path in (directory / ENCODER, directory / INITIAL_MODEL / ENCODER) if path.exists()), None)
    network_config = NetworkConfig(**config.settings["shape"])
    write_examples = partial(_write_examples, network_config, config.settings["whole_compounds"], encoder)
    run_job("writing examples", create_example_writers(splits, directory, write_examples))
    if request.vectors:
        write_vectors = partial(convert_vectors, request.vectors, directory / TRAINING)
        run_job("reading the vectors", {directory / VECTORS: write_vectors})


def _write_examples(
    config: NetworkConfig,
    whole_compounds: bool,
    encoder_directory: Path | None,
    split: str,
    read_shard: ShardReader,
    output_path: Path,
) -> None:
    sentences = iter_labelled_sentences(read_shard(), config.required_level, whole_compounds)
    if split == TRAINING:
        sentences = (
            window.example for sentence in sentences for window in split_into_windows(sentence, config.max_length)
        )
    get_length: Callable[[Sequence[str]], int] = len
    if encoder_directory:
        from ce_models.extractors.span_ranker.encoder import SubwordTokenizer

        get_length = SubwordTokenizer(encoder_directory).count_subwords
    sentence_examples.write_sentences(output_path, ((get_length(sentence.words), sentence) for sentence in sentences))
