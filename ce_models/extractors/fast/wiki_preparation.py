"""The `Preparation` for training from scratch on wiki pages. It makes three passes, one shard at a time.

1. Count words, word pairs and linked phrases, and keep the most frequent.
2. Count how often the kept phrases occur and are linked. The lexicon is built from these counts.
3. Write the examples.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache, partial
from itertools import batched
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save_file

from ce_models.extractors.fast.examples import SCHEMA, create_wiki_examples
from ce_models.extractors.fast.features import compute_anchor_keys
from ce_models.extractors.fast.lexicon import LEXICON_FILE, BucketTable, Lexicon
from ce_models.extractors.fast.link_statistics import (
    CountTable,
    LinkStatistics,
    compute_title_keys,
    count_anchors,
    count_pairs,
    count_words,
    quantize_anchor_counts,
    quantize_pair_counts,
    sum_tables,
)
from ce_models.extractors.fast.pages import TokenizedPage, TrainingPage
from ce_models.extractors.fast.type_labels import count_type_votes
from ce_models.span_types import BUILTIN_TYPES
from ce_models.training.dataset import TRAINING, TrainerConfig, TrainingConfig, write_examples
from ce_models.training.preparation import JobRunner, PreparationRequest, Splits, create_example_writers

VERSION = 3
"""Part of a trained model's key. Increment it when the examples or the configuration change."""

_MIN_WORD_PAGES = 3
# These limits keep a model under 15 MB.
_MAX_WORDS, _MAX_ANCHORS, _MAX_PAIRS = 80_000, 900_000, 750_000
_MAX_TYPE_VOTES = 3_000_000
_SMALL_WIKI_CHARACTERS = 1_000_000
_TABLES_PER_MERGE = 16

type PageReader = Callable[[], Iterable[TrainingPage]]


def create_config(request: PreparationRequest) -> TrainingConfig:
    # A small wiki needs smaller batches and more epochs to provide enough optimizer steps.
    is_small = request.training_characters < _SMALL_WIKI_CHARACTERS
    schedule = TrainerConfig(epochs=20, batch_tokens=512) if is_small else TrainerConfig(epochs=3, batch_tokens=4096)
    return TrainingConfig(
        architecture="fast", schedule=schedule, settings={"shape": {"types": BUILTIN_TYPES, "span_width": 64}}
    )


def prepare_dataset(
    request: PreparationRequest, config: TrainingConfig, splits: Splits, directory: Path, run_job: JobRunner
) -> None:
    counts_directory = directory / "counts"
    first_pass_path, totals_path = counts_directory / "first-pass", counts_directory / "all"

    writers = {
        counts_directory / f"first-pass-{index}": partial(_count_first_pass, read_pages)
        for index, read_pages in enumerate(splits[TRAINING])
    }
    run_job("counting words", writers)
    run_job("merging word counts", {first_pass_path: partial(_merge_first_pass, list(writers))})

    writers = {
        counts_directory / f"anchors-{index}": partial(_count_second_pass, read_pages, first_pass_path)
        for index, read_pages in enumerate(splits[TRAINING])
    }
    run_job("counting anchors", writers)
    run_job("merging anchor counts", {totals_path: partial(_merge_second_pass, list(writers), first_pass_path)})
    run_job("writing the lexicon", {directory / LEXICON_FILE: partial(_write_lexicon, totals_path)})

    run_job("writing examples", create_example_writers(splits, directory, partial(_write_shard, totals_path)))


def _count_first_pass(read_pages: PageReader, output_path: Path) -> None:
    words, pairs, linked_phrases, type_votes = [], [], [], []
    for page in read_pages():
        tokenized = TokenizedPage.from_text(page.text, page.links)
        words.append(count_words(tokenized))
        if not page.has_links:  # Its phrases would count as never linked.
            continue
        if page.text:
            type_votes.append(count_type_votes(page, tokenized))
            pairs.append(count_pairs(tokenized))
        anchor_keys = compute_anchor_keys(tokenized.tokens, tokenized.links)
        keys = np.concatenate([anchor_keys, compute_title_keys(page.targets)])
        linked_phrases.append(CountTable.from_page(keys, [np.ones(len(keys), dtype=np.bool_)]))
    tables = {"words": words, "pairs": pairs, "linked": linked_phrases, "type_votes": type_votes}
    _save_tables(output_path, **{name: sum_tables(pages) for name, pages in tables.items() if pages})


