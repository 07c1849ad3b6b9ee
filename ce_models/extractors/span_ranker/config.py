"""The settings for the network's size, its training and its output. Field names are stored in `model.json`."""

from dataclasses import dataclass
from typing import Annotated, Literal

from ce_models.documents import AnnotationLevel
from ce_models.loading.overrides import PositiveInt, UnitFloat
from ce_models.training.dataset import TrainerConfig

ENCODER, VECTORS = "encoder", "vectors"
"""Subdirectories of a training directory and of a model directory."""


@dataclass(frozen=True, kw_only=True)
class NetworkConfig:
    max_length: Annotated[int, 1, 32] = 8
    """The maximum length of a span, in words."""
    words: bool = True
    """Whether the character CNN and the word BiLSTM are a feature source."""
    tags: bool = False
    word_embedding: PositiveInt = 100
    character_embedding: PositiveInt = 30
    character_filters: PositiveInt = 128
    hidden: PositiveInt = 200
    layers: PositiveInt = 2
    tag_embedding: PositiveInt = 30
    length_embedding: PositiveInt = 30
    scorer_hidden: PositiveInt = 128

    @property
    def required_level(self) -> AnnotationLevel:
        return AnnotationLevel.TAGS if self.tags else AnnotationLevel.TOKENS


@dataclass(frozen=True, kw_only=True)
class OptimizerConfig:
    vocabulary: int = 100_000
    learning_rate: float = 3e-3
    encoder_learning_rate: float = 8e-5
    """Zero freezes the encoder."""
    dropout: UnitFloat = 0.35
    word_dropout: UnitFloat = 0.1
    classifier_recall: UnitFloat = 0.975
    """The fraction of development terms of at most `max_length` words that must pass the classifier."""
    ranker_share: Annotated[float, 0.01, 0.5] = 0.06
    """The ranker stage's fraction of the training steps and time."""
    type_weight: float = 1.0
    """The weight of the type loss, if the labels have types. With zero, the model has no types."""


@dataclass(frozen=True, kw_only=True)
class Options:
    threshold: UnitFloat = 0.5
    classifier_threshold: UnitFloat = 0.05
    term_ratio: float = 0.0
    """If nonzero, select the best `term_ratio` × words spans of each batch (equation 13)."""
    stage: Literal["ranker", "classifier"] = "ranker"
    bfloat16: bool = False
    """Whether to infer in bfloat16, which makes an encoder several times as fast on hardware that supports it."""


PRESETS = {
    "cpu": (
        NetworkConfig(),
        OptimizerConfig(),
        TrainerConfig(epochs=30, batch_tokens=1024, max_gradient_norm=1.0, patience=10),
    ),
    # Table 3, with a validation for each epoch.
    "paper": (
        NetworkConfig(max_length=6, word_embedding=150, character_filters=50, hidden=150),
        OptimizerConfig(
            learning_rate=0.01,
            encoder_learning_rate=0.0,
            dropout=0.6,
            word_dropout=0.0,
            classifier_recall=0.985,
            type_weight=0.0,
        ),
        TrainerConfig(epochs=100, batch_size=100, max_gradient_norm=5.0, validations=100, patience=26),
    ),
}
ENCODER_OVERRIDES = {
    "cpu": {
        "words": "no",
        "epochs": "4",
        "batch_tokens": "768",
        "learning_rate": "1e-3",
        "dropout": "0.1",
        "validations": "4",
    },
    "paper": {},
}
"""With `paper`, an encoder is an additional frozen source, like the paper's ELMo. With `cpu`, it is the only source."""
