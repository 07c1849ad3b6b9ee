"""Count the pages that contain each dictionary phrase, and the pages that link it."""

from functools import lru_cache
from pathlib import Path

import numpy as np
import pyarrow as pa

from beam_jobs.shards.documents import DocumentShard
from ce_models.extractors.dictionary import PhraseMatcher
from warehouse import schemas
from warehouse.derive.dictionary import PHRASE_COUNTS_SCHEMA

CHARACTERS_PER_CORE_SECOND = 3_000_000


def write_phrase_counts(phrase_list_path: Path, shard: DocumentShard, output_path: Path) -> None:
    """Write the counts in `shard` of the phrases that `write_phrase_list` stored at `phrase_list_path`."""
    occurring, linked = [np.zeros(0, np.int64)], [np.zeros(0, np.int64)]
    for stored, links in zip(shard.read_documents(), shard.read_links(), strict=True):
        text = stored.document.text
        phrase_indices, starts, ends = _load_matcher(phrase_list_path).find_matches(text)
        is_link = np.isin(starts * len(text) + ends, [start * len(text) + end for start, end in links.anchors])
        occurring.append(np.unique(phrase_indices))
        linked.append(np.unique(phrase_indices[is_link]))
    indices, page_counts = np.unique(np.concatenate(occurring), return_counts=True)
    linking_page_counts = np.bincount(np.searchsorted(indices, np.concatenate(linked)), minlength=len(indices))
    schemas.write_table(pa.table([indices, page_counts, linking_page_counts], schema=PHRASE_COUNTS_SCHEMA), output_path)


@lru_cache(maxsize=1)
def _load_matcher(phrase_list_path: Path) -> PhraseMatcher:
    return PhraseMatcher(schemas.read_table(phrase_list_path, ["phrase"])["phrase"].to_pylist())
