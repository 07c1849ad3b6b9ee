"""The input files of these benchmarks."""

import json
from collections.abc import Iterable
from pathlib import Path

import duckdb

from ce_models.batching import batch_by_size
from ce_models.text.characters import normalize_text

_MAX_PARAGRAPH_CHARACTERS = 5_000
"""The tagger splits longer paragraphs, so its results on them would differ from spaCy's."""


def load_paragraphs(path: Path, word_count: int) -> list[str]:
    """Return paragraphs with `word_count` words in all, from the field `text` of the JSON Lines file `path`."""
    result = duckdb.connect().execute("SELECT text FROM read_json(?)", [str(path)])
    lines = (line.strip() for (text,) in iter(result.fetchone, None) for line in normalize_text(text)[0].split("\n"))
    paragraphs = (line for line in lines if 0 < len(line) <= _MAX_PARAGRAPH_CHARACTERS)
    return next(batch_by_size(paragraphs, lambda text: len(text.split()), word_count))


def write_documents(path: Path, texts: Iterable[str]) -> Path:
    with path.open("w", encoding="utf-8") as file:
        for index, text in enumerate(texts):
            print(json.dumps({"id": f"document-{index}", "text": text}), file=file)
    return path
