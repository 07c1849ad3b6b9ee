"""Find markup that remains in a text: HTML entities and tags, template tags and LaTeX.

Every unbounded repetition is possessive and stops at the next opening delimiter, so that time is linear.
"""

import html
import re
from collections.abc import Iterator

from ce_models.languages.english.plurals import parse_word_set
from ce_models.masking.edits import FILLER, Edit, Role

_ENTITY = re.compile(
    r"&(?:amp;){0,3}(?:(#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|[a-zA-Z][a-zA-Z0-9]{1,30});"
    r"|(amp|[lg]t|quot|nbsp)\b(?!=)(?: ;)?)"
)

_TEMPLATE = re.compile(
    r"\{(?:\{(?:[^{}]++|\{(?!\{)|\}(?!\}))*+\}\}\}?"
    r"|%(?:[^%{]++|%(?!\})|\{(?!%))*+%\}"
    r"|(?P<attributes>[#:][^{}\n]*+\}))"
)
_MAX_TEMPLATE_CHARACTERS = 3000
# A paired tag, such as Hugo's `{{< note >}}` or Jinja's `{% endif %}`, is not part of the sentence.
_BLOCK_TEMPLATE = re.compile(r"\{\{[<%]\s*+(?:/|[\w-]++\s*+[>%]\}\})|\{%-?\s*+(?:end|if|el|for|raw|block|comment)")

_ATTRIBUTE = r"""[\w:-]++=(?:"[^"<>]*+"|'[^'<>]*+'|[^\s<>]++)"""
_TAG = re.compile(
    rf"<{FILLER}*+(?:(?P<closing>/)?(?P<name>[a-zA-Z][\w:.-]*+)"
    rf"(?P<rest>(?:\s++{_ATTRIBUTE}(?:\s++(?:{_ATTRIBUTE}|[\w-]++))*+)?\s*+/?)>"
    rf"|!--(?:[^<-]++|-(?!->)|<(?!{FILLER}*+!--))*+-->|[!?][a-zA-Z][^<>]*+>|%[^<>]*+(?<=%)>){FILLER}*+"
)
# A placeholder such as "<file name>" is masked, whereas "<Bank of Ireland>" only loses its brackets.
_BRACKETED_NAME = re.compile(
    r"<(?:(?P<placeholder>(?<==.)[^<>\n]{1,40}+|(?<!\w.)[a-z]++(?: [\w-]++){1,4}+)|[A-Z][\w\s.,&'-]{1,80}+)>"
)
_RAW_ELEMENT = re.compile(r"<(script|style)\b[^<>]*+>(?:[^<]++|<(?!/?(?:script|style)\b))*+</\1>")
_BLOCK_TAGS = parse_word_set("""
    article blockquote body br caption center dd div dl dt footer h1 h2 h3 h4 h5 h6 head header hr html li ol p pre
    section table tbody td th thead title tr ul
""")
_INLINE_TAGS = parse_word_set("a abbr b big cite code em font i img kbd mark s small span strong sub sup tt u var")

_EMPHASIS = re.compile(r"_(?<![\w@/.]_)(?:[^\W_][^_\n]{0,200}+(?<!\s)_|_[^\W_]++ [^_\n]{0,200}+(?<!\s)__)(?!\w)")

_ARGUMENT = r"\{(?:[^{}]++|\{[^{}]*+\})*+\}"
_MATH_ENVIRONMENTS = "equation|align|eqnarray|gather|multline|displaymath|math|array|verbatim|lstlisting|tikzpicture"
_LATEX = re.compile(
    rf"\\(?<!\\\\)(?:(?P<display>begin\{{(?P<environment>(?:{_MATH_ENVIRONMENTS})\*?)\}}"
    r"(?:[^\\]++|\\(?!(?:begin|end)\{(?P=environment)\}))*+\\end\{(?P=environment)\}"
    r"|\[(?:[^\\]++|\\[^\[\]])*+\\\])"
    r"|\((?:[^\\]++|\\[^()])*+\\\)"
    r"|(?<![\w:.\\].)(?:(?P<style>(?:emph|text[a-z]{0,6}|underline|(?:sub){0,2}section\*?|caption|footnote|title)\{"
    r"|(?:it|em|bf|rm|sc|tt|item)\b)"
    rf"|[a-zA-Z]++(?![\\\w])\*?(?:\[[^\[\]\n]*+\])?(?:{_ARGUMENT})*+))"
)
_DOLLAR_MATH = re.compile(r"\$(?:\$(?P<display>[^$]{1,3000}+)\$\$|(?P<inline>(?:[^$\n]|\n(?!\s*\n)){1,300}+)\$(?!\d))")
_MATH_SIGN = re.compile(r"\\[a-zA-Z]|[\^_]\{|\w[\^_]\w")
_PROSE_WORD = re.compile(r"\b[a-zA-Z]{3,}+[,.;]?\s|\s(?:to|or|in|of|at)\s")
_WORD_CONTINUATION = re.compile(r"(?:-?[^\W_]++)*+")


