"""Compute concept keys: normalize the case, plurals, hyphens, white space and Unicode form of an English surface."""

import re
import unicodedata
from collections.abc import Callable

from ce_models.languages.english.plurals import IRREGULAR_PLURALS, ONSET, parse_word_set, singularize
from ce_models.text.characters import HOMOGLYPHS

# In upper case these are always acronyms, even within a phrase.
_ACRONYMS = parse_word_set("ADS AIDS INS IT LED NO SARS UPS US WHO")
# As a single upper-case word, these are more often names than headings.
_SINGLE_WORD_ACRONYMS = parse_word_set("""
    ARIA BASIC BLAST CARE CAST CITES CLIP CORE DART EAGLE FACS FAME FAST FISH FRET GNOME HELP IDEA ISIS LAMP
    MEMS MESH NICE NUTS PACE PATH RANK REACH REST RICO RING RISC SAFE SAGE SEAL SMART SNAP SNARE SOAP SPICE
    STAR START STAT STEM STING SWAT SWIFT TRAIL TRAP WASP
""")
# Three pronounceable capitals count as an acronym ("PET", "RAM"), except for these, which are usually headings.
_SHORT_NOUNS = parse_word_set("""
    age aid aim air art ax bag bed box boy bus car cow cup day dog ear egg end eye fan fee fig fog fox fun
    gas gun hub ice ink jet job key kit law leg lid log man map men mud nut oil ox pay pig pin rat rib rod
    row sea sex sky sun tax tea tin tip top toy use war wax web
""")
# As a single word, these differ in meaning from their singular.
_SINGLE_WORD_PLURALS = parse_word_set("""
    arms blues commons customs damages earnings futures glasses goods humanities media premises proceedings
    proceeds remains
    savings securities
""")
# Prefixes that are written with or without a hyphen.
_PREFIXES = parse_word_set("""
    anti auto bi bio co counter cyber de e eco electro extra geo hydro hyper hypo infra inter intra macro
    meta micro mid mini mono multi nano neo neuro non over poly post pre pro proto pseudo re semi sub super
    trans tri ultra un under
""")
# In upper case these are no prefixes: "UN employment" is not "unemployment".
_PREFIX_ACRONYMS = parse_word_set("BI CO UN")
_MAX_EXCEPTION_LENGTH = 6
"""The length of the longest single-word acronym, in the plural."""
_PREFIX_SENTINEL = "\0"

MIN_REGULAR_WORD_LENGTH = 4
IRREGULAR_WORDS = IRREGULAR_PLURALS | _PREFIXES
"""Every key of any other word in lower or title case is that word in lower case, unless it is short or a plural."""

_TYPOGRAPHY = {
    **str.maketrans(HOMOGLYPHS),
    **dict.fromkeys([0xAD, 0xFEFF, *range(0x200B, 0x2010), *range(0x202A, 0x202F), *range(0x2060, 0x206A), 0xFE0F]),
}
_DOTTED_INITIALS = re.compile(r"(?<![\w.])(?:(?:Ph|[^\W\d])\.)+(?:Sc|[^\W\d])(?:\.s\b|\.|(?![\w.]))")
_GREEK_NAMES = dict(
    zip(
        "αβγδεζηθικλμνξοπρστυφχψω",
        """alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho sigma tau upsilon
        phi chi psi omega""".split(),  # noqa: SIM905
        strict=True,
    )
)
# A Greek letter outside a Greek word, or the name of one that is attached to capitals, as in "NF-kappaB".
_GREEK_LETTER = re.compile(
    r"(?<![Ͱ-Ͽἀ-῿])[Α-ΡΣ-Ωα-ρσ-ω](?![Ͱ-Ͽἀ-῿])"
    r"|(?<=[A-Z]{2})(?:alpha|beta|gamma|delta|kappa)(?![a-z])|(?<![a-z])(?:alpha|beta|gamma|delta|kappa)(?=[A-Z]\b)"
)
_SEGMENT = re.compile(r"[^\W\d_]+|\d+(?:[.,]\d+)*|'[sS]\b|[^\0-\x20]")
# The hyphen of the cell marker "CD4-" is a minus sign, unless another word follows it.
_MINUS = re.compile(r"(?i)(cd-?\d+[a-z]?)-(?=$|cd)")
# "Hodgkin's lymphoma" is "Hodgkin lymphoma", but "McDonald's" is not "McDonald", nor "5' end" "5 end".
_POSSESSIVE = re.compile(r"(?<!\d) 's?(?= )")
_ACRONYM_PLURAL = re.compile(r"(?:\w[A-ZÀ-Þ]|^[A-Z]{2}[b-df-hj-np-rtv-z])s$")
_PRONOUNCEABLE = re.compile(ONSET + "(?:[aeiouy]+[^aeiou]?e?|[aeiou](?:[lnr][dkmt]|[cfps]t|s[hkp]|dd|ll|ss))")


class StringCache[Result](dict[str, Result]):
    """Memoizes `function` in bounded memory. A hit costs a third of a hit in `functools.lru_cache`."""

    MAX_ENTRIES = 100_000
    MAX_LENGTH = 60

    def __init__(self, function: Callable[[str], Result]) -> None:
        self._function = function

    def __missing__(self, argument: str) -> Result:
        result = self._function(argument)
        if len(argument) <= self.MAX_LENGTH:
            if len(self) >= self.MAX_ENTRIES:
                self.clear()
            self[argument] = result
        return result


