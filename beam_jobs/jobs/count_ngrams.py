"""Count the pages that contain each n-gram matching a `dsa` pattern."""

from collections import Counter
from pathlib import Path

import pyarrow as pa

from beam_jobs.shards.documents import DocumentShard
from ce_models.extractors.dsa import extract_ngrams
from warehouse import schemas
from warehouse.derive.distinctiveness import COUNTS_SCHEMA

CHARACTERS_PER_CORE_SECOND = 1_000_000


def write_ngram_counts(shard: DocumentShard, output_path: Path) -> None:
    counts = Counter(ngram for stored in shard.read_documents() for ngram in extract_ngrams(stored.document))
    columns = [[pattern for pattern, _ in counts], [ngram for _, ngram in counts], list(counts.values())]
    schemas.write_table(pa.table(columns, schema=COUNTS_SCHEMA), output_path)
