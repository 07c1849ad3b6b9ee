"""Replace a model with a retrained candidate, unless the candidate scores lower."""

import logging

from flows.context import StepContext
from flows.settings import EvaluateSettings
from flows.steps.evaluate import evaluate_model
from warehouse.storage.manifest import Row

logger = logging.getLogger(__name__)


def promote_candidate(context: StepContext, corpus: str, candidate: str) -> list[Row]:
    """Score the model named `corpus` and `candidate` on the current development pages, and return both evaluations."""
    evaluations = [
        evaluate_model(context, EvaluateSettings(model=name, corpus=corpus, split="development"))
        for name in (corpus, candidate)
    ]
    current_f1, candidate_f1 = (evaluation["f1"] or 0 for evaluation in evaluations)
    is_promoted = candidate_f1 >= current_f1
    if is_promoted:
        context.transaction.manifest.promote_model(candidate, corpus)
    context.result["compare"] = {"f1_in_use": current_f1, "f1_of_candidate": candidate_f1, "replaced": is_promoted}
    outcome = "replaces" if is_promoted else "does not replace"
    logger.info("%s (development F1 %s) %s the model %s (%s)", candidate, candidate_f1, outcome, corpus, current_f1)
    return evaluations
