"""Fit the weights of termhood to gold term lists. `python -m benchmarks.terms --refit` calls this."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

import warehouse
from warehouse.catalog.connections import load_published_views, open_connection
from warehouse.catalog.termhood import NON_FEATURE_COLUMNS, scan_candidates, select_features
from warehouse.derive.logistic_regression import Floats, SparseMatrix, fit_weights

WEIGHTS_PATH = Path(warehouse.__file__).parent / "sql" / "terms" / "termhood_weights.sql"
_PRIOR_DEVIATION = 0.05
"""Of the weight of a standardized feature."""
_MAX_REPETITIONS = 4
"""A concept is repeated once for each mention, up to this limit, because the top of a ranking matters most."""


class Examples(NamedTuple):
    feature_names: list[str]
    features: Floats
    labels: Floats
    repetitions: np.ndarray


def query_features(workspace: Path, corpus: str) -> pa.Table:
    """Return the columns of `select_features`, with `concept` and `variants`."""
    views = load_published_views(workspace)
    annotation = views.manifest.get_corpus(corpus).current_annotation
    assert annotation
    candidates = scan_candidates(views.scan_counted_concepts(annotation), views.scan_concepts(annotation))
    forms = f"SELECT key, concept, variants FROM {candidates}"
    select = f"FROM ({select_features(candidates)}) JOIN ({forms}) USING (key) ORDER BY key"
    return open_connection(views).sql(select).to_arrow_table()


def stack_features(table: pa.Table) -> tuple[list[str], Floats]:
    """Return the names and the matrix of the features in a result of `query_features`."""
    features = table.drop_columns([*NON_FEATURE_COLUMNS, "concept", "variants"])
    return features.column_names, np.column_stack([np.asarray(column, dtype=np.float64) for column in features.columns])


def load_examples(workspace: Path, corpus: str, gold_terms: set[str]) -> Examples:
    table = query_features(workspace, corpus)
    labels = np.array([concept.lower() in gold_terms for concept in table["concept"].to_pylist()], dtype=np.float64)
    return Examples(*stack_features(table), labels, np.minimum(np.asarray(table["mention_count"]), _MAX_REPETITIONS))


def fit_termhood(examples: Sequence[Examples]) -> tuple[Floats, float]:
    """Return the weight of each feature, and the intercept."""
    repetitions = np.concatenate([example.repetitions for example in examples])
    features = np.vstack([example.features for example in examples]).repeat(repetitions, axis=0)
    labels = np.concatenate([example.labels for example in examples]).repeat(repetitions)
    means, scales = features.mean(axis=0), _PRIOR_DEVIATION / np.maximum(features.std(axis=0), 1e-6)
    matrix = np.column_stack([(features - means) * scales, np.full(len(labels), 2 * _PRIOR_DEVIATION)])
    solution = fit_weights(SparseMatrix.from_dense(matrix), labels, np.zeros(len(labels)))
    weights = solution[:-1] * scales
    return weights, float(solution[-1] * 2 * _PRIOR_DEVIATION - weights @ means)


def refit_weights(workspace: Path, gold_terms_by_corpus: Mapping[str, set[str]]) -> None:
    examples = [load_examples(workspace, corpus, terms) for corpus, terms in gold_terms_by_corpus.items()]
    weights, intercept = fit_termhood(examples)
    lines = [
        "-- Written by `python -m benchmarks.terms ACTER_DIRECTORY --refit`. The features are in features.sql.",
        f"{intercept:.3f}::DOUBLE",
        *(
            f"{'-' if weight < 0 else '+'} {abs(weight):.3f} * {name}"
            for name, weight in zip(examples[0].feature_names, weights, strict=True)
        ),
    ]
    WEIGHTS_PATH.write_text("\n".join(lines) + "\n", encoding="utf-8")
