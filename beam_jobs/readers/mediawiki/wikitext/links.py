"""Render links. Links to articles remain `[[target|anchor]]` until the last pass records their offsets."""

import re

from mwparserfromhell.definitions import URI_SCHEMES

from beam_jobs.readers.mediawiki.wikitext.punctuation import normalize_punctuation
from beam_jobs.readers.mediawiki.wikitext.sentinels import (
    LINK_TRAIL_END,
    LITERAL_SENTINELS,
    REMOVED_TEXT,
    restore_literals,
)
from beam_jobs.readers.mediawiki.wikitext.site import CATEGORY_NAMESPACE, FILE_NAMESPACE, MAIN_NAMESPACE, Site
from beam_jobs.readers.records import Link, RenderedText

# Dumps do not contain the interwiki table. These are the prefixes that articles use.
_INTERWIKI = re.compile(
    "[bcdmnqsvw]|wikt|wiktionary|wiki(?:source|quote|books|news|versity|voyage|data|species|a)|voy|commons|"
    "meta|mw|species|wmf|foundation|doi|hdl|arxiv|issn|oeis|rfc|iarchive|imdb(?:name|title)|gutenberg|google",
    re.IGNORECASE,
)
_LANGUAGE = re.compile(r"[a-z]{2,3}(?:-[a-z]{1,9}){0,2}|simple")
_MEDIA_FILE = re.compile(r"\.(?:jpe?g|png|gif|svg|tiff?|og[gva]|web[mp])\s*$", re.IGNORECASE)

_CAPTION_TEXT = r"[^\[\]]++|\[(?!\[)[^\[\]\n]*+\]|\[(?!\[)|\](?!\])"
_PREFIXED_LINK = re.compile(
    rf"\[\[([^\[\]|:\n]*+:[^\[\]|\n]*+)(?:\|((?:{_CAPTION_TEXT}|\[\[(?:{_CAPTION_TEXT})*+\]\])*+))?\]\]"
)
_UNCLOSED_FILE = re.compile(r"\[\[ ?(?:file|image):[^\n]*+", re.IGNORECASE)
_SCHEMES = "|".join(name + ("://" if slashes else ":") for name, slashes in URI_SCHEMES.items())
_EXTERNAL_LINK = re.compile(
    rf"\[(?:{_SCHEMES}|//)[^\s\[\]]++[ \t]*+((?:[^\[\]\n]++|\[\[[^\[\]\n]*+\]\]|\[[^\[\]\n:]*+\])*+)\]"
)
_UNCLOSED_EXTERNAL_LINK = re.compile(r"\[https?://[^\s\[\]]*+ ?")
_INTERRUPTED_TRAIL = re.compile(r"\]\](?=(?:''++|<[^<>]*+>)++[a-z]|&)")
_LINK = re.compile(r"\[\[([^\[\]|\n]++)(?:\|((?:[^\[\]\n]++|\[[^\[\]\n]*+\])*+))?\]\]([a-z]*+)")
_LINK_OR_UNMATCHED_BRACKETS = re.compile(rf"({_LINK.pattern})|\[\[(?:[^\[\]|\n]{{0,100}}\|)?|\]\]\x02?")


def strip_non_article_links(text: str, site: Site) -> str:
    """Remove file, category and language links, and replace other links to non-articles with their labels."""
    text = _PREFIXED_LINK.sub(lambda link: _render_prefixed_link(link, site), text)
    text = _UNCLOSED_FILE.sub("", text)
    if "[http" in (text := _EXTERNAL_LINK.sub(lambda link: link[1] or REMOVED_TEXT, text)):
        text = _UNCLOSED_EXTERNAL_LINK.sub("", text)
    return _INTERRUPTED_TRAIL.sub("]]" + LINK_TRAIL_END, text)


def _render_prefixed_link(link: re.Match[str], site: Site) -> str:
    target, label = link[1].strip(), link[2]
    has_leading_colon = target[0] == ":"
    target = target.lstrip(": ")
    prefix = target.partition(":")[0] if ":" in target else ""
    namespace = site.get_namespace(target)
    is_interwiki = _INTERWIKI.fullmatch(prefix)
    is_language = not is_interwiki and _LANGUAGE.fullmatch(prefix.lower() if has_leading_colon else prefix)
    if prefix in ("http", "https"):
        return link[0][1:-1]
    if not has_leading_colon and (
        namespace in (FILE_NAMESPACE, CATEGORY_NAMESPACE) or is_language or _MEDIA_FILE.search(target)
    ):
        return ""
    if namespace != MAIN_NAMESPACE or is_interwiki or is_language:
        return label or (target.rpartition(":")[2] if is_interwiki else target)
    return f"[[{target}|{label}]]" if label else f"[[{target}]]"


def locate_links(text: str, site: Site) -> RenderedText:
    """Replace each link in `text` with its anchor, and record the anchor's offsets and target."""
    segments = _LINK.split(text)
    unlinked_text = " ".join(segments[::4])
    if "[[" in unlinked_text or "]]" in unlinked_text:
        segments = _LINK.split(normalize_punctuation(_LINK_OR_UNMATCHED_BRACKETS.sub(r"\1", text)))
    if LINK_TRAIL_END in text:
        segments = [segment and segment.replace(LINK_TRAIL_END, "") for segment in segments]
    has_literals = any(sentinel in text for sentinel in LITERAL_SENTINELS.values())

    output = [segments[0]]
    links = []
    position = len(segments[0])
    normalize_title = site.normalize_title
    fields = iter(segments[1:])
    for target, label, trail, after in zip(fields, fields, fields, fields, strict=True):
        displayed = (label or target) + trail
        anchor = displayed.strip()
        start = position
        if len(anchor) != len(displayed):
            displayed = _strip_redundant_spaces(output[-1], displayed, after)
            start += displayed.find(anchor)
        title = normalize_title(restore_literals(target) if has_literals else target)
        if anchor and title:
            links.append(Link(start, start + len(anchor), title))
        displayed += after
        output.append(displayed)
        position += len(displayed)
    return RenderedText(restore_literals("".join(output)), links)


def _strip_redundant_spaces(before: str, displayed: str, after: str) -> str:
    if before[-1:] in " \n(":
        displayed = displayed.lstrip()
    return displayed.rstrip() if after[:1] in " \n,.;:)" else displayed
