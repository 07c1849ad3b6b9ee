"""Validate a device's name without importing PyTorch."""

import re

from ce_models.errors import ModelError


def check_device_name(name: str) -> str:
    if not re.fullmatch(r"auto|cpu|cuda(:\d+)?", name):
        raise ModelError(f"Unknown device {name!r}. Use auto, cpu, cuda or cuda:N.")
    return name
