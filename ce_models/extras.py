"""Check for the libraries that the base install lacks, without importing them."""

from importlib.util import find_spec

from ce_models.errors import ModelError

PYTORCH = "torch"
SPACY = "spacy"


def require_training_extra(purpose: str, *modules: str) -> None:
    """Raise `ModelError` with the install line unless all `modules` are installed. `purpose` starts the message."""
    if missing_modules := [module for module in modules if not find_spec(module)]:
        raise ModelError(
            f'{purpose} requires {" and ".join(missing_modules)}, from the extra "training". '
            'In a clone, run pip install ".[training]", or else pip install "conceptmill[training] @ git+URL".'
        )
