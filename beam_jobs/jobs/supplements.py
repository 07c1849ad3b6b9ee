"""Present labelled documents and anchor tables as `TrainingPage` shards."""

import heapq
from functools import partial
from itertools import batched
from operator import itemgetter
from pathlib import Path

from beam_jobs.readers.anchor_counts import read_anchor_counts
from beam_jobs.shards.labelled import LabelledShard
from ce_models.extractors.fast.pages import TrainingPage

_MAX_ANCHOR_ROWS = 1_000_000
"""The lexicon holds fewer phrases than this."""
_ANCHOR_ROWS_PER_PAGE = 20_000


def create_span_shard(shard: LabelledShard) -> LabelledShard[TrainingPage]:
    return LabelledShard(partial(_read_span_pages, shard), shard.character_count, shard.document_count)


def create_anchor_shard(path: Path) -> LabelledShard[TrainingPage]:
    return LabelledShard(partial(_read_anchor_pages, path), character_count=0, document_count=0)


def _read_span_pages(shard: LabelledShard) -> list[TrainingPage]:
    return [
        TrainingPage(
            labelled.document.text,
            labelled.spans,
            targets=[],
            has_links=False,
            link_types=[labelled.get_label(span).type for span in labelled.spans],
        )
        for labelled in shard.read()
    ]


def _read_anchor_pages(path: Path) -> list[TrainingPage]:
    """Return pages without text, whose targets are the most frequent anchors and titles of the table `path`."""
    rows = heapq.nlargest(_MAX_ANCHOR_ROWS, read_anchor_counts(path), key=itemgetter(2))
    return [
        TrainingPage("", links=[], targets=[phrase for anchor, title, _ in batch for phrase in (anchor, title)])
        for batch in batched(rows, _ANCHOR_ROWS_PER_PAGE, strict=False)
    ]
