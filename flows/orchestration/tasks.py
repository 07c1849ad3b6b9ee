"""Each step as a Prefect task."""

from collections.abc import Callable
from functools import wraps
from typing import Any, Concatenate

from prefect import get_run_logger, task
from prefect.cache_policies import NO_CACHE
from prefect.utilities.annotations import quote

from flows.context import StepContext
from flows.settings import (
    AnnotateSettings,
    EvaluateSettings,
    IngestSettings,
    LabelSettings,
    LinkSettings,
    NgramSettings,
    TagSettings,
    TrainSettings,
)
from flows.steps import (
    annotate,
    evaluate,
    ingest,
    label,
    link,
    model_registry,
    ngrams,
    promote,
    tag,
    text_sample,
    train,
)
from warehouse.storage.manifest import Row

type Step[**Parameters, Result] = Callable[Concatenate[StepContext, Parameters], Result]


def _define_task[**Parameters, Result](run_name: str) -> Callable[[Step[Parameters, Result]], Step[Parameters, Result]]:
    """Return a decorator that runs a step as a task. `run_name` is a template over the step's parameters."""

    def decorate_step(step: Step[Parameters, Result]) -> Step[Parameters, Result]:
        # Steps skip completed work themselves, so Prefect's cache is off.
        @task(task_run_name=run_name, cache_policy=NO_CACHE)
        @wraps(step)
        def run_step(context: StepContext, *arguments: Any, **options: Any) -> Result:
            # Prefect stores no parameter values for a task run, so they go to its log.
            get_run_logger().info("Inputs: %s", ", ".join(map(repr, (*arguments, *options.values()))))
            return step(context, *arguments, **options)

        def call_task(context: StepContext, /, *arguments: Parameters.args, **options: Parameters.kwargs) -> Result:
            # Without `quote`, Prefect would traverse the context and copy its transaction.
            quoted_context: Any = quote(context)
            return run_step(quoted_context, *arguments, **options)

        return call_task

    return decorate_step


@_define_task("ingest {settings.corpus}")
def ingest_dumps(context: StepContext, settings: IngestSettings) -> None:
    ingest.ingest_dumps(context, settings.dumps, settings.corpus, settings.limit)


@_define_task("tag {settings.corpus}")
def tag_pages(context: StepContext, settings: TagSettings) -> None:
    tag.tag_pages(context, settings.corpus, settings.max_minutes)


@_define_task("sample text for {settings.corpus}")
def sample_text(context: StepContext, settings: TrainSettings) -> None:
    text_sample.sample_text(context, settings.corpus, settings.text)


@_define_task("ngrams {settings.corpus}")
def compute_ngrams(context: StepContext, settings: NgramSettings) -> None:
    ngrams.compute_ngrams(context, settings.corpus, settings.references)


@_define_task("label {settings.corpus} with {settings.labeller}")
def label_pages(context: StepContext, settings: LabelSettings) -> dict[str, Any]:
    return label.label_pages(context, settings)


@_define_task("train {settings.name} ({settings.architecture})")
def train_model(context: StepContext, settings: TrainSettings) -> Row:
    return train.train_model(context, settings)


@_define_task("learn a linker from {settings.corpus}")
def learn_linker(context: StepContext, settings: LinkSettings) -> str:
    return link.learn_linker(context, settings)


@_define_task("add the linker to {name}")
def link_trained_model(context: StepContext, corpus: str, linker_key: str, name: str) -> None:
    link.link_trained_model(context, corpus, linker_key, name)


@_define_task("ensemble {name}")
def register_ensemble(context: StepContext, name: str, members: list[str]) -> None:
    model_registry.register_ensemble(context, name, members)


@_define_task("compare {candidate} with {corpus}")
def promote_candidate(context: StepContext, corpus: str, candidate: str) -> list[Row]:
    return promote.promote_candidate(context, corpus, candidate)


@_define_task("evaluate {settings.model}")
def evaluate_model(context: StepContext, settings: EvaluateSettings) -> Row:
    return evaluate.evaluate_model(context, settings)


@_define_task("annotate {settings.corpus}")
def annotate_corpus(context: StepContext, settings: AnnotateSettings) -> None:
    annotate.annotate_corpus(context, settings)
