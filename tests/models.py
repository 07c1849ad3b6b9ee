"""Register copies of the bundled model in a workspace, which is much faster than training."""

import json
import shutil
from importlib.resources import files

from flows.steps.model_registry import get_model_path, register_model


def register_bundled_model(context, name, **thresholds):
    """Register the bundled model as `name`, with `thresholds` in place of its own."""
    directory = get_model_path(context, f"copy-{name}")
    shutil.copytree(files("ce_models") / "bundled", directory)
    metadata = json.loads((directory / "model.json").read_bytes())
    metadata["settings"]["choice"] |= thresholds
    (directory / "model.json").write_text(json.dumps(metadata))
    register_model(context, name, directory.name)
