"""Score ACTER's heart failure term list, with a model that was trained only on the other domains."""

from collections import defaultdict
from pathlib import Path

import numpy as np

import ce_models
from benchmarks import gold
from benchmarks.commands import print_table
from benchmarks.span_ranker.models import ModelStore
from ce_models.evaluation.metrics import normalize_term
from ce_models.evaluation.thresholds import find_best_threshold


def collect_mention_scores(model_directory: Path, gold_directory: Path, domain: str) -> dict[str, list[float]]:
    dataset, scores_by_term = gold.load_acter(gold_directory, domain), defaultdict(list)
    model = ce_models.load(f"{model_directory}:threshold=0:bfloat16=on")
    spans = model.find_spans(gold.get_documents(dataset), nested=True)
    for surface, score in zip(spans.get_surfaces(gold.get_texts(dataset)), spans.score.tolist(), strict=True):
        scores_by_term[normalize_term(surface, (0, len(surface)))].append(score)
    return scores_by_term


def report_acter(store: ModelStore) -> None:
    """Aggregate a term's mention scores by `max`, as `evaluate --protocol terms` does, and by `sum`."""
    model, rows, thresholds = store.ensure_model("acter"), [], {}
    for domain in ("equi", "htfl"):
        scores_by_term = collect_mention_scores(model, store.gold_directory, domain)
        gold_terms = gold.load_acter_terms(store.gold_directory / "acter", domain)
        is_term = np.array([term in gold_terms for term in scores_by_term])
        for name, aggregate in (("max", np.max), ("sum", np.sum)):
            scores = np.array([aggregate(mention_scores) for mention_scores in scores_by_term.values()], np.float32)
            if domain == "equi":
                thresholds[name] = find_best_threshold(scores, is_term, len(gold_terms))["threshold"]
            row = {"domain": domain, "term_score": name, "threshold": thresholds[name]}
            rows.append(row | gold.score_selection(is_term[scores >= thresholds[name]], len(gold_terms)))
    print_table("ACTER term lists with named entities. The thresholds are chosen on equi", rows)
