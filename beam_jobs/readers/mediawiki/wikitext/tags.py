"""Remove comments, extension tags and HTML tags.

An element's pattern stops at the next tag of the same name, so unclosed tags cost linear time.
"""

import re

from beam_jobs.readers.mediawiki.wikitext.sentinels import REMOVED_TEXT, escape_markup


def _compile_element_pattern(names: str) -> re.Pattern[str]:
    return re.compile(rf"<({names})(?=[\s/>])[^<>]*+(?:(?<=/)>|>((?:[^<]++|<(?!/?\1[\s/>]))*+)</\1\s*>)", re.IGNORECASE)


_COMMENT_OR_NOWIKI = re.compile(
    r"<(?:!--(?:[^-]++|-(?!->))*+(?:-->)?(\n)?|nowiki>((?:[^<]++|<(?!/?nowiki>))*+)</nowiki>)"
)
_REMOVED_ELEMENT = _compile_element_pattern(
    "ref|references|gallery|imagemap|timeline|score|graph|mapframe|maplink|hiero|inputbox|categorytree|"
    "includeonly|indicator|templatedata|style|script|pre|youtube|dpl|rss|poll|tabview|infobox"
)
_VERBATIM_ELEMENT = _compile_element_pattern("math|chem|ce|source|syntaxhighlight")
_POEM = _compile_element_pattern("poem")
_UNCLOSED_REF = re.compile(r"<ref(?=[\s>=])[^\n]*?(?:</ref\s*>|/>|$)", re.IGNORECASE | re.MULTILINE)
_PLAIN_FORMULA = re.compile(r"[^\\{}^_\n]{1,60}")

_BLOCK_TAGS = "blockquote|center|dd|div|dl|dt|h[1-6]|hr|li|ol|p|ul|tr|td|th|caption|table|tbody|thead|tabber"
_INLINE_TAGS = (
    "abbr|b|bdi|bdo|big|cite|code|data|del|dfn|em|font|i|ins|kbd|mark|noinclude|nowiki|onlyinclude|rb|ref|"
    "references|rp|rt|ruby|s|samp|section|small|span|strike|strong|sub|sup|templatestyles|time|tt|u|var|wbr|"
    "poem|gallery|math|pre|includeonly|translate"
)
_TAG = re.compile(rf"</?(?:(br)|(q)|({_BLOCK_TAGS})|{_INLINE_TAGS})(?=[\s/>])[^<>]*+>", re.IGNORECASE)
_REPLACEMENT_BY_GROUP = {None: "", 1: " ", 2: '"', 3: "\n\n"}
_BRACKETED_URL = re.compile(r"<(?:https?://|www\.)[^<>\s]*+>")
_EXPONENT = re.compile(r"<sup>(?<=\d<sup>)(?=[-−]?\d+</sup>)")


def strip_comments(text: str) -> str:
    """Remove comments and escape the content of `<nowiki>`. Each disables the other, so they share a pass."""
    return _COMMENT_OR_NOWIKI.sub(_render_comment_or_nowiki, text)


def strip_extensions(text: str) -> str:
    """Remove the elements that contain no prose, before their braces and pipes are parsed as templates."""
    text = _UNCLOSED_REF.sub("", _REMOVED_ELEMENT.sub("", text))
    text = _VERBATIM_ELEMENT.sub(_render_verbatim_element, text)
    if "<poem" in text:
        text = _POEM.sub(lambda poem: f"\n\n{poem[2] or ''}\n\n", text)
    return text


def strip_html(text: str) -> str:
    """Remove HTML tags and keep their content. Other text in angle brackets is literal, as in MediaWiki."""
    text = _BRACKETED_URL.sub(REMOVED_TEXT, _EXPONENT.sub("^", text))
    return _TAG.sub(lambda tag: _REPLACEMENT_BY_GROUP[tag.lastindex], text)


def _render_comment_or_nowiki(match: re.Match[str]) -> str:
    if match[2] is not None:
        return "<nowiki/>" + escape_markup(match[2])
    starts_line = match.string[match.start() - 1 : match.start()] == "\n"
    return "\n" if match[1] and not starts_line else ""


def _render_verbatim_element(element: re.Match[str]) -> str:
    content = element[2] or ""
    return escape_markup(content) if _PLAIN_FORMULA.fullmatch(content) else REMOVED_TEXT
