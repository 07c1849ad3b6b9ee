"""Models that find concept mentions in text: `ce_models.load(model).extract(texts)`."""

import os
from typing import TYPE_CHECKING, Any

from ce_models.errors import ModelError

if TYPE_CHECKING:
    from ce_models.model import Keyphrase, Mention, Model, load

# Busy-waiting OpenMP threads are a hundred times slower on a loaded machine, and no faster on an idle one.
# PyTorch reads this variable at import.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")

__all__ = ["Keyphrase", "Mention", "Model", "ModelError", "load"]


def __getattr__(name: str) -> Any:
    # Import lazily, so that modules such as `ce_models.errors` do not import NumPy.
    if name in __all__:
        from ce_models import model

        return getattr(model, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
