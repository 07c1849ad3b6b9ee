"""spaCy's span categoriser, in its default CPU configuration, on the same tokens and spans as the span ranker."""

import random
import time
from collections.abc import Iterator, Sequence
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import spacy
from spacy.cli.init_config import init_config
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import load_model_from_config, minibatch

from ce_models.documents import LabelledDocument, Offsets
from ce_models.evaluation.thresholds import find_best_threshold
from ce_models.extractors.span_ranker.config import NetworkConfig

_BATCH_SENTENCES = 32
_VALIDATION_COUNT = 10


def train_pipeline(
    training: Sequence[LabelledDocument],
    development: Sequence[LabelledDocument],
    core_seconds: float,
    output_directory: Path,
) -> None:
    """Train for `core_seconds`, and save the weights and threshold with the best F1 on `development`."""
    spacy.util.fix_random_seed(626)
    config = init_config(lang="en", pipeline=["spancat"], optimize="efficiency")
    config["components"]["spancat"]["suggester"]["sizes"] = list(range(1, NetworkConfig().max_length + 1))
    nlp = load_model_from_config(config, auto_fill=True)
    examples = [
        Example(_create_doc(nlp, sentence), _create_doc(nlp, sentence, sentence.spans)) for sentence in training
    ]
    optimizer = nlp.initialize(lambda: examples)
    start_time, best_f1, validation_count = time.process_time(), -1.0, 0
    for batch in _iter_batches(examples):
        nlp.update(batch, drop=0.1, sgd=optimizer)
        if time.process_time() - start_time >= core_seconds * (validation_count + 1) / _VALIDATION_COUNT:
            metrics = _compute_metrics(nlp, development)
            if metrics["f1"] > best_f1:
                best_f1, _get_component(nlp).cfg["threshold"] = metrics["f1"], metrics["threshold"]
                nlp.to_disk(output_directory.with_suffix(".tmp"))
            if (validation_count := validation_count + 1) == _VALIDATION_COUNT:
                break
    output_directory.with_suffix(".tmp").rename(output_directory)


def find_spans(nlp: Language, sentences: Sequence[LabelledDocument]) -> list[list[Offsets]]:
    return [[(span.start_char, span.end_char) for span in doc.spans["sc"]] for doc in _apply_pipeline(nlp, sentences)]


def _get_component(nlp: Language) -> Any:
    return nlp.get_pipe("spancat")


def _iter_batches(examples: Sequence[Example]) -> Iterator[list[Example]]:
    for epoch in count():
        yield from minibatch(random.Random(epoch).sample(examples, len(examples)), _BATCH_SENTENCES)


def _compute_metrics(nlp: Language, sentences: Sequence[LabelledDocument]) -> dict[str, float]:
    _get_component(nlp).cfg["threshold"] = 0.05
    docs = list(_apply_pipeline(nlp, sentences))  # A span group holds only a weak reference to its document.
    groups = [doc.spans["sc"] for doc in docs]
    is_correct = [
        (span.start_char, span.end_char) in sentence.spans
        for sentence, group in zip(sentences, groups, strict=True)
        for span in group
    ]
    scores = np.concatenate([group.attrs["scores"] for group in groups])
    return find_best_threshold(
        scores, np.array(is_correct, dtype=np.bool_), sum(len(sentence.spans) for sentence in sentences)
    )


def _apply_pipeline(nlp: Language, sentences: Sequence[LabelledDocument]) -> Iterator[Doc]:
    return nlp.pipe((_create_doc(nlp, sentence) for sentence in sentences), batch_size=64)


def _create_doc(nlp: Language, sentence: LabelledDocument, spans: Sequence[Offsets] = ()) -> Doc:
    doc = Doc(nlp.vocab, words=sentence.document.text.split(" "))
    doc.spans["sc"] = list(
        filter(None, (doc.char_span(*span, label="TERM", alignment_mode="expand") for span in spans))
    )
    return doc
