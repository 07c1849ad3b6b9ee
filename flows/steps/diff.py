"""Prepare two annotations of a corpus for comparison, without changing which one is current."""

import logging
import re
from dataclasses import replace

from ce_models.errors import ModelError
from flows.context import StepContext
from flows.steps.annotate import create_annotator, write_mentions
from flows.steps.model_registry import get_canonical_name
from warehouse.derive.concepts import derive_concepts
from warehouse.errors import WorkspaceError
from warehouse.storage.corpus import Annotation, Corpus

logger = logging.getLogger(__name__)

_ID_LENGTH = 8
_MODEL_WITH_MODE = re.compile(r"(.+):(flat|nested)")


def prepare_comparison(context: StepContext, corpus_name: str, old: str, new: str) -> tuple[str, str]:
    """Return the annotation keys of `old` and `new`, annotating first where needed.

    Each is a model, `MODEL:flat`, `MODEL:nested` or the id of an annotation.
    """
    corpus = context.transaction.manifest.get_corpus(corpus_name)
    # Both are resolved first, so that a mistyped second model fails before the first one annotates.
    operands = [_resolve_operand(context, corpus, argument) for argument in (old, new)]
    old_key, new_key = (
        operand if isinstance(operand, str) else _complete_annotation(context, corpus_name, operand)
        for operand in operands
    )
    if old_key == new_key:
        choices = "".join(f"\n  {describe_annotation(corpus, key)}" for key in corpus.annotations)
        raise WorkspaceError(
            f"{old!r} and {new!r} are the same annotation. Add :flat or :nested, or specify an id:{choices}"
        )
    for key in (old_key, new_key):
        derive_concepts(context.transaction, corpus, key)
    return old_key, new_key


def describe_annotation(corpus: Corpus, key: str) -> str:
    annotation = corpus.annotations[key]
    flags = {
        "nested" if annotation.nested else "flat": True,
        "vocabulary": annotation.vocabulary,
        "stop list": annotation.stop_list,
        "all languages": annotation.all_languages,
        "current": key == corpus.current_annotation_key,
    }
    return f"{key[:_ID_LENGTH]} {annotation.model} ({', '.join(flag for flag, is_set in flags.items() if is_set)})"


def _resolve_operand(context: StepContext, corpus: Corpus, argument: str) -> Annotation | str:
    """Return the key of a stored annotation to use unchanged, or an annotation to complete.

    The latter has the options of the model's latest annotation, or else those of the current one.
    """
    for stored_key in corpus.annotations:
        if len(argument) >= _ID_LENGTH and stored_key.startswith(argument):
            return stored_key
    match = _MODEL_WITH_MODE.fullmatch(argument)
    model, nested = (match[1], match[2] == "nested") if match else (argument, None)
    try:
        model = get_canonical_name(context, model)
    except ModelError:
        # The model's directory may have been deleted since its mentions were stored.
        if key := corpus.find_latest_annotation_key(model, nested):
            return key
        raise
    key = corpus.find_latest_annotation_key(model, nested) or corpus.current_annotation_key
    template = corpus.annotations[key] if key else Annotation(model)
    return replace(template, model=model, nested=template.nested if nested is None else nested)


def _complete_annotation(context: StepContext, corpus_name: str, annotation: Annotation) -> str:
    """Write the missing mentions of `annotation`, record it, and return its key."""
    corpus, model = context.transaction.manifest.get_corpus(corpus_name), annotation.model
    key, written_count = write_mentions(context, corpus, create_annotator(context, annotation))
    if written_count:
        logger.info(f"{corpus_name}: {written_count:,} of {len(corpus.document_parts):,} parts annotated by {model}")
    if not corpus.annotations:
        logger.info(f"{corpus_name}: the corpus had no annotation, so the one by {model} is now current")
    corpus.record_annotation(key, annotation)
    return key