def _merge_first_pass(shard_paths: Sequence[Path], output_path: Path) -> None:
    words, pairs, linked_phrases = (_sum_stored_tables(shard_paths, name) for name in ("words", "pairs", "linked"))
    _save_tables(
        output_path,
        words=words.take_rows(words.counts[:, 0] >= _MIN_WORD_PAGES).take_most_frequent(_MAX_WORDS),
        pairs=pairs.take_rows(quantize_pair_counts(pairs.counts) > 0).take_most_frequent(_MAX_PAIRS),
        linked=linked_phrases.take_most_frequent(_MAX_ANCHORS),
        type_votes=_sum_stored_tables(shard_paths, "type_votes").take_most_frequent(_MAX_TYPE_VOTES),
    )


def _count_second_pass(read_pages: PageReader, first_pass_path: Path, output_path: Path) -> None:
    linked_phrases = _load_tables(first_pass_path)["linked"].key_table
    tables = []
    for page in (page for page in read_pages() if page.has_links):
        table = count_anchors(TokenizedPage.from_text(page.text, page.links), page.targets)
        tables.append(table.take_rows(linked_phrases.find_rows(table.keys) > 0))
    _save_tables(output_path, **({"anchors": sum_tables(tables)} if tables else {}))


def _merge_second_pass(shard_paths: Sequence[Path], first_pass_path: Path, output_path: Path) -> None:
    anchors, first_pass = _sum_stored_tables(shard_paths, "anchors"), _load_tables(first_pass_path)
    anchors = anchors.take_rows(quantize_anchor_counts(anchors.counts) > 0)
    _save_tables(output_path, anchors=anchors, **{name: first_pass[name] for name in ("words", "pairs", "type_votes")})


def _write_lexicon(totals_path: Path, output_path: Path) -> None:
    totals = _load_tables(totals_path)
    anchors, pairs = (
        BucketTable(totals[name].key_table, np.pad(quantize(totals[name].counts), (1, 0)))
        for name, quantize in (("anchors", quantize_anchor_counts), ("pairs", quantize_pair_counts))
    )
    Lexicon(totals["words"].key_table, anchors, pairs).save(output_path)


def _write_shard(totals_path: Path, split: str, read_pages: PageReader, output_path: Path) -> None:
    totals = _load_tables(totals_path)
    statistics = LinkStatistics(totals["words"].key_table, totals["anchors"], totals["pairs"], totals["type_votes"])
    pages = (page for page in read_pages() if page.text)
    examples = (create_wiki_examples(page, statistics, is_counted=split == TRAINING) for page in pages)
    write_examples(output_path, SCHEMA, examples)


def _sum_stored_tables(paths: Sequence[Path], name: str) -> CountTable:
    """Sum the table `name` over `paths`, holding only a few tables in memory at a time."""
    tables = (stored[name] for stored in map(_load_tables, paths) if name in stored)
    total = next(tables)
    for batch in batched(tables, _TABLES_PER_MERGE):
        total = sum_tables([total, *batch])
    return total


def _save_tables(path: Path, **tables: CountTable) -> None:
    arrays: dict[str, np.ndarray] = {}
    for name, table in tables.items():
        arrays |= {f"{name}.keys": table.keys, f"{name}.counts": table.counts}
    save_file(arrays, path)


@lru_cache(maxsize=1)
def _load_tables(path: Path) -> dict[str, CountTable]:
    arrays = load_file(path)
    names = {key.partition(".")[0] for key in arrays}
    return {name: CountTable(arrays[f"{name}.keys"], arrays[f"{name}.counts"]) for name in names}
