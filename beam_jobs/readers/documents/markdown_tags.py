"""Removes the template tags of site generators from Markdown: Hugo shortcodes, Liquid and Jinja tags, and MDX."""

import re
from collections.abc import Collection

CONTAINER_START = "\ufdd1"
"""A noncharacter that replaces a start tag. The lines below it may be indented without being code."""

_ATTRIBUTE = re.compile(r"""(?<![\w-])([\w-]++)\s*+=\s*+(?:"([^"]*+)"|'([^']*+)'|([\w.-]++))""")
_QUOTED_WORDS = re.compile(r'\s*+"([^\W\d][\w -]*+)"')
_INLINE_TEXT_ATTRIBUTES = ("text", "label", "title", "term", "name")
_BLOCK_TEXT_ATTRIBUTES = ("title", "caption", "summary", "description", "content", "text")
_BRANCH_TAGS = ("else", "elsif", "elif", "when")
_LOOKUP_SHORTCODES = ("ref", "relref", "param", "heading", "include", "icon", "link", "post_url", "img", "image")

_CODE_NAMES = "highlight|mermaid|comment|code|codeblock|code-block|code-toggle|katex|math|plantuml|chart"
_OPENER = r"(?<!`)\{(?:\{[<%]|%-?)\s*+"
_CLOSER = r"(?:[>%]\}|-?%)\}"
_NAME_WITH_LANGUAGE = r"[\w-]++[^{}\n]*?\scodelang="
# The content stops at the next tag of the same kind, so unclosed tags cost linear time.
_CODE_ELEMENT = re.compile(
    rf"{_OPENER}(?=(?:{_CODE_NAMES})(?![\w-])|{_NAME_WITH_LANGUAGE})(?P<name>[\w-]++)"
    rf"(?:[^{{]++|(?!{_OPENER}(?:(?:/\s*+|end)?(?P=name)(?![\w-])|{_NAME_WITH_LANGUAGE}))\{{)*+"
    rf"{_OPENER}(?:/\s*+|end)(?P=name)\s*+{_CLOSER}"
)

_BRACES = r"\{[^{}]*+\}"
for _ in range(3):
    _BRACES = rf"\{{(?:[^{{}}]++|{_BRACES})*+\}}"
_TAG_BODY = r"""(?:[^{}%>]++|[%>](?!\})|\{\{[^{}<%]*+\}\}|\{[^{}%]*+\})*+"""
_TOKEN = re.compile(
    r"(?=[`{<])(?:(?P<code>(?<!`)(?P<ticks>`{1,3}+)"
    r"(?:[^`\n]++|\n(?![ \t]*+\n)|(?!(?P=ticks)(?!`))`++){0,50}+(?P=ticks))"
    rf"|(?P<shortcode>\{{(?:\{{[<%]|%-?)\s*+(?P<end>/|end(?=\w))?\s*+(?P<name>[\w./-]*+)(?P<body>{_TAG_BODY}){_CLOSER})"
    r"|(?P<expression>\{\{[^{}\n]{0,300}\}\}|\{/\*[^{}]*?\*/\}|\{#\s[^{}]*?#\}|\{(?:props|frontMatter)\.[\w.]++\})"
    r"""|\{(?P<quote>["'])(?P<literal>[^{}"'\n]*+)(?P=quote)\}"""
    r"|<(?P<slash>/?)(?P<element>[A-Za-z][\w.]*+)"
    rf"""(?P<attributes>\s(?:[^<>{{}}"']++|"[^"]*+"|'[^']*+'|{_BRACES}){{0,200}}+|/?)>)"""
)
_SHORTCODE_IN_CODE = re.compile(r"\{\{<(?!/\*)[^{}]*?>\}\}")
_END_TAG = re.compile(r"</([A-Z][\w.]*+)\s*>|\{(?:\{[<%]|%-?)\s*+(?:/|end)\s*+([\w-]++)")
_COMPONENT_NAME = re.compile(r"[A-Z]++[a-z]")
_JSX_VALUE = re.compile(rf"=\s*+{_BRACES}")
_BLANK_PREFIX = re.compile(r"[ \t>]*+(?:(?:[*+-]|\d++[.)]) ++)?")
_BLANK_SUFFIX = re.compile(r"[ \t]*+(?:\n|\Z|\{\{[<%]|\{%)")
_MAX_PREFIX_CHARACTERS = 60


def strip_code_elements(markdown: str) -> str:
    """Remove the paired tags whose content is not prose, such as `highlight`, with that content."""
    return _CODE_ELEMENT.sub("", markdown) if "%}" in markdown or ">}}" in markdown else markdown


def find_closed_names(markdown: str) -> set[str]:
    """Return the names of the components and shortcodes that have an end tag."""
    return {component or shortcode for component, shortcode in _END_TAG.findall(markdown)}


def replace_tags(text: str, closed_names: Collection[str], *, is_mdx: bool) -> str:
    """Replace each tag outside code spans with the words that it displays. `text` contains no fenced code."""

    def replace_token(token: re.Match[str]) -> str:
        if token["code"]:
            # Hugo expands shortcodes in code too.
            return _SHORTCODE_IN_CODE.sub("", token[0])
        if token["shortcode"]:
            return _render_tag(token, token["name"], token["body"], bool(token["end"]), closed_names)
        if token["expression"]:
            return ""
        if token["quote"]:
            return token["literal"] if is_mdx else token[0]
        name, attributes = token["element"], token["attributes"]
        if _COMPONENT_NAME.match(name) and (name in closed_names or attributes.endswith("/")):
            return _render_tag(token, name, attributes, bool(token["slash"]), closed_names)
        tag = _JSX_VALUE.sub('=""', token[0])
        is_container = is_mdx and name in ("div", "details", "section") and _is_alone_on_line(token)
        return f"{CONTAINER_START}{tag}" if is_container and not token["slash"] else tag

    return _TOKEN.sub(replace_token, text)


def _render_tag(token: re.Match[str], name: str, body: str, is_end_tag: bool, closed_names: Collection[str]) -> str:
    attributes = {key.lower(): "".join(values) for key, *values in _ATTRIBUTE.findall(_JSX_VALUE.sub('=""', body))}
    has_content = name in closed_names and not is_end_tag and not body.rstrip().endswith("/")
    if _is_alone_on_line(token) and not (attributes.keys() & {"text", "term_id"} and not has_content):
        text = next(filter(None, map(attributes.get, _BLOCK_TEXT_ATTRIBUTES)), "")
        return CONTAINER_START + " ".join(text.split()) if has_content or text else ""
    if has_content or is_end_tag:
        return ""
    if name in _BRANCH_TAGS:
        return " "  # The text of every branch is kept.
    if text := next(filter(None, map(attributes.get, _INLINE_TEXT_ATTRIBUTES)), ""):
        return "" if "icon" in name.lower() else text
    if "term_id" in attributes:
        term = attributes["term_id"].replace("-", " ")
        return term if "definition" not in name else ""
    words = _QUOTED_WORDS.match(body)
    return words[1] if words and name not in _LOOKUP_SHORTCODES else ""


def _is_alone_on_line(token: re.Match[str]) -> bool:
    text, start = token.string, token.start()
    line_start = text.rfind("\n", max(0, start - _MAX_PREFIX_CHARACTERS), start) + 1
    return bool(_BLANK_PREFIX.fullmatch(text, line_start, start) and _BLANK_SUFFIX.match(text, token.end()))
