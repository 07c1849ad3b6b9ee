"""Prepare training directories from exported pages, without Beam."""

import multiprocessing
from collections.abc import Callable, Mapping
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path

from benchmarks.gpu.pages import list_groups, read_documents, read_pages
from ce_models.registry import DataSource, get_training_spec
from ce_models.training.dataset import CONFIG_FILE, TRAINING, VALIDATION
from ce_models.training.preparation import PreparationRequest


def create_process_pool(process_count: int | None = None) -> ProcessPoolExecutor:
    return ProcessPoolExecutor(process_count, multiprocessing.get_context("spawn"))


def prepare_directory(
    architecture: str, request: PreparationRequest, pages: Path, group_counts: tuple[int, int], directory: Path
) -> None:
    """Train on weak labels and validate on links. `group_counts` limit the training and development pages."""
    spec = get_training_spec(architecture)
    preparation = spec.import_preparation(spec.wiki_source)

    def create_readers(path: Path, label_field: str, group_count: int) -> list[Callable[[], list]]:
        if spec.wiki_source is DataSource.WIKI_PAGES:
            return [partial(read_pages, path, group) for group in list_groups(path, group_count)]
        return [partial(read_documents, path, group, label_field) for group in list_groups(path, group_count)]

    splits = {
        TRAINING: create_readers(pages / "training.parquet", "weak_labels", group_counts[0]),
        VALIDATION: create_readers(pages / "development.parquet", "links", group_counts[1]),
    }
    config = preparation.create_config(replace(request, training_characters=10**9))
    config = replace(config, settings=config.settings | {"whole_compounds": False})
    with create_process_pool() as pool:

        def write_files(_job_name: str, writers: Mapping[Path, Callable[[Path], None]]) -> None:
            for path in writers:
                path.parent.mkdir(parents=True, exist_ok=True)
            for future in [pool.submit(write, path) for path, write in writers.items()]:
                future.result()

        preparation.prepare_dataset(request, config, splits, directory, write_files)
    config.save(directory / CONFIG_FILE)
