"""Run the rendering passes in order.

Removals come first, so that each pass reads less than the previous one. Every pattern starts with a
literal, which `re` finds several times as fast as a character class, and runs in linear time.
"""

import re

from beam_jobs.readers.mediawiki.wikitext.blocks import join_blocks, strip_appendices
from beam_jobs.readers.mediawiki.wikitext.links import locate_links, strip_non_article_links
from beam_jobs.readers.mediawiki.wikitext.punctuation import normalize_punctuation
from beam_jobs.readers.mediawiki.wikitext.sentinels import ALL_SENTINELS, decode_entities
from beam_jobs.readers.mediawiki.wikitext.site import Site
from beam_jobs.readers.mediawiki.wikitext.tables import strip_html_tables, strip_wiki_tables
from beam_jobs.readers.mediawiki.wikitext.tags import strip_comments, strip_extensions, strip_html
from beam_jobs.readers.mediawiki.wikitext.templates import expand_templates
from beam_jobs.readers.records import RenderedText, UnreadableRecordError

RENDERER_VERSION = 4
"""Increment it with any change to the output, so that stored pages are rendered again."""

MAX_CHARACTERS = 2 * 1024 * 1024
"""MediaWiki limits a page to this number of bytes."""
MAX_TAGS = 200_000

_BEHAVIOR_SWITCH = re.compile(r"__[A-Z_]{3,30}__|__(?:no)?toc__")
_EMPHASIS = re.compile(r"''+")
_POSSESSIVE = re.compile(r"''(?<!''')([^'\n]++)'''(?=s\b)")


def render_wikitext(wikitext: str, site: Site) -> RenderedText:
    """Return the plain text and article links of `wikitext`. Raise `UnreadableRecordError` if it exceeds a limit."""
    if len(wikitext) > MAX_CHARACTERS:
        raise UnreadableRecordError(f"the page has more than {MAX_CHARACTERS:,} characters")
    if len(wikitext) > MAX_TAGS and wikitext.count("<") > MAX_TAGS:
        raise UnreadableRecordError(f"the page has more than {MAX_TAGS:,} tags")
    text = f"\n{wikitext}\n"
    for character in ALL_SENTINELS + "\r":
        text = text.replace(character, "")
    text = strip_appendices(strip_comments(text))
    text = expand_templates(strip_wiki_tables(strip_extensions(text)))
    # A second pass finds the tables that start a line only after a template is removed.
    text = strip_html_tables(strip_wiki_tables(text))
    text = strip_html(_strip_emphasis(strip_non_article_links(text, site)))
    if "__" in text:
        text = _BEHAVIOR_SWITCH.sub("", text)
    return locate_links(normalize_punctuation(decode_entities(join_blocks(text))), site)


def _strip_emphasis(text: str) -> str:
    # In ''Title'''s and '''Name''''s one of the quotes is a literal apostrophe.
    text = _POSSESSIVE.sub(r"\1&#39;", text) if "'''s" in text else text
    return _EMPHASIS.sub("", text.replace("'''''", "''").replace("''''", "''&#39;"))
