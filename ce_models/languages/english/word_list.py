"""English word lists for repairing text before extraction.

`words.txt` is built by scripts/build_word_list.py. Its sources are credited in docs/concepts.md.
"""

from functools import cache
from pathlib import Path

from ce_models.languages.english.plurals import parse_word_set

PLACEHOLDER = "it"
"""Replaces a masked noun phrase. The sentence stays grammatical, and no model extracts a pronoun."""

LINKING_WORDS = parse_word_set("""
    a about after among an and are as at be been before between but by can during for from had has have her his if in
    into is it its may not of on or our over than that the their these this those through to under was we were when
    where which while who will with would you your
""")
"""Frequent function words, which neither start nor end a term, a heading or a list item."""

SUFFIXES = parse_word_set("""
    able ably age al ally als ance ant ants ary ate ated ates ed en ence ent ents er ers es est ful ible ic ical ics
    ies ing ings ion ions ise ised ish ism ist ists ity ive ize ized ly ment ments ness or ors ory ous sion sions sis
    ted ter ters tion tional tions tis tor tors ture ty
""")
"""Word endings, some of which are also words or occur in `words.txt` as fragments."""

COMPOUND_MODIFIERS = parse_word_set("anti cross half high low multi non post quasi self semi well")
"""These take a hyphen before any word."""

UNITS = parse_word_set("feet foot inch inches meter meters metre metres mile miles yard yards")
"""A superscript after one of these is an exponent."""


@cache
def load_words() -> frozenset[str]:
    """Return about 50,000 lower-case words. An entry such as "-based" is a frequent last word of compounds."""
    return parse_word_set(Path(__file__).with_name("words.txt").read_text(encoding="utf-8"))
