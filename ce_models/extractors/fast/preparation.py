"""The `Preparation` for fine-tuning on fully labelled documents. Only the `LINK` head learns the labels."""

import json
from dataclasses import asdict, replace
from functools import lru_cache, partial
from pathlib import Path

import numpy as np
import pyarrow as pa

from ce_models.documents import LabelledDocument
from ce_models.extractors.fast.config import OptimizerConfig
from ce_models.extractors.fast.examples import SCHEMA, create_labelled_examples
from ce_models.extractors.fast.features import compute_word_keys
from ce_models.extractors.fast.lexicon import LEXICON_FILE, KeyTable, Lexicon
from ce_models.extractors.fast.link_statistics import CountTable, sum_tables
from ce_models.extractors.fast.pages import TokenizedPage, to_token_spans
from ce_models.extractors.fast.type_labels import UNTYPED
from ce_models.loading.overrides import apply_overrides
from ce_models.text.tokenizer import tokenize
from ce_models.training.dataset import INITIAL_MODEL, TRAINING, TrainerConfig, TrainingConfig, write_examples
from ce_models.training.preparation import JobRunner, PreparationRequest, ShardReader, Splits, create_example_writers
from ce_models.training.segments import split_into_segments

TYPES_FILE = "types.json"

_SEGMENT_CHARACTERS = 1_000
_MIN_WORD_COUNT = 2
_MAX_NEW_WORDS = 40_000

_load_cached_lexicon = lru_cache(maxsize=1)(Lexicon.load)


def create_config(request: PreparationRequest) -> TrainingConfig:
    defaults = [OptimizerConfig(), TrainerConfig(epochs=20, batch_tokens=512, patience=10)]
    optimizer_config, schedule = apply_overrides(defaults, request.overrides)
    return TrainingConfig(architecture="fast", schedule=schedule, settings={"adaptation": asdict(optimizer_config)})


def prepare_dataset(
    request: PreparationRequest, config: TrainingConfig, splits: Splits, directory: Path, run_job: JobRunner
) -> None:
    lexicon_path = directory / LEXICON_FILE
    run_job("counting words", {lexicon_path: partial(_write_lexicon, splits, directory / INITIAL_MODEL)})
    run_job("listing types", {directory / TYPES_FILE: partial(_write_types, splits)})
    run_job("writing examples", create_example_writers(splits, directory, partial(_write_shard, directory)))


def read_types(directory: Path) -> list[str]:
    """Return the types that the labels of the training `directory` have."""
    return json.loads((directory / TYPES_FILE).read_bytes())


def _write_types(splits: Splits, output_path: Path) -> None:
    documents = (labelled for read_shard in splits[TRAINING] for labelled in read_shard())
    types = {label.type for labelled in documents for label in labelled.labels.values() if label.type}
    output_path.write_text(json.dumps(sorted(types)), encoding="utf-8")


def _write_lexicon(splits: Splits, initial_directory: Path, output_path: Path) -> None:
    """Write the initial model's lexicon, extended by the most frequent training words that it lacks."""
    lexicon, tables = Lexicon.load(initial_directory / LEXICON_FILE), []
    for read_shard in splits[TRAINING]:
        keys = compute_word_keys(tokenize([labelled.document.text for labelled in read_shard()]))
        keys, counts = np.unique(keys[lexicon.words.find_rows(keys) == 0], return_counts=True)
        tables.append(CountTable(keys, counts[:, None].astype(np.int32)))
    new_words = sum_tables(tables)
    new_words = new_words.take_rows(new_words.counts[:, 0] >= _MIN_WORD_COUNT).take_most_frequent(_MAX_NEW_WORDS)
    replace(lexicon, words=KeyTable(np.union1d(lexicon.words.keys, new_words.keys))).save(output_path)


def _write_shard(directory: Path, _split: str, read_shard: ShardReader, output_path: Path) -> None:
    lexicon = _load_cached_lexicon(directory / LEXICON_FILE)
    type_indices = {name: index for index, name in enumerate(read_types(directory))}

    def create_examples(segment: LabelledDocument) -> pa.RecordBatch:
        page = TokenizedPage.from_text(segment.document.text, segment.spans)
        types = np.full(len(page.candidates.first), UNTYPED)
        for type_name in type_indices.keys() & {label.type for label in segment.labels.values()}:
            offsets = [span for span, label in segment.labels.items() if label.type == type_name]
            types[page.match_candidates(to_token_spans(page.tokens, offsets))] = type_indices[str(type_name)]
        return create_labelled_examples(page, types, lexicon)

    # Examples are split only at paragraphs, and a file with one sentence per line is a single paragraph.
    segments = (segment for labelled in read_shard() for segment in split_into_segments(labelled, _SEGMENT_CHARACTERS))
    write_examples(output_path, SCHEMA, map(create_examples, segments))
