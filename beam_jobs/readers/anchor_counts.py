"""Reads tables of link counts with the columns `anchor`, `title` and `count`."""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from itertools import batched
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from beam_jobs.errors import InputError
from beam_jobs.io.lines import create_line_error
from beam_jobs.readers.ngrams.count_tables import parse_count, read_table_rows
from beam_jobs.readers.tabular.columns import normalize_column_name
from beam_jobs.readers.values import normalize_title
from warehouse.derive.link_tables import ANCHOR_COUNTS_SCHEMA

_BATCH_ROWS = 200_000
_COLUMN_NAMES = (("anchor", "surface", "mention"), ("title", "target", "entity"), ("count", "frequency"))


def check_anchor_files(paths: Iterable[str]) -> None:
    """Raise `InputError` unless each of `paths` starts like a table of link counts."""
    for path in map(Path, paths):
        if not path.is_file():
            raise InputError(f"{path}: {'not a regular file' if path.exists() else 'no such file'}")
        next(read_anchor_counts(path))


def write_anchor_counts(path: Path, output_path: Path) -> None:
    """Convert the table `path` to Parquet."""
    with pq.ParquetWriter(output_path, ANCHOR_COUNTS_SCHEMA, compression="zstd") as writer:
        for batch in batched(read_anchor_counts(path), _BATCH_ROWS, strict=False):
            writer.write_table(pa.table(list(zip(*batch, strict=True)), schema=ANCHOR_COUNTS_SCHEMA))


def read_anchor_counts(path: Path) -> Iterator[tuple[str, str, int]]:
    """Yield (anchor, title, count). Raise `InputError` at the first invalid line, or if there is no row."""
    indices, column_count, row_count = None, len(_COLUMN_NAMES), 0
    for line_number, quoted_cells in read_table_rows(path, lambda cells: bool(_parse_header(cells)), column_count):
        cells = list(map(_unquote_cell, quoted_cells))
        if indices is None:
            indices = _parse_header(cells)
            if indices:
                column_count = len(cells)
                continue
            indices = list(range(column_count))
        if not max(indices) < len(cells) <= column_count or (count := parse_count(cells[indices[2]])) is None:
            excerpt = "<TAB>".join(cells)[:80]
            raise create_line_error(path, line_number, f"expected an anchor, a title and an integer, got {excerpt!r}.")
        anchor = unicodedata.normalize("NFC", cells[indices[0]])
        title = normalize_title(cells[indices[1]].partition("#")[0])
        if anchor and title and count:
            row_count += 1
            yield anchor, title, count
    if not row_count:
        raise InputError(f"{path}: the table has no row with an anchor, a title and a count above 0")


def _parse_header(cells: Sequence[str]) -> list[int] | None:
    """Return the indices of the anchor, title and count columns, if `cells` name all three."""
    names = list(map(normalize_column_name, cells))
    indices = [next((names.index(name) for name in choices if name in names), -1) for choices in _COLUMN_NAMES]
    return None if -1 in indices else indices


def _unquote_cell(cell: str) -> str:
    """Undo a spreadsheet's quoting of a tab-separated cell. The quotes in `"Weird Al" Yankovic` are kept."""
    is_quoted = len(cell) > 1 and cell[0] == cell[-1] == '"' and '"' not in cell[1:-1].replace('""', "")
    return cell[1:-1].replace('""', '"') if is_quoted else cell
