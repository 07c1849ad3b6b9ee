"""Remove tables in wiki and HTML syntax."""

import re

# "|}}" ends a template call, and "|}}}" a table inside one.
_WIKI_DELIMITER = re.compile(
    r"\n(?:[ \t:\x01]|<[^<>\n]*+>)*+(?:(\{\|)|\|\}(?!\}(?!\}))|\{\{(?i:end|end box|end table|s-end)\}\})"
)
_HTML_DELIMITER = re.compile(r"<(?:(table)|/table)(?=[\s>])[^<>]*+>", re.IGNORECASE)
_END_OF_ROWS = re.compile(r"\n=|\n\n(?=[^\s|!<])|\Z")


def strip_wiki_tables(text: str) -> str:
    return _strip_tables(text, _WIKI_DELIMITER) if "{|" in text else text


def strip_html_tables(text: str) -> str:
    return _strip_tables(text, _HTML_DELIMITER)


def _strip_tables(text: str, delimiter_pattern: re.Pattern[str]) -> str:
    open_starts: list[int] = []
    tables: list[tuple[int, int | None]] = []
    for delimiter in delimiter_pattern.finditer(text):
        if delimiter[1]:
            open_starts.append(delimiter.start())
        elif open_starts:
            tables.append((open_starts.pop(), delimiter.end()))
    tables += [(start, None) for start in open_starts]

    output = []
    position = 0
    for start, end in sorted(tables):
        if start >= position:
            output.append(text[position:start])
            # A template often closes a table, so an unclosed table ends after its rows, not with the page.
            position = end or next(_END_OF_ROWS.finditer(text, start + 1)).start()
        elif end:
            position = max(position, end)
    output.append(text[position:])
    return "\n\n".join(output)
