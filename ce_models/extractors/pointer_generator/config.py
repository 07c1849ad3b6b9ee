"""The settings for the network's size, its training and its decoding. Field names are stored in `model.json`."""

from dataclasses import dataclass
from typing import Literal

from ce_models.loading.overrides import PositiveInt, UnitFloat
from ce_models.training.dataset import TrainerConfig


@dataclass(frozen=True, kw_only=True)
class NetworkConfig:
    hidden: PositiveInt = 256
    embedding: PositiveInt = 96
    layers: PositiveInt = 2
    generated: PositiveInt = 256
    """The size of the generator's vocabulary, which holds the most frequent tokens. Other words can only be copied."""
    spelling_rows: int = 16_384
    """The number of hashed embeddings for word shapes and affixes, which are added to a word's embedding, or 0."""
    scaled_scores: bool = True
    """Whether attention scores are divided by the square root of `hidden`. Otherwise Adam soon saturates them."""


@dataclass(frozen=True, kw_only=True)
class OptimizerConfig:
    vocabulary: int = 15_000
    optimizer: Literal["adam", "sgd"] = "adam"
    learning_rate: float = 2.5e-3
    dropout: UnitFloat = 0.0
    word_dropout: UnitFloat = 0.05
    alignment: float = 0.5
    """The weight of an auxiliary loss for copying a word from a position other than the labelled one."""


@dataclass(frozen=True, kw_only=True)
class Options:
    beam: PositiveInt = 1
    threshold: UnitFloat = 0.0
    """The minimum probability of a concept."""
    rules: bool = False
    """Whether to truncate each concept at its last noun and add every noun and number, as the authors' code does."""


PRESETS = {
    "cpu": (
        NetworkConfig(),
        OptimizerConfig(),
        TrainerConfig(epochs=3, batch_size=64, max_gradient_norm=1.0, patience=10),
    ),
    # Section 5.1, with OpenNMT's defaults for the values that it omits.
    "paper": (
        NetworkConfig(hidden=512, embedding=256, generated=50_000, spelling_rows=0, scaled_scores=False),
        OptimizerConfig(
            vocabulary=50_000, optimizer="sgd", learning_rate=1.0, dropout=0.3, word_dropout=0.0, alignment=0.0
        ),
        TrainerConfig(steps=20_000, batch_size=64, decay="halving", max_gradient_norm=5.0, patience=10),
    ),
}
GOLD_LABEL_OVERRIDES = {
    "cpu": {"epochs": "12", "batch_size": "32", "learning_rate": "2e-3", "dropout": "0.15", "word_dropout": "0.15"},
    "paper": {},
}
"""Each preset's overrides for a user's labels, which are far fewer than weak labels."""
