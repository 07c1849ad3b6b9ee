"""Find words that punctuation must not split: URLs, addresses, paths, identifiers, chemical names and ions."""

import re
from collections.abc import Iterator
from functools import lru_cache

from ce_models.masking.edits import FILLER, Edit, Role
from ce_models.spans.filters import MAX_WORD_LENGTH

# A chunk is a run of non-space characters. Only chunks with one of these marks are parsed, which is rare in prose.
_TRIGGER = re.compile(
    r"""[-_@#$/\\=:.,(\[+⁺⁻−](?:
        (?<=[_@#\\+⁺⁻−/])
        | (?<=[.:=$])[^\s\d"”)] | (?<=[a-zA-Z][:=])\d | (?<=\w[(\[])
        | (?<=\d,)\d\d?\b | (?<=[A-Z'′],)[A-Z]\b                                  # between locants
        | (?<=-)(?:(?<!\w-)[a-zA-Z] | (?<=\d-)[^\s\d] | > | (?<=[\dlrH]-)(?!\w))  # flag, locant, arrow or anion
    )""",
    re.VERBOSE,
)
_CHUNK_END = re.compile(r"\S*+")
_MAX_CACHED_LENGTH = 80
_MAX_PARSED_LENGTH = 2000
"""A longer run of ASCII characters without white space is code or encoded data."""

# Repetitions are possessive or bounded, and the start conditions keep a failed pattern from rescanning a word.
_ALNUM = rf"\w{FILLER}"
_NAME = rf"[{_ALNUM}]++(?:-[{_ALNUM}]++)*+"
_START = rf"(?<![{_ALNUM}])(?<![{_ALNUM}]-)"
_DOTTED_START = rf"{_START}(?<!\w\.)"
_REMAINDER = r'[^\s<>"“”]*+'
_SUFFIXES = r"(?:\([^()]{0,80}+\)|\[[^\[\]]{0,80}+\]|(?:\.|::?|->|==?)[\w*]++(?:-\w++)*+|/[\w.*{}-]*+)*+"
"""Arguments, subscripts, attributes and values."""

_URL = rf"{_START}(?:[a-zA-Z][a-zA-Z0-9+]{{1,15}}+://|www\.\w|mailto:|(?i:doi):\S|10\.\d{{4,5}}/){_REMAINDER}"
_EMAIL = rf"(?<![{_ALNUM}.+%-])[{_ALNUM}.+%-]++@{_NAME}(?:\.{_NAME})++"
_HANDLE = rf"(?<!\w)@{_NAME}{_SUFFIXES}"
_HASHTAG_MARK = r"(?:(?<![\w&])|(?<=\w\w))#(?=[^\W\d_])"
# A longer word after one hyphen is prose: "insulin-dependent and -independent".
_FLAG = rf"(?<![^\s(\[\"'`/|])(?:--[a-z][{_ALNUM}-]*+|-[a-zA-Z][a-z]?\b|-[a-zA-Z]++(?==))(?:={_REMAINDER})?"
_VARIABLE = r"\$(?:\{[^{}]{1,80}+\}|\([A-Za-z_]\w*+\)|(?<!\w.)(?![A-Z]{1,3}\d)[A-Za-z_]\w++)" + _SUFFIXES
_ROOTED_PATH = r"""(?<![^\s(\["'“‘`=])(?:(?:~|\.\.?)?/\.?[^\W\d]|[A-Za-z]:[\\/])(?:[^\s<>"“”(),;]++|<[\w-]++>)*+"""
# A slash alone is prose: "input/output". A path also has a backslash, a version, a final slash or a file name.
_PATH_EVIDENCE = r"""\\[^\W\d]|\\["'`^~]|/v\d|[a-z]{2}/$|/[\w-]{0,100}?(?:_|[a-z]{2}\.[a-z]|[\w-]\.[a-z]{2})"""
_RELATIVE_PATH = (
    rf"""(?<![{_ALNUM}./\\-])(?=[{_ALNUM}./-]{{0,100}}?(?:{_PATH_EVIDENCE}))[\w.](?:\\["']|[^\s<>"“”(),;])*+"""
)

