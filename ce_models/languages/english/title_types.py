"""The type that the form of an English Wikipedia title implies."""

import re
from functools import lru_cache


def _index_words(**words_by_type: str) -> dict[str, str]:
    return {word: type_name for type_name, words in words_by_type.items() for word in words.split()}


_TYPES_BY_QUALIFIER = _index_words(
    person="""actor actress admiral architect artist athlete author baseball bishop born boxer businessman coach
        composer cricketer director footballer general historian journalist judge musician officer painter
        philosopher player poet politician producer rapper scientist singer wrestler writer""",
    organization="""agency airline band company corporation group label magazine network newspaper organization party
        team""",
    location="city country county district island lake mountain province region river state town village",
    event="battle festival tournament",
    work="""album anime ballet book comics EP film manga musical novel opera painting play poem series song
        soundtrack story""",
    product="aircraft automobile browser computer console engine missile rocket software spacecraft",
)
_TYPES_BY_HEAD = _index_words(
    organization="""A.F.C. Academy Administration Agency Airlines Airways Alliance Army Assembly Association
        Authority Bank Board Brigade Bureau Cabinet Club College Commission Committee Company Congress Corp.
        Corporation Corps Council Department Division Entertainment F.C. FC Federation Fleet Force Foundation Fund
        Government Group Guard Herald Inc. Industries Institute Journal Ltd Ministry Motors Navy Network News Office
        Orchestra Organisation Organization Parliament Party Pictures Police Press RFC Records Regiment School
        Senate Service Society Squadron Studios Systems Technologies Times Tribune Trust University team""",
    location="""Airport Avenue Basin Bay Beach Boulevard Bridge Canal Canyon Cape Castle Cathedral Coast County
        Creek Desert District Gulf Harbor Harbour Highway Hills Island Islands Isle Lake Mount Mountain Mountains
        Ocean Oblast Palace Park Peninsula Prefecture Province Region Reservoir River Road Sea Square Stadium Strait
        Street Territory Township Valley station""",
    event="""Battle Campaign Championship Championships Crisis Crusade Cup Festival Games Hurricane Massacre
        Offensive Olympics Open Operation Prix Rebellion Revolution Siege Tournament Typhoon Uprising War Wars
        earthquake election elections season""",
    work="Act Amendment Concerto Constitution Symphony Treaty",
    name="Award Awards Medal Prize Trophy",
)
_LEADING_HEADS = frozenset({"Cape", "FC", "Hurricane", "Lake", "Mount", "Operation", "River", "Typhoon"})
_PRODUCT = re.compile(r"(?:HMS|USS|HMAS|HMCS|SS|RMS|SMS) ")
_PLACE_WITH_REGION = re.compile(
    r"(?:[A-Z][\w.'-]* ?){1,3}(?:, (?!Jr|Sr|Inc|Baron|Lord)[A-Z][a-z]+(?: [A-Z][a-z]+)?){1,2}"
)
_PREPOSITION = re.compile(r" (?:of|for|in|on|at|de) |, ")


@lru_cache(maxsize=1 << 16)
def infer_title_type(title: str) -> str | None:
    """Return the type of "Dune (novel)" or "Battle of Jena", or None if the form of `title` does not show it."""
    name, _, qualifier = title.partition(" (")
    if _PRODUCT.match(name):
        return "product"
    qualifier_words = qualifier.rstrip(")").replace(",", "").split()
    if qualifier_words[-1:] == ["game"]:
        return "work"
    if type_name := next(filter(None, map(_TYPES_BY_QUALIFIER.get, reversed(qualifier_words))), None):
        return type_name
    if " " not in name or not (words := _PREPOSITION.split(name)[0].split()):
        return None
    if head_type := _TYPES_BY_HEAD.get(words[-1]) or (words[0] in _LEADING_HEADS and _TYPES_BY_HEAD[words[0]]):
        return head_type
    return "location" if _PLACE_WITH_REGION.fullmatch(name) else None
