"""The SQL of termhood, which the `terms` command, the `terms` view and `review` share."""

from pathlib import Path

from duckdb import DuckDBPyConnection

from warehouse.catalog.views import Views, scan_parquet
from warehouse.sql_files import read_sql
from warehouse.storage.corpus import Annotation, Corpus

GENERAL_ENGLISH_PATH = Path(__file__).parents[1] / "derive" / "general_english.parquet"
MIN_FREQUENT_SHARE = 1e-6
"""The share of a corpus's mentions that makes a concept frequent. Up to 1M mentions, every concept is frequent."""
NON_FEATURE_COLUMNS = ("key", "mention_count", "is_frequent", "log_odds")


def select_features(candidates: str) -> str:
    """Return a SELECT of `NON_FEATURE_COLUMNS` and of one numeric column for each feature.

    `candidates` is a result of `scan_candidates`, or a subset of it that includes the frequent concepts.
    """
    features = read_sql("terms/features").format(
        candidates=candidates, reference=scan_parquet([GENERAL_ENGLISH_PATH]), min_share=MIN_FREQUENT_SHARE
    )
    return f"SELECT *, {read_sql('terms/termhood_weights')} AS log_odds FROM ({features})"


def select_termhood(views: Views, corpus: Corpus, candidates: str) -> str:
    """Return a SELECT of the `key`, `mention_count` and `score` of `candidates`, as in `select_features`."""
    return format_termhood(candidates, views.scan_review_outcomes(corpus))


def format_termhood(candidates: str, outcomes: str) -> str:
    return read_sql("terms/termhood").format(features=select_features(candidates), outcomes=outcomes)


def scan_candidates(counted_concepts: str, concepts: str) -> str:
    """Scan `counted_concepts` with the column `total_mentions`, which is the mention count of all `concepts`."""
    return f"(SELECT *, ({_select_total_mentions(concepts)}) AS total_mentions FROM {counted_concepts})"


def scan_term_concepts(counted_concepts: str, concepts: str, outcomes: str) -> str:
    """Scan the concepts that `terms` lists."""
    return f"(FROM {counted_concepts} UNION ALL FROM {scan_boilerplate_concepts(concepts, outcomes)})"


def scan_boilerplate_concepts(concepts: str, outcomes: str) -> str:
    """Scan the reviewed concepts that have no counted mention, with the columns of `concepts`."""
    return f"({read_sql('terms/boilerplate_concepts').format(concepts=concepts, outcomes=outcomes)})"


def store_frequent_concepts(
    connection: DuckDBPyConnection, views: Views, corpus: Corpus, extra_keys: str = "", *, extra_condition: str = ""
) -> str:
    """Store the candidates that are frequent, or whose key `extra_keys` selects, or that satisfy `extra_condition`.

    Return the table's name. A large corpus has many rare concepts, whose features would take most of the time.
    """
    annotation = corpus.current_annotation or Annotation(model="")
    concepts = views.scan_concepts(annotation)
    total_mentions = connection.execute(_select_total_mentions(concepts)).fetchall()[0][0] or 0
    is_frequent = f"mention_count >= {MIN_FREQUENT_SHARE * total_mentions!r}::DOUBLE"

    def select_candidates(condition: str) -> str:
        counted_concepts = views.scan_counted_concepts(annotation, f"(FROM {concepts} WHERE {condition})")
        return f"SELECT *, {total_mentions!r}::DOUBLE AS total_mentions FROM {counted_concepts}"

    # Discounts only lower the counts, so the filter also applies before them, where it skips row groups.
    table = "frequent_concepts"
    connection.execute(
        f"CREATE OR REPLACE TEMP TABLE {table} AS FROM ({select_candidates(is_frequent)}) WHERE {is_frequent}"
    )
    has_extra_key = extra_keys and f"key IN (FROM ({extra_keys}) EXCEPT SELECT key FROM {table})"
    for condition in filter(None, (has_extra_key, extra_condition)):
        connection.execute(f"INSERT INTO {table} FROM ({select_candidates(condition)}) ANTI JOIN {table} USING (key)")
    return table


def _select_total_mentions(concepts: str) -> str:
    return f"SELECT sum(mention_count)::DOUBLE FROM {concepts}"
