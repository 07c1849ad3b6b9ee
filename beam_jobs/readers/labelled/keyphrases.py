"""Read JSON Lines with `text` and gold `keyphrases`."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from beam_jobs.io.lines import create_line_error
from beam_jobs.readers.labelled.json_lines import get_first_value, read_rows
from beam_jobs.readers.labelled.names import format_default_id
from beam_jobs.readers.tabular.columns import ID_NAMES
from beam_jobs.readers.values import format_id
from ce_models.evaluation.keyphrases import KeyphraseDocument


def read_keyphrase_documents(path: Path) -> Iterator[KeyphraseDocument]:
    for line_number, row in read_rows(path):
        try:
            doc_id = format_id(get_first_value(row, *ID_NAMES)) or format_default_id(path, line_number)
            yield KeyphraseDocument(doc_id, _parse_text(row), _parse_keyphrases(row))
        except ValueError as error:
            raise create_line_error(path, line_number, error) from None


def _parse_text(row: dict[str, Any]) -> str:
    """Return the text, preceded by the title unless it starts with it."""
    text, title = get_first_value(row, "text", "abstract"), row.get("title")
    if not isinstance(text, str):
        raise ValueError('"text" is missing or not a string')
    return f"{title}\n\n{text}" if isinstance(title, str) and not text.startswith(title) else text


def _parse_keyphrases(row: dict[str, Any]) -> list[str]:
    phrases = get_first_value(row, "keyphrases", "keywords")
    if isinstance(phrases, str):
        phrases = re.split(r"[;\n]" if re.search(r"[;\n]", phrases) else ",", phrases)
    if not isinstance(phrases, list) or not all(isinstance(phrase, str) for phrase in phrases):
        raise ValueError('"keyphrases" is missing, or is neither a list of strings nor a string with semicolons')
    return [phrase.strip() for phrase in phrases if phrase.strip()]
