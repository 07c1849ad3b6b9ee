"""Neutralizes unclosed tags whose content is not prose, which would hide the rest of a document.

A parser closes such elements implicitly and does not report it, so the tags are paired in the source text.
"""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator

UNCLOSED_PREFIX = "unclosed-"
CLOSED_PREFIX = "closed-"
LESS_THAN = "\ufdd0"
"""A noncharacter that stands for a literal `<` while Markdown is rendered. An entity would show in code spans."""

CODE_TAGS = frozenset({"script", "style"})
RAW_TEXT_TAGS = CODE_TAGS | {"title", "textarea", "iframe", "noembed", "noframes", "xmp", "plaintext"}
CONTAINER_TAGS = frozenset({"nav", "pre", "template", "noscript", "svg", "select", "annotation", "annotation-xml"})
RUBY_TAGS = frozenset({"rt", "rp"})
"""Their end tags are optional in HTML."""

_HIDDEN_ELEMENT = re.compile(r"<(div|span|section|aside|form|ul|a)(?=\s)[^<>]*?\shidden[\s=>]", re.IGNORECASE)
_HTML_LINE_START = re.compile(r"[ \t>*+-]{0,40}(?:\d{1,9}[.)] +)?<")
_HTML_LINE_END = re.compile(r"[ \t]*+(?:<|$)", re.MULTILINE)
_BLANK_LINE = re.compile(r"\n[ \t]*+(?=\n)")
# CommonMark reads everything after such a line as HTML, up to an end tag that never comes.
_SELF_CLOSING_BLOCK = re.compile(r"^ {0,3}<(?:script|style|pre|textarea)\s[^<>]*/>", re.IGNORECASE | re.MULTILINE)
_MARKDOWN_TERMINATORS = {"<!--": "-->", "<?": "?>", "<![CDATA[": "]]>"}

type Tag = re.Match[str]
type Edit = tuple[int, int, str]


def repair_html(html: str) -> str:
    """Prefix the name of each unclosed tag with `UNCLOSED_PREFIX`, and mark the end tags of containers.

    Both edits are harmless inside a comment, script or attribute value.
    """
    edits: list[Edit] = []
    tags = _find_tags(html, RAW_TEXT_TAGS | CONTAINER_TAGS)
    for start_tag, end_tag in _pair_tags(tags, may_reopen=lambda _: False):
        name = start_tag["name"].lower()
        if end_tag is None:
            edits.append((start_tag.start("name"), start_tag.start("name"), UNCLOSED_PREFIX))
        elif name in CONTAINER_TAGS:
            # libxml2 ignores `</nav>` while a `<div>` inside it is open.
            edits.append((end_tag.start(), end_tag.start(), f"<{CLOSED_PREFIX}{name}/>"))
    return _escape_unterminated(_apply_edits(html, edits), "<!--", "-->", "&lt;")


def repair_markdown(markdown: str) -> str:
    """Replace the `<` of each tag that is mentioned in a sentence, rather than used, with `LESS_THAN`."""
    markdown = _SELF_CLOSING_BLOCK.sub("", markdown)
    for opener, terminator in _MARKDOWN_TERMINATORS.items():
        markdown = _escape_unterminated(markdown, opener, terminator, LESS_THAN)
    names = RAW_TEXT_TAGS | CONTAINER_TAGS | RUBY_TAGS
    tags = [tag for tag in _find_tags(markdown, names) if not markdown.endswith(("`", "\\"), 0, tag.start())]
    if not tags:
        return markdown
    line_starts = [0, *(match.end() for match in re.finditer("\n", markdown))]
    paragraph_ends = [match.start() for match in _BLANK_LINE.finditer(markdown)]

    def is_in_html_line(tag: Tag) -> bool:
        return bool(_HTML_LINE_START.match(markdown, line_starts[bisect_right(line_starts, tag.start()) - 1]))

    def is_element(start_tag: Tag, end_tag: Tag) -> bool:
        if bisect_right(paragraph_ends, start_tag.start()) == bisect_right(paragraph_ends, end_tag.start()):
            return is_in_html_line(start_tag) or start_tag["name"].lower() not in ("title", "textarea")
        return is_in_html_line(start_tag) and bool(_HTML_LINE_END.match(markdown, end_tag.end()))

    mentioned_tags: list[Tag] = []
    for start_tag, end_tag in _pair_tags(iter(tags), may_reopen=is_in_html_line):
        if end_tag is None or not is_element(start_tag, end_tag):
            mentioned_tags += filter(None, (start_tag, end_tag))
    return _apply_edits(markdown, [(tag.start(), tag.start() + 1, LESS_THAN) for tag in mentioned_tags])


def _find_tags(text: str, names: frozenset[str]) -> Iterator[Tag]:
    """Find the tags in `names`, and all tags of each name that has a `hidden` attribute somewhere."""
    hidden_names = {name.lower() for name in _HIDDEN_ELEMENT.findall(text)} if "hidden" in text else set()
    alternatives = "|".join(sorted(names | hidden_names))
    pattern = rf"<(?P<slash>/?)(?P<name>{alternatives})(?![^\s/>])[^<>]*+>?"
    return (tag for tag in re.finditer(pattern, text, re.IGNORECASE | re.ASCII) if not tag[0].endswith("/>"))


def _pair_tags(tags: Iterator[Tag], may_reopen: Callable[[Tag], bool]) -> Iterator[tuple[Tag, Tag | None]]:
    """Yield each start tag that hides its content with its end tag, or with None.

    A `<script>` inside an open script is part of the code, unless `may_reopen` accepts it.
    """
    open_tags: defaultdict[str, list[Tag]] = defaultdict(list)
    nested_in_code: defaultdict[str, list[Tag]] = defaultdict(list)
    for tag in tags:
        name = tag["name"].lower()
        stack = open_tags[name]
        if not tag["slash"]:
            is_code = name in CODE_TAGS and stack and not may_reopen(tag)
            (nested_in_code[name] if is_code else stack).append(tag)
        elif stack and _is_content_hidden(start_tag := stack.pop()):
            yield start_tag, tag
            yield from ((nested_tag, None) for nested_tag in nested_in_code.pop(name, ()))
    for stack in (*open_tags.values(), *nested_in_code.values()):
        yield from ((tag, None) for tag in stack if _is_content_hidden(tag))


def _is_content_hidden(tag: Tag) -> bool:
    name = tag["name"].lower()
    return name in RAW_TEXT_TAGS or name in CONTAINER_TAGS or name in RUBY_TAGS or bool(_HIDDEN_ELEMENT.match(tag[0]))


def _escape_unterminated(text: str, opener: str, terminator: str, less_than: str) -> str:
    index = text.rfind(terminator) + 1
    return text[:index] + text[index:].replace(opener, less_than + opener[1:])


def _apply_edits(text: str, edits: list[Edit]) -> str:
    segments: list[str] = []
    position = 0
    for start, end, replacement in sorted(edits):
        segments += (text[position:start], replacement)
        position = end
    return "".join([*segments, text[position:]])
