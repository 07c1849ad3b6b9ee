"""Read a weight file without PyTorch. The lexical embeddings are int8 with a scale per row, and the rest float16."""

from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from ce_models.documents import FloatArray
from ce_models.extractors.fast.config import NetworkConfig
from ce_models.extractors.fast.features import UNKNOWN_WORD
from ce_models.nn.weight_file import WEIGHTS_FILE


def read_parameters(config: NetworkConfig, directory: Path) -> dict[str, FloatArray]:
    """Return the parameters of the network in `directory` in float32, by name."""
    parameters = {name: array.astype(np.float32) for name, array in load_file(directory / WEIGHTS_FILE).items()}
    parameters["spelling"] *= parameters.pop("spelling_scales")
    stored_sizes = (
        *parameters["spelling"].shape,
        *parameters["roles.weight"].shape,
        sum(name.endswith(".own.weight") for name in parameters),
    )
    word_rows = UNKNOWN_WORD + 1 + config.word_count
    if stored_sizes != (word_rows, config.embedding_width, 3 * config.span_width, config.width, config.depth):
        raise ValueError(f"{WEIGHTS_FILE} does not match the shape in the model's settings.")
    return parameters
