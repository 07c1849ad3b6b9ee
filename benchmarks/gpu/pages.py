"""Tagged wiki pages with their links and weak labels, in Parquet files that are small enough to copy to a GPU host."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from ce_models.documents import Document, LabelledDocument, Offsets, Tagging
from ce_models.extractors.fast.pages import TrainingPage

PAGES_PER_GROUP = 50

_SORTED_COLUMNS = ("starts", "sentence_starts", "entity_starts", "entity_ends")


def write_pages(pages: Sequence[TrainingPage], path: Path) -> None:
    """Write `pages` with delta-encoded offsets, which compress several times better."""
    rows = []
    for page in pages:
        assert page.tagging
        row = {name: value for name, value in asdict(page.tagging).items() if name != "level"}
        row["starts"] = np.column_stack([row["starts"], row.pop("ends")])
        row |= {name: _encode_offsets(row[name]) for name in _SORTED_COLUMNS}
        row |= {"links": _encode_offsets(page.links), "weak_labels": _encode_offsets(page.weak_labels)}
        rows.append(row | {"text": page.text, "targets": page.targets})
    table = pa.Table.from_pylist(rows)
    pq.write_table(table, path, row_group_size=PAGES_PER_GROUP, compression="zstd", compression_level=12)


def count_groups(path: Path) -> int:
    return pq.read_metadata(path).num_row_groups


def list_groups(path: Path, max_count: int) -> range:
    return range(min(max_count, count_groups(path)))


def read_pages(path: Path, group: int) -> list[TrainingPage]:
    pages = []
    for row in pq.ParquetFile(path).read_row_group(group).to_pylist():
        columns: dict[str, Any] = {name: np.cumsum(row[name], dtype=np.int64).tolist() for name in _SORTED_COLUMNS}
        columns |= {"starts": columns["starts"][::2], "ends": columns["starts"][1::2]}
        tagging = Tagging(tags=row["tags"], entity_labels=row["entity_labels"], **columns)
        links, weak_labels = _decode_spans(row["links"]), _decode_spans(row["weak_labels"])
        pages.append(TrainingPage(row["text"], links, row["targets"], tagging, weak_labels))
    return pages


def read_documents(path: Path, group: int, label_field: str = "links") -> list[LabelledDocument]:
    """Read the row group `group`, with the spans in `label_field`: "links" or "weak_labels"."""
    return [
        LabelledDocument(f"{group}-{index}", Document(page.text, page.tagging), getattr(page, label_field))
        for index, page in enumerate(read_pages(path, group))
    ]


def _encode_offsets(offsets: Sequence) -> list[int]:
    return np.diff(np.array(offsets, dtype=np.int64).ravel(), prepend=0).tolist()


def _decode_spans(differences: Sequence[int]) -> list[Offsets]:
    return [(start, end) for start, end in np.cumsum(differences, dtype=np.int64).reshape(-1, 2).tolist()]
