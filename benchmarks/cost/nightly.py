"""Simulate nightly runs without `gc`, and compare the workspace's size with that of a fresh one."""

import argparse
import random
import tempfile
from dataclasses import asdict
from itertools import islice
from pathlib import Path
from uuid import uuid4

from benchmarks.commands import print_table
from benchmarks.cost.inputs import load_paragraphs, write_documents
from flows.context import open_step_context
from flows.settings import AnnotateSettings
from flows.steps.annotate import annotate_corpus
from warehouse.storage.files import get_disk_usage
from warehouse.storage.workspace import CATALOG_FILE

_REPORT_COUNT = 5


def run_nightly(workspace: Path, input_path: Path) -> None:
    """Do what a scheduled `annotate` does, without Prefect."""
    settings = AnnotateSettings(paths=(str(input_path),), corpus="c")
    stored_settings = asdict(settings) | {"flow_run": str(uuid4())}
    with open_step_context(workspace, "annotate", stored_settings, always_record=True) as context:
        annotate_corpus(context, settings)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="JSON Lines with the field `text`; each paragraph is a document")
    parser.add_argument("--nights", type=int, default=365)
    parser.add_argument("--initial", type=int, default=10, help="the number of documents before the first night")
    parser.add_argument("--added", type=int, default=10, help="the number of new documents each night")
    parser.add_argument("--edited", type=int, default=1, help="the number of edited documents each night")
    arguments = parser.parse_args()
    paragraphs, rng = iter(load_paragraphs(arguments.corpus, 2_000_000)), random.Random(0)
    texts, rows = list(islice(paragraphs, arguments.initial)), []
    with tempfile.TemporaryDirectory() as temporary_directory:
        directory = Path(temporary_directory).resolve()
        workspace, input_path = directory / "workspace", directory / "documents.jsonl"
        for night in range(1, arguments.nights + 1):
            for index in rng.sample(range(len(texts)), arguments.edited):
                texts[index] = next(paragraphs)
            texts += islice(paragraphs, arguments.added)
            write_documents(input_path, texts)
            run_nightly(workspace, input_path)
            if (arguments.nights - night) % max(arguments.nights // _REPORT_COUNT, 1) == 0:
                run_nightly(directory / str(night), input_path)
                size, fresh_size = map(get_disk_usage, (workspace, directory / str(night)))
                row = {"night": night, "files": len([*workspace.rglob("*")]), "kb": size // 1000}
                rows.append(row | {"fresh_kb": fresh_size // 1000, "ratio": size / fresh_size})
        size, catalog = get_disk_usage(workspace), (workspace / CATALOG_FILE).resolve()
        run_nightly(workspace, input_path)
        print_table("Nightly runs without gc", rows)
        publication = "the same catalog" if (workspace / CATALOG_FILE).resolve() == catalog else "a new catalog"
        print(f"\nAn unchanged run: {get_disk_usage(workspace) - size:,} more bytes, and {publication}")


if __name__ == "__main__":
    main()
