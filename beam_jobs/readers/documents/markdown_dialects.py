"""Converts the Markdown of documentation sites to CommonMark.

No parser reads all of these dialects, and a file does not say which one it is in. Their syntax does not conflict.
"""

import re
from collections.abc import Iterator

from beam_jobs.readers.documents.markdown_tags import (
    CONTAINER_START,
    find_closed_names,
    replace_tags,
    strip_code_elements,
)

_FENCE = re.compile(r"^[ \t>]*+(?:(?:[*+-]|\d++[.)]) ++)?(?P<fence>`{3,}+|~{3,}+)(?P<info>[^`\n]*+)$", re.MULTILINE)
_PROSE_DIRECTIVE = re.compile(
    r"\s*\{(?:admonition|attention|caution|danger|error|hint|important|note|seealso|tip|warning|dropdown|tab-set"
    r"|tab-item|card|grid|grid-item-card|topic|sidebar|margin|versionadded|versionchanged|deprecated)\}"
)
_MODULE_STATEMENT = re.compile(
    r"""^(?:import\s++(?:(?:[\w$]++,?\s*+)?(?:\{[^{}]*+\}|\*\sas\s[\w$]++)?\s*+from\s*+)?["'][^\n]*+"""
    r"|export\s(?:default\s[^\n]*[;{(]$|(?:const|let|var)\s[\w$]++\s?=|(?:async\s)?function\s|\{)"
    r"[^\n]*+(?:\n++[ \t)}\]][^\n]*+)*+)",
    re.MULTILINE,
)
_ANNOTATION = re.compile(
    r"\{(?::[^{}\n]*+| ?(?:[#.][A-Za-z][\w:.-]*+|(?:width|height|target|align|loading)=)[^{}\n]*+)\}(?!`)"
    r"|\[!\w++\][+-]?(?![(\[])|^(?:\[\[?(?:toc|TOC|_TOC_)\]\]?|\([\w:.-]++\)=|[ \t]*+--8<--[^\n]*+)$",
    re.MULTILINE,
)
_ALERT_TITLE = re.compile(r"^([ \t]*+>[ \t>]*+)\[!\w++\][+-]? ++(\S.*)(?=\n[ \t]*+>)", re.MULTILINE)
_ROLE = re.compile(r"\{[a-z][\w:-]{0,30}\}`~?([^`<\n]++)(?:<[^`\n]*+)?`")
_CONTAINER_LINE = re.compile(
    rf"""(?P<prefix>[ \t>]*+(?:(?:[*+-]|\d++[.)])\ ++)?)(?:
        {CONTAINER_START}(?P<tag>.*)
        | (?:(?:!!!|\?\?\?\+?)\ *+[\w-]++(?:[\w -]*+(?="))?|===[!+]?\ ++(?="))(?P<mkdocs>.*)
        | (?::{{3,}}+|/{{3,}}+(?=\ \w++(?:\ \||$)|$))\ *+(?:\{{[^{{}}]*+\}}|[\w.-]*+)(?P<directive>.*)
    )""",
    re.VERBOSE,
)
_CONTAINER_MARKERS = (CONTAINER_START, ":::", "!!!", "???", "=== ", "===! ", "===+ ", "///")
_DIRECTIVE_OPTION = re.compile(r"\s*+:[\w-]++:(?: .*)?")
_DIRECTIVE_ATTRIBUTES = re.compile(r"\{[^{}]*+\}")


def convert_to_commonmark(markdown: str) -> str:
    markdown = strip_code_elements(markdown.replace(CONTAINER_START, ""))
    sections = list(_split_fenced_code(markdown))
    closed_names = find_closed_names(markdown)
    prose = [_MODULE_STATEMENT.subn("", text) for text in sections[::2]]
    is_mdx = any(count for _, count in prose) or any(name[0].isupper() for name in closed_names)
    sections[::2] = [_strip_annotations(replace_tags(text, closed_names, is_mdx=is_mdx)) for text, _ in prose]
    if any(marker in text for text in sections[::2] for marker in _CONTAINER_MARKERS):
        return "\n".join(_unwrap_containers(sections)).replace(CONTAINER_START, "")
    return "".join(sections)


def _split_fenced_code(markdown: str) -> Iterator[str]:
    """Yield prose and fenced code alternately. The fences of a MyST directive with prose become `:::`."""
    prose: list[str] = []
    directive_fences: list[str] = []
    open_fence, position = "", 0
    for line in _FENCE.finditer(markdown):
        fence, is_bare = line["fence"], not line["info"].strip()
        if open_fence:
            if is_bare and fence.startswith(open_fence):
                yield markdown[position : line.end()]
                open_fence, position = "", line.end()
            continue
        if is_bare and directive_fences[-1:] == [fence]:
            directive_fences.pop()
        elif _PROSE_DIRECTIVE.match(line["info"]):
            directive_fences.append(fence)
        else:
            yield "".join([*prose, markdown[position : line.start()]])
            prose, open_fence, position = [], fence, line.start()
            continue
        prose += (markdown[position : line.start("fence")], ":::")
        position = line.end("fence")
    yield "".join([*prose, markdown[position:]])


def _strip_annotations(text: str) -> str:
    """Remove attribute lists, alert types and labels, and replace MyST roles with their text."""
    text = _ROLE.sub(lambda role: role[1].strip(), text) if "}`" in text else text
    text = _ALERT_TITLE.sub(r"\1\2\n\1", text) if "[!" in text else text
    segments = text.split("`")
    segments[::2] = [_ANNOTATION.sub("", segment) for segment in segments[::2]]
    return "`".join(segments)


def _unwrap_containers(sections: list[str]) -> Iterator[str]:
    """Yield the lines of `sections`, with the title in place of a container's start line, and its content dedented."""
    code_lines: set[int] = set()
    line_index = 0
    for index, section in enumerate(sections):
        line_count = section.count("\n")
        if index % 2:
            code_lines.update(range(line_index, line_index + line_count + 1))
        line_index += line_count

    containers: list[tuple[int, int]] = []
    """The indentation of each open container's start line, and the total that is removed from its content."""
    start_indent: int | None = None
    for line_index, line in enumerate("".join(sections).split("\n")):
        content = line.lstrip(" \t")
        is_code = line_index in code_lines
        if not content or (start_indent is not None and not is_code and _DIRECTIVE_OPTION.fullmatch(line)):
            yield ""
            continue
        indent = len(line[: -len(content)].expandtabs(4))
        while containers and indent <= containers[-1][0]:
            containers.pop()
        shift = containers[-1][1] if containers else 0
        if start_indent is not None and indent > start_indent:
            shift += indent - start_indent
            containers.append((start_indent, shift))
        line, start_indent = " " * (indent - shift) + content, None
        if not is_code and (start := _CONTAINER_LINE.match(line)):
            prefix = start["prefix"]
            title = start["tag"] or _DIRECTIVE_ATTRIBUTES.sub("", start["mkdocs"] or start["directive"] or "")
            start_indent = indent + len(prefix.lstrip(" "))
            blank_line = ">" * prefix.count(">")
            yield from (blank_line, prefix + title.strip(' "[]|:'), blank_line)
        else:
            yield line
