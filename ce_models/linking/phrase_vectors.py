"""Topic vectors of phrases, from the word vectors of the bundled linker."""

from collections.abc import Sequence

import numpy as np

from ce_models.documents import FloatArray
from ce_models.linking.contexts import normalize_rows
from ce_models.linking.tables import LinkTables
from ce_models.linking.words import UNKNOWN_WORD, VECTOR_WIDTH, split_words
from ce_models.loading.linker_metadata import LINKER_DIRECTORY
from ce_models.loading.metadata import BUNDLED_DIRECTORY


def embed_phrases(phrases: Sequence[str]) -> FloatArray:
    """Return a unit vector for each of `phrases`, or a zero vector if it has no known word.

    The word vectors are centred on the words of all `phrases`, which removes the topic that they share.
    """
    table, words = LinkTables.load(BUNDLED_DIRECTORY / LINKER_DIRECTORY).words, split_words(phrases)
    word_ids = table.find_ids(words.keys)
    is_known = word_ids != UNKNOWN_WORD
    distinct_ids, inverse = np.unique(word_ids[is_known], return_inverse=True)
    word_vectors = table.vectors[distinct_ids].astype(np.float32)
    word_vectors = normalize_rows(word_vectors - word_vectors.sum(axis=0) / max(len(distinct_ids), 1))
    sums = np.zeros((len(phrases), VECTOR_WIDTH), dtype=np.float32)
    np.add.at(sums, np.searchsorted(words.text_starts, words.starts[is_known], "right") - 1, word_vectors[inverse])
    return normalize_rows(sums)