_LOCANT = r"(?:\d{1,2}+[a-z]?|[NOSP])['′’]{0,2}+"
_STEM = "acet|amin|benz|brom|but|carb|chlor|cyan|deoxy|eth|fluor|hex|hydr|iod|mercapt|nitr|oxo|phen|phosph|prop|yl"
_CHEMICAL_EVIDENCE = (
    rf"(?<![\w.]){_LOCANT}(?:,{_LOCANT}){{1,12}}+[-)\]][-{FILLER}(\[]*+[^\W\d]"  # 2,4-d
    rf"|(?<![\w.]){_LOCANT}-[(\[]?[a-z]{{0,12}}?(?:{_STEM})[a-z]{{2}}"  # 2-mercapto
    r"|[a-z]\[\w{1,3}\][a-z]{3}"  # benzo[a]pyrene
)
_CHEMICAL_PART = (
    rf"[{_ALNUM}'′’-]++|,(?={_LOCANT}[,-])"
    r"|(?:\([^()\s]{1,80}+\)|\[[^\[\]\s]{1,80}+\])(?=[\w-])|(?<=\w)\([^()\s]{1,80}+(?<=[a-z]{3})\)"
)
_CHEMICAL = rf"{_START}(?<!\w,)(?=[^\s,]{{0,60}}?(?:{_CHEMICAL_EVIDENCE}))(?:{_CHEMICAL_PART})++"
# A hyphen is a minus sign only after a common anion. "+/-" is a genotype.
_ION = (
    r"(?<![\w+])[A-Z][^\W_]{0,9}+(?:\([1-4]?[+−-]\)|(?:\+{1,3}+|[⁺⁻])(?![^\W_]|/[-+−])|−(?![\w−/]))"
    rf"|(?<!\w)(?:Cl|Br|OH|O2|(?:NO|H?CO|SO|PO|ClO)[2-4]{{1,2}})-(?![{_ALNUM}-])"
)

_INITIALS = rf"{_DOTTED_START}(?:[^\W\d_]{{1,2}}\.){{2,}}+(?!\w)"
_SNAKE_CASE = rf"{_DOTTED_START}(?=[{_ALNUM}.-]{{0,100}}?(?:[^\W_]_|_[^\W_]))\.?{_NAME}{_SUFFIXES}"
_DOTTED_NAME = (
    rf"{_DOTTED_START}(?:[A-Z][^\W_]*+\.(?:js|NET|[Nn]et|com|org|io|ai)|\.NET|[A-Z]{{2,}}+\.[A-Z]{{1,3}}+"
    r"|[A-Z]\.[a-z]{3,}+|[a-z](?:\.[a-z])++)(?![\w/(]|\.\w)"
)
# A capital after a single period is more often a missing space: "it failed.Then".
_DOTTED_EVIDENCE = (
    rf"(?<![.)\]\"”])\.[a-z]\w|\*\.\w|(?=(?:{_NAME}\.){{1,20}}?[a-z])(?![A-Z]\.[A-Z]\.|e\.g\.|i\.e\.)"
    r"|(?=[^\W\d]\w\w++\.\w\w++\.[^\W\d]|(?>\w*?[a-z][A-Z])\w*+\.[A-Z]|[a-z]\w*+\.[A-Z]\w*?[a-z][A-Z])"
)
_DOTTED_IDENTIFIER = rf"{_DOTTED_START}(?:{_DOTTED_EVIDENCE})[{_ALNUM}-]*+{_SUFFIXES}"
_OPERATOR = r"""\(\)|\[\]|::\w|->\w|=[a-zA-Z"'=]|(?<=\w{4})=\S|(?<=[a-z]{2}):(?:[a-z]{2}|v?\d)"""
_EXPRESSION = rf"""{_DOTTED_START}{_NAME}(?={_OPERATOR})(?:=["'][^"']{{0,80}}+["'])?{_SUFFIXES}"""
# Neither a plural, as in "gene(s)", nor an abbreviation or a remark that lacks the space before it.
_CALL = (
    rf"{_START}(?:(?:[^\W\d]\w?|poly)\((?!e?s\))[^()]{{1,40}}+\)|[^\W\d]\w*+(?:\[\w++\]"
    r"""|\((?!(?:s|es|ies)\))(?:[a-z_"'*&][^()\s,]*+(?:, ?[^()\s,]++)*+|[A-Z]|[IV]{2,3})\)))\w*+"""
)

