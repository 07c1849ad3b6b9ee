"""Renders HTML and Markdown as plain text: blocks separated by blank lines, without markup or code blocks."""

import re
import tomllib
from collections.abc import Mapping, Sequence
from typing import Any

import cmarkgfm
import yaml
from cmarkgfm.cmark import Options

from beam_jobs.readers.documents.html_blocks import Block, parse_blocks, unwrap_cdata
from beam_jobs.readers.documents.html_elements import Region
from beam_jobs.readers.documents.main_content import select_main_blocks, select_visible_blocks
from beam_jobs.readers.documents.markdown_dialects import convert_to_commonmark
from beam_jobs.readers.documents.unclosed_tags import LESS_THAN, repair_markdown
from beam_jobs.readers.records import UnreadableRecordError

_NO_PROSE_REASON = "the file contains no prose, only markup, scripts, code blocks, navigation or hidden text"

_TITLE_TAG = re.compile(r"<title\b[^<>]*>([^<]{0,2000})</title", re.IGNORECASE)
_TITLE_SEPARATOR = re.compile(r" [|—–·»:•-]+ ")
_BODY_START = re.compile(r"<(?:body|svg)\b", re.IGNORECASE)
_FIRST_HEADING = re.compile(r"<h1\b[^<>]*>", re.IGNORECASE)
_FRONT_MATTER = re.compile(r"\s*(---|\+\+\+)[ \t]*\n(.*?\n)??(?:\1|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL)
_PLAIN_FIELD = re.compile(r"^([\w-]+):[ \t]+(.*)", re.MULTILINE)
_TITLE_SEARCH_CHARS = 2000


def render_html(html: str, title: str | None) -> str:
    """Return `title` and the main content of `html`. Raises `UnreadableRecordError` if non-blank `html` has no text."""
    blocks = select_visible_blocks(parse_blocks(html), title, Region.CONTENT)
    return _join_blocks(select_main_blocks(html, blocks), title, source=html)


def render_markdown(markdown: str, title: str | None) -> str:
    """Return `title` and the text of `markdown`. Raises `UnreadableRecordError` as `render_html` does."""
    # A Markdown file has no page template, but may mention a tag such as `<footer>`.
    blocks = select_visible_blocks(parse_blocks(_convert_markdown_to_html(markdown)), title, Region.BOILERPLATE)
    return _join_blocks(blocks, title, source=markdown)


def _join_blocks(blocks: Sequence[Block], title: str | None, *, source: str) -> str:
    texts = [block.text for block in blocks]
    if not texts and not title and source.strip():
        raise UnreadableRecordError(_NO_PROSE_REASON)
    # A page's title is often its heading with the name of the site, which would become a concept of every page.
    has_title = (
        not title or title in texts or (bool(blocks) and blocks[0].is_heading and _is_title_segment(texts[0], title))
    )
    return "\n\n".join(texts if has_title else [str(title), *texts])


def _is_title_segment(text: str, title: str) -> bool:
    return title.startswith(text) and bool(_TITLE_SEPARATOR.match(title, len(text)))


def extract_html_title(html: str) -> str | None:
    """Return the text of `<title>`, else of the first `<h1>`, without rendering the rest of `html`."""
    html = unwrap_cdata(html)
    title = _TITLE_TAG.search(html)
    if title and not _BODY_START.search(html, 0, title.start()) and (blocks := parse_blocks(title[1])):
        return blocks[0].text
    heading = _FIRST_HEADING.search(html)
    blocks = parse_blocks(html[heading.start() : heading.end() + _TITLE_SEARCH_CHARS]) if heading else []
    return blocks[0].text if blocks else None


def extract_markdown_title(front_matter: Mapping[str, object], body: str) -> str | None:
    for key, value in front_matter.items():
        if key.lower() == "title" and isinstance(value, str | int | float):
            return str(value).strip() or None
    return extract_html_title(_convert_markdown_to_html(body[:_TITLE_SEARCH_CHARS]))


class _FrontMatterLoader(yaml.SafeLoader):
    def compose_node(self, parent: Any, index: Any) -> Any:
        # Aliases can make a few lines expand without bound when they are source as JSON.
        if self.check_event(yaml.AliasEvent):
            return yaml.ScalarNode("tag:yaml.org,2002:str", "*" + self.get_event().anchor)
        return super().compose_node(parent, index)


def split_front_matter(markdown: str) -> tuple[dict[str, object], str]:
    """Return the fields of the front matter, and the remainder of `markdown`.

    Front matter is YAML between `---` lines or TOML between `+++` lines. A block without fields stays in the text.
    """
    match = _FRONT_MATTER.match(markdown, 0, 1 << 16)
    if match:
        source = match[2] or ""
        try:
            fields = tomllib.loads(source) if match[1] == "+++" else yaml.load(source or "{}", _FrontMatterLoader)
        except yaml.YAMLError, ValueError, LookupError, AttributeError, RecursionError:
            # "title: Pumps: a guide" is common, but is not valid YAML.
            fields = dict(_PLAIN_FIELD.findall(source)) if _PLAIN_FIELD.match(source) else None
        if isinstance(fields, dict):
            return {str(key): value for key, value in fields.items()}, markdown[match.end() :]
    return {}, markdown


def _convert_markdown_to_html(markdown: str) -> str:
    # "Unsafe" passes embedded HTML through, so that its text is kept. The result is never displayed.
    options = Options.CMARK_OPT_UNSAFE | Options.CMARK_OPT_FOOTNOTES
    extensions = ["table", "strikethrough", "tasklist"]
    commonmark = repair_markdown(convert_to_commonmark(markdown.replace("\0", "")))
    html = cmarkgfm.markdown_to_html_with_extensions(commonmark, options, extensions)
    return html.replace(LESS_THAN, "&lt;")
