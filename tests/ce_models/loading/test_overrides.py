from dataclasses import dataclass
from typing import Literal

import pytest

from ce_models.errors import ModelError
from ce_models.loading.overrides import PositiveInt, UnitFloat, apply_overrides


@dataclass(frozen=True)
class SearchConfig:
    beam: PositiveInt = 1
    rules: bool = False


@dataclass(frozen=True)
class OptimizerConfig:
    rate: float = 0.1
    dropout: UnitFloat = 0.0
    decay: Literal["linear", "halving"] = "linear"


CONFIGS = [SearchConfig(), OptimizerConfig()]


def test_each_override_is_parsed_for_its_config():
    overrides = {"beam": "4", "rules": "ON", "dropout": "0.5", "decay": "halving"}
    assert apply_overrides(CONFIGS, overrides) == [SearchConfig(4, True), OptimizerConfig(0.1, 0.5, "halving")]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("width", "4", "Unknown setting 'width'. Valid settings: beam, rules, rate, dropout, decay"),
        ("beam", "0", "Invalid value '0' for beam: expected an integer of at least 1"),
        ("beam", "1.5", "expected an integer"),
        ("beam", "9" * 400, "expected an integer"),
        ("dropout", "2", "expected a number from 0 to 1"),
        ("rate", "-1", "expected a number of at least 0"),
        ("rate", "inf", "expected a number"),
        ("decay", "cosine", "expected one of linear, halving"),
    ],
)
def test_invalid_override_is_rejected(name, text, message):
    with pytest.raises(ModelError, match=message):
        apply_overrides(CONFIGS, {name: text})
