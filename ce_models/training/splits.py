"""Split labelled documents into a training set and a development set."""

import zlib
from collections.abc import Sequence

from ce_models.documents import LabelledDocument
from ce_models.training.segments import split_into_segments

_SPLIT_RATIO = 10
"""One document in this many goes to the development set."""


def split_development_set(
    documents: Sequence[LabelledDocument],
) -> tuple[list[LabelledDocument], list[LabelledDocument]]:
    """Return 90% and 10% of `documents`. Fewer than ten documents, such as one CoNLL file, are split by sentence.

    The split depends only on the texts, so moving the files does not change it, and duplicates stay in one set.
    """
    if len({labelled.doc_id for labelled in documents}) < _SPLIT_RATIO:
        documents = [sentence for labelled in documents for sentence in split_into_segments(labelled, 1)]
    hashes: dict[str, int] = {}
    for labelled in documents:
        encoded_text = labelled.document.text.encode(errors="replace")
        hashes[labelled.doc_id] = zlib.crc32(encoded_text, hashes.get(labelled.doc_id, 0))
    sorted_hashes = sorted(set(hashes.values()))
    development_hashes = set(sorted_hashes[: len(sorted_hashes) // _SPLIT_RATIO])
    return (
        [labelled for labelled in documents if hashes[labelled.doc_id] not in development_hashes],
        [labelled for labelled in documents if hashes[labelled.doc_id] in development_hashes],
    )
