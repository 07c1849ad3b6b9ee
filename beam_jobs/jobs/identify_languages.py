"""Adds languages to documents that an earlier release stored without them."""

from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from ce_models.languages.identification import identify_languages
from warehouse import schemas


def write_with_languages(part: Path, versions: Sequence[int], output_path: Path) -> None:
    """Copy the document part `part`, with the languages of the documents in `versions`."""
    table = schemas.read_table(part)
    columns = dict(zip(table.column_names, table.columns, strict=True))
    is_selected = pc.is_in(table["version"], pa.array(versions, pa.int64())).combine_chunks()
    languages = pa.array(identify_languages(table["text"].filter(is_selected).to_pylist()), pa.string())
    stored_languages = columns.get("language", pa.nulls(len(table), pa.string()))
    columns["language"] = pc.replace_with_mask(stored_languages, is_selected, languages)
    columns.setdefault("row_hash", pa.nulls(len(table), pa.int64()))
    schemas.write_table(pa.table(columns, schemas.DOCUMENTS), output_path)