def compute_concept_key(surface: str) -> str:
    """Return a key that is equal for all variants of `surface`. It is meant for grouping, not for display."""
    words = (surface if surface.isascii() else normalize_unicode(surface)).split()
    if len(words) == 1:
        return get_single_word_key(words[0])
    return join_word_keys(" ".join(map(get_phrase_word_key, words)))


def compute_name_key(name: str) -> str:
    """Return a key that ignores the case, hyphens and dots of `name`, but not its number: "Kubernetes", "Us Army".

    Its capitals distinguish it from the key of a common noun.
    """
    return " ".join(map(get_name_word_key, name.split()))


def _compute_name_word_key(word: str) -> str:
    if _is_plain_word(word):
        return word.capitalize()
    segments = split_word(normalize_unicode(word))
    words = [segment for segment in segments if segment not in ("-", ".", ",")] or segments
    return " ".join([segment.casefold().capitalize() for segment in words]).replace(" '", "'")


def normalize_unicode(text: str) -> str:
    # NFKC both decomposes homoglyphs (the acute accent) and produces them (from a superscript minus).
    return unicodedata.normalize("NFKC", text.translate(_TYPOGRAPHY)).translate(_TYPOGRAPHY)


def split_word(word: str) -> list[str]:
    """Split `word` into letter runs, numbers and punctuation marks, so that "IL2" has the segments of "IL 2"."""
    if _is_plain_word(word):
        return [word]
    if "." in word:
        word = _DOTTED_INITIALS.sub(lambda initials: initials[0].replace(".", ""), word)
    return _SEGMENT.findall(_GREEK_LETTER.sub(_spell_greek_letter, word))


def _is_plain_word(word: str) -> bool:
    return word.isalpha() and word.isascii() and (word[1:].islower() or word.isupper())


def _spell_greek_letter(letter: re.Match[str]) -> str:
    return f" {_GREEK_NAMES.get(letter[0].lower(), letter[0])} "


def _compute_segment_key(segment: str) -> str:
    segment = _strip_acronym_plural(segment) or segment
    return segment if segment in _ACRONYMS else singularize(segment.casefold())


def _strip_acronym_plural(segment: str) -> str | None:
    """Return the singular of "ACVs", "PhDs" or "MScs", or None if `segment` is not the plural of an acronym."""
    return segment[:-1] if segment[-1] == "s" and _ACRONYM_PLURAL.search(segment) else None


def _is_plural_word(word: str) -> bool:
    segment = word.rpartition("-")[2].rstrip(",")
    # "datum" is a rare form of "data", and no better as a headword.
    if not segment.isalpha() or segment.lower() in _SINGLE_WORD_PLURALS or segment.lower() == "data":
        return False
    return get_segment_key(segment).casefold() != segment.casefold()


def _compute_phrase_word_key(word: str) -> str:
    if word == "-":
        return "—"  # A hyphen between spaces is a dash, not part of a compound.
    if _is_plain_word(word):
        key = get_segment_key(word)
        return key + _PREFIX_SENTINEL if key in _PREFIXES and word not in _PREFIX_ACRONYMS else key
    segments = split_word(_MINUS.sub("\\1−", word) if "-" in word else word)
    keys = map(get_segment_key, segments)
    # "CO-OPERATION" has a prefix, but "U.N." and "UN-backed" do not.
    acronyms = frozenset() if word.isupper() and len(segments) > 1 else _PREFIX_ACRONYMS
    return " ".join(
        [
            key + _PREFIX_SENTINEL if key in _PREFIXES and segment not in acronyms else key
            for key, segment in zip(keys, segments, strict=True)
        ]
    )


def _compute_single_word_key(word: str) -> str:
    """Preserve more of the case and number of `word` than in a phrase, because no context disambiguates it."""
    if len(word) > _MAX_EXCEPTION_LENGTH and _is_plain_word(word) and word.lower() not in _SINGLE_WORD_PLURALS:
        return get_segment_key(word)
    if len(segments := split_word(word)) == 1:
        stem = _strip_acronym_plural(segments[0]) or segments[0]
        lower = stem.casefold()
        is_symbol = len(stem) < 3 or (len(stem) == 3 and stem.isupper() and _PRONOUNCEABLE.fullmatch(lower))
        if (is_symbol and lower not in _SHORT_NOUNS) or stem in _SINGLE_WORD_ACRONYMS:
            return stem
        if lower in _SINGLE_WORD_PLURALS:
            return lower
    return join_word_keys(get_phrase_word_key(word))


def is_irregular_word_key(key: str) -> bool:
    """Test whether `join_word_keys` can change a phrase that contains `key`."""
    return "-" in key or "'" in key or _PREFIX_SENTINEL in key


def join_word_keys(key: str) -> str:
    """Remove hyphens and inner possessives from `key`, and attach each prefix to the next segment."""
    if "-" in key:
        key = key.replace(" - ", " ")
    if "'" in key:
        key = _POSSESSIVE.sub("", key)
    if _PREFIX_SENTINEL in key:
        key = key.replace(_PREFIX_SENTINEL + " ", "").removesuffix(_PREFIX_SENTINEL)
    return key


get_phrase_word_key = StringCache(_compute_phrase_word_key).__getitem__
get_name_word_key = StringCache(_compute_name_word_key).__getitem__
get_single_word_key = StringCache(_compute_single_word_key).__getitem__
get_segment_key = StringCache(_compute_segment_key).__getitem__
is_plural_word = StringCache(_is_plural_word).__getitem__