def find_entities(text: str) -> Iterator[Edit]:
    """Yield an edit that decodes each HTML entity."""
    for match in _ENTITY.finditer(text) if "&" in text else ():
        character = html.unescape(f"&{match[1] or match[2]};")
        if len(character) > 1:
            if match[0].startswith("&amp;"):
                yield Edit(match.start(), match.start() + len("&amp;"), Role.WORD, "&".ljust(len("&amp;"), FILLER))
        elif character.strip():
            yield Edit(*match.span(), Role.WORD, character.ljust(len(match[0]), FILLER))
        else:
            yield Edit(*match.span(), Role.WORD, " " * len(match[0]))


def find_markup(text: str) -> Iterator[Edit]:
    if "{" in text:
        for match in _TEMPLATE.finditer(text):
            if len(match[0]) <= _MAX_TEMPLATE_CHARACTERS:
                is_block = match["attributes"] or _BLOCK_TEMPLATE.match(match[0])
                yield Edit(*match.span(), Role.SEPARATOR if is_block else Role.NOUN)
    if "<" in text:
        yield from (Edit(*match.span(), Role.BREAK) for match in _RAW_ELEMENT.finditer(text))
        yield from (Edit(*match.span(), role) for match in _TAG.finditer(text) if (role := _classify_tag(match)))
        for match in _BRACKETED_NAME.finditer(text):
            if match["placeholder"]:
                yield Edit(*match.span(), Role.NOUN)
            else:
                yield from (Edit(index, index + 1, Role.SEPARATOR) for index in (match.start(), match.end() - 1))
    if "\\" in text:
        for match in _LATEX.finditer(text):
            yield Edit(
                *match.span(), Role.BREAK if match["display"] else Role.SEPARATOR if match["style"] else Role.NOUN
            )
    if "_" in text:
        for match in _EMPHASIS.finditer(text):
            mark_length = 1 + match[0].startswith("__")
            yield Edit(match.start(), match.start() + mark_length, Role.SEPARATOR)
            yield Edit(match.end() - mark_length, match.end(), Role.SEPARATOR)
    if "$" in text:
        yield from _find_dollar_math(text)


def _classify_tag(tag: re.Match[str]) -> Role | None:
    """Return None for a name in angle brackets, such as the ticker symbol "<IBM>"."""
    name = tag["name"]
    if not name or name.lower() in _INLINE_TAGS:
        return Role.SEPARATOR
    if name.lower() in _BLOCK_TAGS:
        return Role.BREAK
    if tag["closing"] or tag["rest"].strip():
        return Role.SEPARATOR
    return Role.NOUN if name[0].islower() else None


def _find_dollar_math(text: str) -> Iterator[Edit]:
    position = 0
    while match := _DOLLAR_MATH.search(text, position):
        start, end = match.span()
        if not _is_math(match["display"] or match["inline"], is_display=bool(match["display"])):
            position = start + 1
            continue
        # Include the remainder of a word such as "$k$-means" or "CO$_2$".
        prefix = _WORD_CONTINUATION.match(text[max(start - 30, position) : start][::-1])
        suffix = _WORD_CONTINUATION.match(text, end)
        assert prefix and suffix
        position = suffix.end()
        yield Edit(start - prefix.end(), position, Role.NOUN)


def _is_math(content: str, *, is_display: bool) -> bool:
    """Distinguish a formula from the text between two currency signs."""
    if _MATH_SIGN.search(content) and not (content[0].isdigit() and content[-1].isspace()):
        return is_display or content == content.strip() or not _PROSE_WORD.search(content) or "\\" in content
    return (is_display or content == content.strip()) and not _PROSE_WORD.search(content)
