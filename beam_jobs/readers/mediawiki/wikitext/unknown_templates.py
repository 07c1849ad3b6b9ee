"""Renders the templates that have no entry in `template_renderers`, from their position and their arguments.

Thousands of templates only link or style a phrase, as in "between {{stn|Harrowby}} and". Such a call stands where a
word would. A note is attached to the text before it, and a notice or an infobox has a line of its own.
"""

import re
from functools import lru_cache

from beam_jobs.readers.mediawiki.wikitext import quantities
from beam_jobs.readers.mediawiki.wikitext.arguments import TemplateArguments
from beam_jobs.readers.mediawiki.wikitext.template_renderers import render_harvard_citation, render_ship

CONTEXT_CHARACTERS = 40

# The kinds of template that are written between words, but display none: sources, pronunciations, icons,
# cross-references, maintenance tags, and values that are looked up or computed.
_NON_PROSE_NAME = re.compile(
    r"^(?:#|cite|citation|[se]fn|c?refn?\b|note|main\b|see(?:also)?\b|further|about|(?:for|rp?|gr|cn|fact)$|anchor)"
    r"|\b(?:ipa|(?:ref|note|references?)$|(?:needed|stub|box|map|image|file|sample|age|nominals)\b)"
    r"|pron(?:oun|unc|en|\b)|respell|audio|icon\b|flagdeco|shield|legend|colou?r|\brating|infobox|popul|inflat"
)
_MAINTENANCE_DATE = re.compile(rf"(?:{'|'.join(quantities.MONTHS)}) 20\d\d")
_SUBJECT_SUFFIX = re.compile(r"(?:'{2,5}|</\w+>)?(?:'s|,)? ++(?:[a-z]|\()")
_LIST_ITEM_PREFIX = re.compile(r"\n[*#:;]++ *+'*+\Z")
_SENTENCE_START = re.compile(r"(?:\n|[.!?][\"')\]\x01]*+ )[ \x01]*+'*+\Z")
_WORD_BOUNDARY = re.compile(r"(?:[ (/–—“|-]|&\w+;|[ (]\"|[ (]'{2,5}|<(?:small|span|i|b|code)>|\[\[)\Z")
_CITING_WORDS = (" by ", " in ", " to ", " of ", " see ", " and ", " as ", " from ")
_NON_TEXT_VALUE = re.compile(
    r"#\w+|\d*x?\d+ ?(?:px|em)|.*\.(?:jpe?g|png|gif|svg|og[gva])|yes|no|y|n|on|off|left|right|cent(?:er|re)|none", re.I
)
_WORD = re.compile(r"[^\W\d_][^\W\d_A-Z]{2}|[^\0-\x7f]|\[\[")
_IDENTIFIER = re.compile(r"^\S*[/_]\S*$")
_LANGUAGE_CODE = re.compile(r"[a-z]{2,3}(?:-\w+)?")
_SHIP_PREFIX = re.compile(r"[A-Z]{1,4}[SVY]|(?:HM|US|SM)[A-Z]{1,3}")
_CURRENCY_NAME = re.compile(r"[A-Z]{0,3}[$£€¥₹₩₱₽]")


@lru_cache(maxsize=4096)
def may_display_words(name: str) -> bool:
    return not _NON_PROSE_NAME.search(name.strip().lower().replace("_", " "))


def is_in_sentence(name: str, before: str, after: str) -> bool:
    """Return whether a call of `name` between the texts `before` and `after` has the position of a word."""
    if _LIST_ITEM_PREFIX.search(before):
        return not after.lstrip(" ").startswith("[")  # Otherwise the call is an icon.
    if _SENTENCE_START.search(before):
        return bool(_SUBJECT_SUFFIX.match(after))
    if name.lower().startswith("harv"):  # Most author citations are parenthetical.
        return before.endswith(_CITING_WORDS) or (before.endswith(", ") and bool(_SUBJECT_SUFFIX.match(after)))
    return bool(_WORD_BOUNDARY.search(before))


def render_unknown_template(arguments: TemplateArguments) -> str:
    name = arguments.name
    if (
        arguments["date"] or arguments["reason"] or _MAINTENANCE_DATE.fullmatch(arguments["1"])
    ):  # Maintenance tags have these.
        return ""
    if name.lower().startswith("harv"):
        return render_harvard_citation(arguments)
    values = [value for value in arguments.list_positional() if not _NON_TEXT_VALUE.fullmatch(value)]
    if not values:
        return arguments.get_first("text", "label", "name", "title")
    if _CURRENCY_NAME.fullmatch(name):
        return name + quantities.group_digits(values[0])
    if len(values) > 1 and _LANGUAGE_CODE.fullmatch(values[0]):
        values = values[1:]
    phrases = [value for value in values if _WORD.search(value)]
    if _SHIP_PREFIX.fullmatch(name) and phrases[:1] == [arguments["1"]] and phrases[0][0].isupper():
        return render_ship(arguments)
    # An identifier or an address is displayed only if there is nothing else.
    phrases.sort(key=lambda phrase: bool(_IDENTIFIER.search(phrase)))
    if not phrases:
        # An acronym labels an identifier, as in "PMID 123". Any other template computes a value from several numbers.
        return " ".join([name, *values]) if name.isupper() and name.isalpha() else values[0] if len(values) == 1 else ""
    if "name" in name.lower() and all(" " not in phrase and phrase.isascii() for phrase in phrases):
        return " ".join(phrases)
    # A later argument that repeats a word of the first is the label of a link.
    target_words = set(phrases[0].lower().split())
    return next((phrase for phrase in phrases[1:] if not target_words.isdisjoint(phrase.lower().split())), phrases[0])
