"""The line structure of a page: sections, paragraphs and list items."""

import re

from beam_jobs.readers.mediawiki.wikitext.sentinels import REMOVED_TEXT

_HEADING = re.compile(r"\n(={1,6}+)([^\n]*)=[ \t]*+(?=\n)")
_SOURCE_WORDS = (
    r"(?:foot|end)?notes?|references?|sources?|citations?|bibliography|literature|links?|works cited|"
    r"further reading|external links?"
)
_APPENDIX = re.compile(
    r"see also|references?|external (?:links?|references|sources|resources)|(?:foot|end)notes?|works cited|"
    r"(?:further|additional|suggested|recommended) readings?|related (?:pages|articles)|other websites|"
    rf"(?:{_SOURCE_WORDS})(?:(?:,? and |, | & | ?/ ?)(?:{_SOURCE_WORDS})){{1,3}}"
)
# These titles can also head content ("Sources" of a river), so the section is removed only if it has no paragraph.
_AMBIGUOUS_APPENDIX = re.compile(
    rf"(?:(?:primary|secondary|general|other|cited|explanatory|selected|select) )?(?:{_SOURCE_WORDS})"
)
_PARAGRAPH = re.compile(r"\n(?:\w|\[\[(?![^\]|\n]{0,20}:))[^\n]{60}")
_WORD = re.compile(r"\w")
_BLANK = " \t" + REMOVED_TEXT


def strip_appendices(text: str) -> str:
    """Remove the sections that list sources and other pages, with their subsections."""
    headings = list(_HEADING.finditer(text))
    starts = [heading.start() for heading in headings] + [len(text)]
    sections = [text[: starts[0]]]
    dropped_level = None
    for heading, end in zip(headings, starts[1:], strict=True):
        level = len(heading[1])
        if dropped_level is not None and level > dropped_level:
            continue
        title = heading[2].strip("=': \t").lower()
        if _APPENDIX.fullmatch(title) or (
            _AMBIGUOUS_APPENDIX.fullmatch(title) and not _PARAGRAPH.search(text, heading.end(), end)
        ):
            dropped_level = max(level, 2)
        else:
            dropped_level = None
            sections.append(text[heading.start() : end])
    return "".join(sections)


def join_blocks(text: str) -> str:
    """Put each block on one line, separated by blank lines. Omit the headings of empty sections."""
    blocks: list[str] = []
    paragraph: list[str] = []
    pending_headings: list[tuple[int, str]] = []

    def add_block(block: str) -> None:
        if _WORD.search(block):
            if pending_headings:
                blocks.extend(title for _, title in pending_headings if title)
                pending_headings.clear()
            blocks.append(block)

    for raw_line in [*text.split("\n"), ""]:
        line = raw_line.strip(_BLANK)
        first_character = line[:1]
        is_heading = first_character == "=" and line[-1] == "="
        if first_character not in "*#:;|!" and not is_heading and not line.startswith("----"):
            if raw_line[0] != REMOVED_TEXT or "||" not in line:  # Otherwise a template began a table row.
                paragraph.append(raw_line)
            continue
        if paragraph:
            add_block(" ".join(paragraph))
            paragraph.clear()
        if is_heading:
            level = len(line) - len(line.lstrip("="))
            while pending_headings and pending_headings[-1][0] >= level:
                pending_headings.pop()
            pending_headings.append((level, line.strip("=" + _BLANK)))
        elif first_character == "-":
            add_block(line.lstrip("-"))
        elif first_character not in "|!":  # Skips the rows of a table that a template opened.
            add_block(raw_line.lstrip("*#:; \t"))
    return "\n\n".join(blocks)
