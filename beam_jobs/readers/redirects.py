"""Reads redirects between titles from JSON Lines with the keys `from` and `to`."""

from pathlib import Path

from beam_jobs.io.lines import create_line_error
from beam_jobs.io.text import read_text_blocks
from beam_jobs.readers.tabular.columns import normalize_column_name
from beam_jobs.readers.tabular.json import iter_json_rows, parse_object
from beam_jobs.readers.tabular.json_scanner import has_multiline_objects
from beam_jobs.readers.values import normalize_title


def read_redirects(path: Path) -> dict[str, str]:
    """Return the target of each redirect, as normalized titles. Raise `InputError` at an invalid row."""
    redirects, is_multiline = {}, has_multiline_objects(next(read_text_blocks(path)))
    for line_number, data in iter_json_rows(str(path), read_text_blocks(path), is_multiline):
        try:
            values = parse_object(data)
        except ValueError as error:
            raise create_line_error(path, line_number, error) from None
        if values is None:
            continue
        row = {normalize_column_name(key): value for key, value in values.items()}
        title, target = (isinstance(row.get(key), str) and normalize_title(row[key]) for key in ("from", "to"))
        if not title or not target:
            raise create_line_error(path, line_number, 'expected an object with the strings "from" and "to"')
        redirects[title] = target
    return redirects
