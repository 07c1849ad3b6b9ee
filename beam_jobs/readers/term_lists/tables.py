"""Reads a term list with one term per line, or a table of terms with identifiers and statuses."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from beam_jobs.errors import InputError
from beam_jobs.io.formats import Format, detect_format
from beam_jobs.io.lines import create_line_error, split_lines
from beam_jobs.io.text import NOT_TEXT, decode_text, is_binary, read_text_blocks
from beam_jobs.readers.tabular.columns import find_column, normalize_column_name
from beam_jobs.readers.tabular.csv_dialect import (
    SAMPLE_LINES,
    Dialect,
    drop_trailing_empty_cells,
    find_header,
    infer_dialect,
    parse_declared_delimiter,
    read_sample_lines,
)
from beam_jobs.readers.tabular.csv_scanner import scan_rows, split_cells
from beam_jobs.readers.term_lists.entries import UNREVIEWED, TermEntry, parse_status
from warehouse.output.row_formats import unescape_formula

_TERM_NAMES = ("term", "terms", "preferredterm", "preflabel", "preferredlabel", "termname", "stopword", "stopwords")
# These can also be terms, so they count as column names only with further evidence.
_AMBIGUOUS_TERM_NAMES = (
    *("concept", "label", "name", "phrase", "keyword", "word", "text"),
    *("conceptname", "concepts", "labels", "names", "phrases", "keywords", "words", "vocabulary"),
)
_IDENTIFIER_NAMES = ("identifier", "id", "termid", "conceptid", "code", "uri", "iri", "curie", "cui")
_STATUS_NAMES = ("status", "decision", "review", "reviewstatus", "termstatus")
_DESCRIPTION_NAMES = (
    *("definition", "description", "meaning", "explanation", "note", "notes", "comment", "comments", "example"),
    *("synonym", "synonyms", "abbreviation", "translation", "category", "domain", "source", "frequency", "count"),
)

_HEADER_ADVICE = "Add or edit the header row: name the column of terms 'term', and any column of identifiers 'id'."
_IDENTIFIER_PATTERN = re.compile(r"(?=.*[\d:])\S+")
_SERIAL_NUMBER = re.compile(r"(?:[A-Za-z]+[-_:]?)?\d+|https?://\S+")
# "# of units" and "#hashtag" can be terms or column names, and a line with a quote can end a quoted cell.
_COMMENT_OR_FENCE = re.compile(rb"(?:\xef\xbb\xbf)?(?:# (?![Oo]f |[Tt]erm\b|.*\x22)|```\w*\s*$)")
_QUOTED_CELL = re.compile(r'(?<![^,;])"(?:[^"]|"")*+"')
# Excludes the commas of "valve, safety" and "1,2-dichloroethane".
_LIKELY_DELIMITER = re.compile(r"[,;](?! )(?![\w,']{1,8}-[^\W\d]{2})")

type _NumberedRow = tuple[int, list[str]]


def read_table_entries(path: Path, *, require_status: bool = False) -> list[TermEntry]:
    """Return the entries of `path` in file order. Without a header, only .csv is split at commas."""
    file_format = detect_format(path.name)
    is_table = file_format in (Format.CSV, Format.TSV)
    lines = [b"" if _COMMENT_OR_FENCE.match(line) else line for line in split_lines(read_text_blocks(path))]
    sample = read_sample_lines(lines)
    if is_binary("".join(sample)):
        raise InputError(f"{path}: {NOT_TEXT}. Save it as CSV, or as text with one term per line.")

    header = find_header(sample, _has_term_column)
    column_names = header.cells if header and _is_term_header(list(header.cells), is_table) else ()
    status_indices = [index for index, name in enumerate(column_names) if normalize_column_name(name) in _STATUS_NAMES]
    key_index = column_names.index(name) if (name := find_column(column_names, ["conceptkey"])) else None
    if require_status and not status_indices:
        raise InputError(
            f"{path}: no header row with the columns 'concept' and 'status'. "
            "Edit the output of `conceptmill terms --format csv`."
        )
    if header and column_names:
        dialect, header_line_count = header.dialect, header.last_line
        term_index = header.cells.index(find_column(header.cells, _TERM_NAMES + _AMBIGUOUS_TERM_NAMES) or "")
        identifier_column = find_column(header.cells, _IDENTIFIER_NAMES)
        identifier_index = header.cells.index(identifier_column) if identifier_column else None
    else:
        dialect = _infer_headerless_dialect(path, sample, is_csv=file_format is Format.CSV)
        header_line_count = 1 if parse_declared_delimiter(sample) else 0
        term_index, identifier_index = 0, 1
        sample_rows = list(islice(_parse_rows(path, lines, dialect, header_line_count), SAMPLE_LINES))
        _check_headerless_rows(path, sample_rows, is_table)

    entries = []
    for line_number, cells in _parse_rows(path, lines, dialect, header_line_count):
        if len(cells) > dialect.column_count and dialect.delimiter != "\t":
            raise create_line_error(
                path,
                line_number,
                f"{len(cells)} fields, expected {dialect.column_count}. "
                f"Quote each term that contains {dialect.delimiter!r}, or add a header row.",
            )
        if term := _get_cell(cells, term_index):
            # A reviewer may add a column beside the one that `terms` wrote.
            statuses = [parse_status(_get_cell(cells, index)) for index in status_indices]
            status = max(reversed(statuses), key=lambda status: status != UNREVIEWED, default=None)
            identifier, key = (_get_cell(cells, index) or None for index in (identifier_index, key_index))
            entries.append(TermEntry(term, identifier, status, line_number, concept_key=key))
    return entries


def _get_cell(cells: list[str], index: int | None) -> str:
    return unescape_formula(cells[index]) if index is not None and index < len(cells) else ""


def _has_term_column(cells: list[str]) -> bool:
    names = set(map(normalize_column_name, cells))
    has_other_column = not names.isdisjoint(_IDENTIFIER_NAMES + _STATUS_NAMES + _DESCRIPTION_NAMES)
    return not names.isdisjoint(_TERM_NAMES + _AMBIGUOUS_TERM_NAMES if has_other_column else _TERM_NAMES)


def _is_term_header(cells: list[str], is_table: bool) -> bool:
    if len(cells) > 1:
        return _has_term_column(cells)
    is_capitalized_name = cells[0][0].isupper() and normalize_column_name(cells[0]) in _AMBIGUOUS_TERM_NAMES
    return is_table and (is_capitalized_name or _has_term_column(cells))


def _check_headerless_rows(path: Path, rows: list[_NumberedRow], is_table: bool) -> None:
    """Raise `InputError` if `rows` seem to have an unknown header, a title or swapped columns."""
    rows = [(line_number, cells) for line_number, cells in rows if cells]
    wide_rows = [(line_number, cells) for line_number, cells in rows if len(cells) > 1]
    if not wide_rows and not (is_table and rows):
        return
    # Title rows above a header have one cell.
    (first_line, first_cells), *other_rows = wide_rows or rows

    known_names = _AMBIGUOUS_TERM_NAMES + (_IDENTIFIER_NAMES + _DESCRIPTION_NAMES if wide_rows else ())
    has_column_name = any(normalize_column_name(cell) in known_names for cell in first_cells)
    is_above_identifiers = bool(wide_rows) and any(
        all(map(_IDENTIFIER_PATTERN.fullmatch, column))
        for column in zip(*(cells for _, cells in other_rows), strict=False)
    )
    if (has_column_name or is_above_identifiers) and not any(map(_IDENTIFIER_PATTERN.fullmatch, first_cells)):
        excerpt = ", ".join(repr(cell[:60]) for cell in first_cells[:10])
        raise create_line_error(
            path, first_line, f"cannot infer whether {excerpt} is a header or a term. {_HEADER_ADVICE}"
        )

    title_rows = [(line_number, cells) for line_number, cells in rows if line_number < first_line]
    has_gap_after_title = bool(title_rows) and title_rows[-1][0] < first_line - 1
    if is_table and has_gap_after_title and len(title_rows) + len(wide_rows) == len(rows):
        title_line, (title,) = title_rows[0]
        cause = f"cannot infer whether {title[:60]!r} is a title or a term. {_HEADER_ADVICE}"
        raise create_line_error(path, title_line, cause)

    if wide_rows and all(
        _SERIAL_NUMBER.fullmatch(cells[0]) and not _IDENTIFIER_PATTERN.fullmatch(cells[1]) for _, cells in wide_rows
    ):
        cause = f"{first_cells[0]!r} looks like an identifier, not a term. {_HEADER_ADVICE}"
        raise create_line_error(path, first_line, cause)


def _infer_headerless_dialect(path: Path, sample: list[str], is_csv: bool) -> Dialect:
    if declared_delimiter := parse_declared_delimiter(sample):
        return Dialect(declared_delimiter, 2)
    lines = [line for line in sample if line.strip()]
    unquoted_lines = [_QUOTED_CELL.sub("", line.rstrip("\r")) if is_csv else line for line in lines]
    delimiter_matches = list(filter(None, map(_LIKELY_DELIMITER.search, unquoted_lines)))
    tab_line_count = sum("\t" in line.strip() for line in unquoted_lines)
    # CSV writers do not quote a cell that contains a tab.
    if tab_line_count and not (is_csv and len(delimiter_matches) > tab_line_count):
        return infer_dialect(lines, "\t", 2)
    if not is_csv:
        return Dialect(None, 1)
    for delimiter in ";,":
        if unquoted_lines and all(delimiter in line for line in unquoted_lines):
            return Dialect(delimiter, 2)
    # In locales whose list separator is a semicolon, a spreadsheet saves one column without quoting its commas.
    if not delimiter_matches:
        return Dialect(None, 1)
    if 2 * len(delimiter_matches) >= len(unquoted_lines):
        return Dialect(delimiter_matches[0][0], 2)
    raise InputError(
        f"{path}: cannot infer whether {delimiter_matches[0].string!r} is one term, or a term and its identifier. "
        "Add a header row: 'term', or 'term,identifier'."
    )


def _parse_rows(path: Path, lines: list[bytes], dialect: Dialect, header_line_count: int) -> Iterator[_NumberedRow]:
    for _, line_number, data, quoting in scan_rows(str(path), lines, dialect, header_line_count=header_line_count):
        if quoting == "malformed":
            raise create_line_error(path, line_number, "a quote is not closed")
        try:
            cells = split_cells(decode_text(data), quoting, dialect)
        except ValueError as error:
            raise create_line_error(path, line_number, error) from None
        yield line_number, drop_trailing_empty_cells([" ".join(cell.replace("\0", "").split()) for cell in cells])
