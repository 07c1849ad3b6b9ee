"""Write a workspace's tagged pages, with the labels of `dsa`, for the GPU benchmarks."""

import argparse
from dataclasses import replace
from pathlib import Path

import ce_models
from beam_jobs.shards.labelled import read_training_pages
from beam_jobs.shards.planning import plan_page_shards
from benchmarks.gpu.pages import write_pages
from ce_models.documents import Document
from flows.context import open_step_context
from warehouse.query.page_index import list_page_locations

_SHARD_CHARACTERS = 10_000_000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workspace", type=Path, help="a workspace in which `conceptmill label` has run")
    parser.add_argument("output_directory", type=Path)
    arguments = parser.parse_args()
    with open_step_context(arguments.workspace.resolve(), "benchmark", {}) as context:
        corpus = context.transaction.manifest.get_wiki_corpus("wikipedia")
        locations = list_page_locations(context.transaction, corpus, "dsa")
    arguments.output_directory.mkdir(parents=True, exist_ok=True)
    labeller = ce_models.load("dsa", workspace=arguments.workspace)
    for split in ("training", "development", "test"):
        selected = [location for location in locations if location.split == split and location.tagged_part]
        pages = [page for shard in plan_page_shards(selected, _SHARD_CHARACTERS) for page in read_training_pages(shard)]
        if split != "training":  # The workspace stores no labels of held-out pages.
            labels = labeller.find_spans(
                [Document(page.text, page.tagging) for page in pages]
            ).group_offsets_by_document(len(pages))
            pages = [replace(page, weak_labels=spans) for page, spans in zip(pages, labels, strict=True)]
        write_pages(pages, arguments.output_directory / f"{split}.parquet")


if __name__ == "__main__":
    main()
