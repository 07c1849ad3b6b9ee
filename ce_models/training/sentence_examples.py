"""Sentence examples in a training directory. They hold strings, because the vocabulary is built at training time."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import pyarrow as pa

from ce_models.text.sentences import Example
from ce_models.training.dataset import read_examples, write_examples

SCHEMA = pa.schema(
    [
        ("length", pa.int32()),
        ("words", pa.list_(pa.string())),
        ("tags", pa.list_(pa.string())),
        ("stretches", pa.list_(pa.list_(pa.int32(), 2))),
        ("types", pa.list_(pa.string())),  # Parallel to the spans in "stretches".
    ]
)


def write_sentences(path: Path, examples: Iterable[tuple[int, Example]]) -> None:
    """Write `examples`, which are pairs of a length for batching and a sentence."""
    rows = [
        dict(zip(SCHEMA.names, (length, words, tags, spans, list(map(types.get, spans))), strict=True))
        for length, (words, tags, spans, types) in examples
    ]
    write_examples(path, SCHEMA, [pa.RecordBatch.from_pylist(rows, SCHEMA)])


def read_sentences(batch: pa.RecordBatch) -> list[Example]:
    sentences = []
    for row in batch.to_pylist():
        spans = list(map(tuple, row["stretches"]))
        types = {span: name for span, name in zip(spans, row.get("types", ()), strict=False) if name}
        sentences.append(Example(row["words"], row["tags"], spans, types))
    return sentences


def count_values(split_directory: Path, column: str) -> Counter[str]:
    """Count the non-null values of `column` ("words", "tags" or "types") in a split."""
    total: Counter[str] = Counter()
    for block in read_examples(split_directory):
        if column not in block.schema.names:  # An interrupted training run may predate the column "types".
            continue
        values, counts = block[column].flatten().drop_null().value_counts().flatten()
        total.update(dict(zip(values.to_pylist(), counts.to_pylist(), strict=True)))
    return total
