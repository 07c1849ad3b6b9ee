"""Train the pointer-generator's `paper` preset on the labels of `dsa`, and compare it with that labeller."""

import argparse
import json
from collections.abc import Sequence
from pathlib import Path

import ce_models
from benchmarks.gpu.pages import count_groups, read_pages
from benchmarks.gpu.training import prepare_directory
from ce_models.documents import Document, Offsets
from ce_models.evaluation.metrics import MatchCounts, count_sparse_matches
from ce_models.loading.metadata import ModelMetadata
from ce_models.nn.devices import choose_device
from ce_models.training.preparation import PreparationRequest
from ce_models.training.trainer import train_model

_VALIDATION_GROUPS = 2


def print_scores(model_directory: Path, path: Path, device: str) -> None:
    pages = [page for group in range(count_groups(path)) for page in read_pages(path, group)]
    spans = ce_models.load(model_directory, device=device).find_spans(
        [Document(page.text, page.tagging) for page in pages]
    )
    predictions: dict[str, Sequence[Sequence[Offsets]]] = {
        "dsa": [page.weak_labels for page in pages],
        "network": spans.group_offsets_by_document(len(pages)),
    }
    for system, predicted in predictions.items():
        pairs = zip(predicted, pages, strict=True)
        counts = sum((count_sparse_matches(offsets, page.links, page.text) for offsets, page in pairs), MatchCounts())
        scores = {name: round(getattr(counts, name), 4) for name in ("precision", "recall", "f1")}
        row = {"pages": path.stem, "system": system, **scores, "per_100_words": round(counts.mentions_per_100_words, 1)}
        print(json.dumps(row), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", type=Path, help="the output directory of benchmarks.gpu.export")
    parser.add_argument("directory", type=Path, help="for the training files and the model; a second run resumes")
    parser.add_argument("--set", nargs="*", default=[], metavar="NAME=VALUE", dest="overrides")
    parser.add_argument("--device", default="cuda")
    parser.add_argument("--max-minutes", type=float, default=24 * 60)
    arguments = parser.parse_args()

    overrides = dict(override.split("=", 1) for override in arguments.overrides)
    request = PreparationRequest(preset="paper", overrides=overrides, has_weak_labels=True)
    group_counts = count_groups(arguments.pages / "training.parquet"), _VALIDATION_GROUPS
    prepare_directory("pointer-generator", request, arguments.pages, group_counts, arguments.directory)
    model_directory, device = arguments.directory / "model", choose_device(arguments.device)
    train_model(arguments.directory, model_directory, device=device, max_seconds=60 * arguments.max_minutes)
    print(json.dumps(ModelMetadata.load(model_directory).origin["training"]), flush=True)
    for split in ("development", "test"):
        print_scores(model_directory, arguments.pages / f"{split}.parquet", arguments.device)


if __name__ == "__main__":
    main()
