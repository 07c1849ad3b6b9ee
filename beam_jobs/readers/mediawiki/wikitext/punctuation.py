"""Repair the punctuation around removed text, and normalize whitespace."""

import re

from beam_jobs.readers.mediawiki.wikitext.sentinels import REMOVED_TEXT

_PARENTHESES_WITH_REMOVAL = re.compile(r"\(([^()\n\x01]*+\x01[^()\n]*+)\)")
_SEPARATOR = re.compile(r"([;,](?= |\x01|$))")
# The remainder of a clause whose content was removed: "pronounced", "[[Greek language|Greek]]:", "or".
_EMPTY_CLAUSE = re.compile(
    r"(?:[^:\x01]{1,60}:)?(?:[\s\x01/:.–—-]|\[\[[^\]]{0,60}IPA\]\]|"
    r"\b(?:or|and|also|locally|pronounced|pronunciation|see|IPA|US|UK)\b)*+",
    re.IGNORECASE,
)
# Removing an inflation-adjusted price leaves "($ in )".
_REMOVED_AMOUNT = re.compile(r"(?:[$£€¥₹] ?| in )\x01")
_DANGLING_OR = re.compile(r" or \x01[\x01 ]*+$")
_REMOVALS = re.compile(r"(\x01[\x01 ]*+(?:[,;] *+\x01[\x01 ]*+)*+)")
# A space before another space, or before punctuation other than ". . .". Removed references leave most of them.
_REDUNDANT_SPACE = re.compile(r" (?=[ ,;.])(?:(?= )|(?<!\. )(?=[,;.](?!\S| \.)))")
_SPECIAL_SPACES = "\t\xa0\u2002\u2003\u2009\u200a\u202f"
_INVISIBLE_CHARACTERS = "\xad\u200b\u200e\u200f\u2060\ufeff"


def normalize_punctuation(text: str) -> str:
    for character in _SPECIAL_SPACES:
        text = text.replace(character, " ")
    for character in _INVISIBLE_CHARACTERS:
        text = text.replace(character, "")
    if REMOVED_TEXT in text:
        text = _repair_removals(_PARENTHESES_WITH_REMOVAL.sub(_repair_parentheses, text))
    text = _REDUNDANT_SPACE.sub("", text)
    # A remaining asterisk at the start of a block marks a table footnote.
    lines = [line.strip().lstrip("* ") for line in text.split("\n\n")]
    return "\n\n".join(filter(None, lines))


def _repair_parentheses(parentheses: re.Match[str]) -> str:
    segments = _SEPARATOR.split(parentheses[1])
    output = [
        separator + _DANGLING_OR.sub("", clause)
        for separator, clause in zip([" ", *segments[1::2]], segments[::2], strict=True)
        if REMOVED_TEXT not in clause or not (_EMPTY_CLAUSE.fullmatch(clause) or _REMOVED_AMOUNT.search(clause))
    ]
    content = "".join(output).strip(" ,;" + REMOVED_TEXT)
    return f"({content})" if content else REMOVED_TEXT


def _repair_removals(text: str) -> str:
    segments = _REMOVALS.split(text)
    output = [segments[0]]
    for removal, after in zip(segments[1::2], segments[2::2], strict=True):
        if after[:1] not in (",", ";", ":", ".", ")"):
            output.append(" " + after if removal[-1] == " " else after)
            continue
        before = output.pop().rstrip(" ")
        if before[-1:] in ("", "\n", ".") and after[1:2] in ("", " ", "\n"):
            output.append(before + after[1:])
        elif before[-1:] == "(" and after[0] in ",;":
            output.append(before + after[1:].lstrip(" "))
        else:
            output += [before.rstrip(",;"), after]
    return "".join(output)
