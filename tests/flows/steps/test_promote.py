import pytest

from flows.context import open_step_context
from flows.steps.promote import promote_candidate
from tests.models import register_bundled_model

GOOD, BAD = {}, {"flat_threshold": 0.995, "nominal_threshold": 0.995}


@pytest.mark.parametrize(
    ("current", "candidate", "is_promoted"),
    [(BAD, GOOD, True), (GOOD, GOOD, True), (GOOD, BAD, False)],
    ids=["better", "equal", "worse"],
)
def test_candidate_replaces_the_model_unless_it_scores_lower(cli, example_dump, current, candidate, is_promoted):
    cli("ingest", example_dump, "--corpus", "wiki")
    with open_step_context(cli.workspace, "run", {}) as context:
        register_bundled_model(context, "wiki", **current)
        register_bundled_model(context, "wiki.candidate", **candidate)
        current_f1, candidate_f1 = (row["f1"] for row in promote_candidate(context, "wiki", "wiki.candidate"))
    assert max(current_f1, candidate_f1) > 0.5
    assert (current_f1 == candidate_f1) == (current == candidate)
    assert (cli.workspace / "models" / "wiki").resolve().name == ("copy-wiki.candidate" if is_promoted else "copy-wiki")
    assert cli.sql("SELECT result.compare.replaced::BOOL FROM runs WHERE command = 'run'") == [(is_promoted,)]
