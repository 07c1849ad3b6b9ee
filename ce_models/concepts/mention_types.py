"""The types of mentions as integers, reduced to the distinctions that decide a concept."""

import numpy as np

from ce_models.concepts.factorization import factorize
from ce_models.documents import IntArray, Spans
from ce_models.span_types import BUILTIN_TYPES, NAME, TERM


class MentionType:
    """Plain integers, because arrays hold them. The types from `OTHER_NAME` on are those of names."""

    NONE = 0
    """No type, or one from a user's labels, which does not tell names from common nouns."""
    TERM = 1
    OTHER_NAME = 2
    PRODUCT = 3
    WORK_OR_EVENT = 4
    PERSON = 5
    ORGANIZATION = 6
    LOCATION = 7


_CODES = dict.fromkeys(BUILTIN_TYPES, MentionType.WORK_OR_EVENT) | {
    TERM: MentionType.TERM,
    NAME: MentionType.OTHER_NAME,
    "product": MentionType.PRODUCT,
    "person": MentionType.PERSON,
    "organization": MentionType.ORGANIZATION,
    "location": MentionType.LOCATION,
}


def encode_types(spans: Spans) -> IntArray:
    type_ids, names = factorize(spans.get_column("type").tolist())
    return np.array([_CODES.get(name, MentionType.NONE) for name in names], dtype=np.int64)[type_ids]
