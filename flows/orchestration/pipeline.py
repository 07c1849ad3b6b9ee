"""The pipeline from a dump to a trained model and its concepts, as a Prefect flow."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, NamedTuple

from prefect import flow
from prefect.logging.handlers import APILogHandler

from beam_jobs.execution.options import ExecutionOptions
from flows.context import StepContext, open_step_context
from flows.logs import send_logs
from flows.orchestration import tasks
from flows.orchestration.artifacts import create_progress_callback, create_result_artifacts
from flows.orchestration.work_pool import train_in_work_pool
from flows.settings import (
    DEFAULT_MINUTES,
    UNLIMITED_MINUTES,
    AnnotateSettings,
    EvaluateSettings,
    IngestSettings,
    LabelSettings,
    LinkSettings,
    NgramSettings,
    RunSettings,
    TagSettings,
    TrainSettings,
)
from flows.steps.remote_inputs import localize_settings
from flows.steps.tag import TAGGING_TIME_FRACTION
from warehouse.storage.manifest import Row

_TRAINING_TIME_FRACTION = 0.74


class PipelineScores(NamedTuple):
    development: dict[str, Any]
    """The scores of each variant of the `dsa` labeller."""
    test: list[Row]
    """The evaluation of each labeller and model."""


@flow(name="conceptmill-run")
def run_pipeline(workspace: Path, settings: RunSettings, options: ExecutionOptions) -> PipelineScores:
    with send_logs(APILogHandler()), open_flow_context(workspace, "run", asdict(settings), options) as context:
        return run_steps(context, settings, keep_better_model=False)


@contextmanager
def open_flow_context(
    root: Path, command: str, settings: Row, options: ExecutionOptions, *, always_record: bool = False
) -> Iterator[StepContext]:
    """Open a step context that reports progress to Prefect, and can train in its work pools."""
    with open_step_context(root, command, settings, options, always_record=always_record) as context:
        context.runner.progress_factory = create_progress_callback
        context.train_in_work_pool = train_in_work_pool
        yield context


def run_steps(context: StepContext, settings: RunSettings, *, keep_better_model: bool) -> PipelineScores:
    """Run every step, naming the model after the corpus.

    With `keep_better_model`, an existing model of that name is replaced only if the new one scores at least as well.
    """
    settings = localize_settings(context, settings)
    corpus, is_paper_preset = settings.corpus, settings.preset == "paper"
    has_baseline = keep_better_model and corpus in context.transaction.manifest.models
    minutes = settings.max_minutes or (UNLIMITED_MINUTES if is_paper_preset else DEFAULT_MINUTES)
    training = TrainSettings(
        architecture="fast",
        name=f"{corpus}.candidate" if has_baseline else corpus,
        corpus=corpus,
        text=settings.text,
        labels=settings.labels,
        anchors=() if is_paper_preset else settings.anchors,
        max_minutes=minutes * _TRAINING_TIME_FRACTION,
        device=settings.device,
        work_pool=settings.work_pool,
    )
    tasks.ingest_dumps(context, IngestSettings(corpus=corpus, dumps=settings.dumps, limit=settings.limit))
    tasks.tag_pages(context, TagSettings(corpus=corpus, max_minutes=minutes * TAGGING_TIME_FRACTION))
    linking = LinkSettings(corpus=corpus, anchors=settings.anchors, max_entities=settings.max_entities)
    linker_key = tasks.learn_linker(context, linking)
    if settings.text:
        tasks.sample_text(context, training)
    tasks.compute_ngrams(context, NgramSettings(corpus=corpus, references=settings.references))
    development_scores = tasks.label_pages(context, LabelSettings(corpus=corpus))
    component_models: list[str] = []
    if is_paper_preset:
        component_models = _train_paper_ensemble(context, settings, training)
    else:
        tasks.train_model(context, training)
    tasks.link_trained_model(context, corpus, linker_key, training.name)
    comparison = tasks.promote_candidate(context, corpus, training.name) if has_baseline else []
    evaluations = [
        tasks.evaluate_model(context, EvaluateSettings(model=model, corpus=corpus))
        for model in ("dsa", *component_models, corpus)
    ]
    evaluations.append(tasks.evaluate_model(context, EvaluateSettings(model=corpus, corpus=corpus, protocol="linking")))
    tasks.annotate_corpus(context, AnnotateSettings(corpus=corpus, model=corpus))
    create_result_artifacts(context, corpus, [*comparison, *evaluations])
    return PipelineScores(development_scores, evaluations)


def _train_paper_ensemble(context: StepContext, settings: RunSettings, training: TrainSettings) -> list[str]:
    """Train setups B and C of Shvets and Wanner, and register D, their ensemble, as `training.name`.

    Return the names of the lookup labeller and of both networks.
    """
    corpus, lookup_labeller = settings.corpus, "spotlight" if settings.spotlight_url else "dictionary"
    labelling = LabelSettings(corpus=corpus, labeller=lookup_labeller, spotlight_url=settings.spotlight_url)
    tasks.label_pages(context, labelling)
    network_names = []
    for labeller, overrides in ((lookup_labeller, ("layers=3", "steps=100000")), ("dsa", ())):
        network_training = replace(
            training,
            architecture="pointer-generator",
            name=f"{corpus}-{labeller}",
            labeller=labeller,
            preset="paper",
            changes=(*overrides, *settings.changes),
            max_minutes=(training.max_minutes or 0) / 2,
        )
        tasks.train_model(context, network_training)
        network_names.append(network_training.name)
    tasks.register_ensemble(context, training.name, network_names)
    return [lookup_labeller, *network_names]
