"""The frequencies and link counts of words and short phrases in general English, as counted in Wikipedia."""

import glob
import re
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path

from duckdb import DuckDBPyConnection

from warehouse.catalog.termhood import GENERAL_ENGLISH_PATH
from warehouse.catalog.views import quote_literal
from warehouse.errors import WorkspaceError

_MAX_PHRASE_WORDS = 3
_MIN_FREQUENCY = 8
_MIN_LINK_COUNT = 2
"""A key is kept if it reaches either minimum."""
_PAGES = "(FROM documents WHERE split = 'training')"
_ANCHORS = f"SELECT surface, count(*) FROM links SEMI JOIN {_PAGES} USING (corpus, doc_id) GROUP BY surface"
# No counted phrase crosses punctuation or a function word, which eliminates most candidates.
_PHRASE_BOUNDARY = re.compile(
    r"[^\w -]| (?:(?:a|an|and|are|as|at|be|by|for|from|had|has|in|is|it|on|or|that|the|to|was|were|with) )+"
)
_EXCLUDED_EDGE_WORDS = frozenset(["of", "a", "an", "and", "the", "A", "An", "In", "The"])


def get_character_count(connection: DuckDBPyConnection) -> int:
    """Return the length of the text from which the bundled table was counted."""
    metadata = f"parquet_kv_metadata({quote_literal(glob.escape(str(GENERAL_ENGLISH_PATH)))})"
    return int(connection.sql(f"SELECT value FROM {metadata} WHERE key = 'characters'").fetchall()[0][0])


def count_phrases(texts: Iterable[str], concept_key: Callable[[str], str]) -> Counter[str]:
    """Count the phrases in `texts` by concept key, omitting surface forms that occur once."""
    surface_counts: Counter[str] = Counter()
    for text in texts:
        for chunk in _PHRASE_BOUNDARY.split(text):
            words = chunk.replace("-", " ").split()
            surface_counts.update(words)
            if len(words) > 1:
                surface_counts.update(
                    " ".join(words[first : last + 1])
                    for first, word in enumerate(words)
                    if word not in _EXCLUDED_EDGE_WORDS
                    for last in range(first + 1, min(first + _MAX_PHRASE_WORDS, len(words)))
                    if words[last] not in _EXCLUDED_EDGE_WORDS
                )
    key_counts: Counter[str] = Counter()
    for surface, count in surface_counts.items():
        if count > 1:
            key_counts[concept_key(surface)] += count
    return key_counts


def write_frequency_table(connection: DuckDBPyConnection, concept_key: Callable[[str], str], output_path: Path) -> None:
    """Count the training pages of the workspace's wikis, and write the table to `output_path`."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    link_counts: Counter[str] = Counter()
    for surface, count in connection.execute(_ANCHORS).fetchall():
        link_counts[concept_key(surface)] += count
    ((character_count,),) = connection.execute(f"SELECT sum(length(text)) FROM {_PAGES}").fetchall()
    connection.execute(f"SELECT text FROM {_PAGES}")
    frequencies = count_phrases((text for (text,) in iter(connection.fetchone, None)), concept_key)
    # `count_phrases` may skip an anchor, but an anchor occurs at least as often as it is linked.
    frequencies |= link_counts
    keys = sorted(
        key for key, count in frequencies.items() if count >= _MIN_FREQUENCY or link_counts[key] >= _MIN_LINK_COUNT
    )
    if not keys:
        raise WorkspaceError("The workspace has too few training pages to count. Ingest a dump first.")
    columns = {
        "key": keys,
        "frequency": pa.array([frequencies[key] for key in keys], pa.int32()),
        "links": pa.array([link_counts[key] for key in keys], pa.int32()),
    }
    pq.write_table(
        pa.table(columns, metadata={"characters": str(character_count)}),
        output_path,
        compression="zstd",
        compression_level=19,
        use_dictionary=False,
        column_encoding=dict.fromkeys(columns, "BYTE_STREAM_SPLIT") | {"key": "DELTA_BYTE_ARRAY"},
    )