_PATTERNS = {
    _URL: Role.NOUN,
    _EMAIL: Role.NOUN,
    _HANDLE: Role.NOUN,
    _HASHTAG_MARK: Role.SEPARATOR,
    _FLAG: Role.NOUN,
    _VARIABLE: Role.NOUN,
    _ROOTED_PATH: Role.NOUN,
    _RELATIVE_PATH: Role.NOUN,
    _CHEMICAL: Role.WORD,
    _ION: Role.WORD,
    _INITIALS: None,
    _SNAKE_CASE: Role.NOUN,
    _DOTTED_NAME: Role.WORD,
    _DOTTED_IDENTIFIER: Role.NOUN,
    _EXPRESSION: Role.NOUN,
    _CALL: Role.WORD,
    r"(?<!\w)\w++@\w++": Role.WORD,
}
"""The first pattern that matches at a position applies. A role of None leaves the match as it is."""
_PATTERN_LIST = list(_PATTERNS)
_PATTERN = re.compile("|".join(f"({pattern})" for pattern in _PATTERNS))
_ARGUMENTS_END = re.compile(r"[^()\n]{0,60}+\)\S*+")
_OPEN_CALL = re.compile(r"\w\([^()]*+$")
_CLOSING_BRACKETS = {")": "(", "]": "[", "}": "{"}


def find_identifiers(text: str) -> Iterator[Edit]:
    position = 0
    while trigger := _TRIGGER.search(text, position):
        start = _find_chunk_start(text, position, trigger.start())
        position = _CHUNK_END.match(text, trigger.start()).end()  # type: ignore[union-attr]
        if _OPEN_CALL.search(text, start, position) and (arguments := _ARGUMENTS_END.match(text, position)):
            position = arguments.end()
        chunk = text[start:position]
        parse = _parse_chunk if len(chunk) > _MAX_CACHED_LENGTH else _parse_cached_chunk
        for edit in parse(chunk):
            yield Edit(start + edit.start, start + edit.end, edit.role)


def _find_chunk_start(text: str, limit: int, position: int) -> int:
    """Return the start of the run of non-space characters that contains `position`, or `limit` if that is greater."""
    start = max(text.rfind(" ", limit, position) + 1, limit)
    return position + 1 - len(text[start : position + 1].rsplit(maxsplit=1)[-1])


def _parse_chunk(chunk: str) -> tuple[Edit, ...]:
    if len(chunk) > _MAX_PARSED_LENGTH and chunk.isascii():
        return (Edit(0, len(chunk), Role.NOUN),)
    edits = []
    for match in _PATTERN.finditer(chunk):
        pattern = _PATTERN_LIST[(match.lastindex or 0) - 1]
        role = _PATTERNS[pattern]
        word = match[0].rstrip(f"-{FILLER}") if pattern is _CHEMICAL else match[0]
        length = _get_length_without_punctuation(word) if role is Role.NOUN else len(word)
        if role and length:
            edits.append(Edit(match.start(), match.start() + length, Role.NOUN if length > MAX_WORD_LENGTH else role))
    return tuple(edits)


_parse_cached_chunk = lru_cache(maxsize=20_000)(_parse_chunk)


def _get_length_without_punctuation(word: str) -> int:
    """Return the length of `word` without the punctuation of the surrounding sentence at its end."""
    length = len(word)
    excess = {right: word.count(right) - word.count(left) for right, left in _CLOSING_BRACKETS.items()}
    while length and ((last := word[length - 1]) in ".,;:!?'’`" or excess.get(last, 0) > 0):
        excess[last] = excess.get(last, 0) - 1
        length -= 1
    return length
