"""Inference: score the spans that pass the classifier, and select terms by a threshold or a term ratio."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch

from ce_models.documents import AnnotationLevel, Document, FloatArray, IntArray, Spans
from ce_models.extractors.span_ranker.config import NetworkConfig, OptimizerConfig, Options
from ce_models.extractors.span_ranker.network import SpanRanker
from ce_models.extractors.span_ranker.windows import split_into_windows
from ce_models.loading.overrides import apply_overrides
from ce_models.nn.devices import move_network, run_inference
from ce_models.nn.layers import batch_by_length
from ce_models.nn.token_vocabulary import TokenVocabulary
from ce_models.nn.weights import load_weights
from ce_models.spans.overlap import select_by_score
from ce_models.text.sentences import Example, Prediction, ScoredSpans, TokenSpan, find_spans_by_sentence


class ScoredCandidates(NamedTuple):
    """The spans that pass the classifier, in text order. `start` and `end` are word indices within `sentence`."""

    sentence: IntArray
    start: IntArray
    end: IntArray
    score: FloatArray
    type_index: IntArray
    """An index into the network's `types`. Zero if it has none."""


def score_candidates(network: SpanRanker, sentences: Sequence[Example], options: Options) -> ScoredCandidates:
    return network.batch_limit.run_batches(partial(_score_batches, network, sentences, options))


def _score_batches(
    network: SpanRanker, sentences: Sequence[Example], options: Options, batch_words: int
) -> ScoredCandidates:
    examples, location_rows = [], []
    for sentence_index, sentence in enumerate(sentences):
        for example, offset, span_starts in split_into_windows(sentence, network.config.max_length):
            examples.append(example)
            location_rows.append((sentence_index, offset, span_starts.start, span_starts.stop))
    locations = np.array(location_rows).reshape(-1, 4)
    batch_columns = [(np.zeros(0, np.int64),) * 3 + (np.zeros(0, np.float32), np.zeros(0, np.int64))]
    for batch in batch_by_length([network.get_input_length(example.words) for example in examples], batch_words):
        with run_inference(network.device, bfloat16=options.bfloat16):
            output = network.classify_spans([examples[index] for index in batch])
            logits = network.rank_spans(output) if options.stage == "ranker" else output.logits
        grid = output.grid
        rows, spans = torch.where(grid.is_valid & (output.logits.sigmoid() >= options.classifier_threshold))
        first, last, scores = (
            tensor.cpu().numpy() for tensor in (grid.first[spans], grid.last[spans], logits[rows, spans].sigmoid())
        )
        if output.type_logits is None:
            type_indices = np.zeros_like(first)
        else:
            type_indices = output.type_logits[rows, spans].argmax(-1).cpu().numpy()
        sentence_indices, offsets, range_starts, range_stops = locations[batch][rows.cpu().numpy()].T
        is_assigned = (first >= range_starts) & (first < range_stops)
        columns = sentence_indices, first + offsets, last + 1 + offsets, scores, type_indices
        batch_columns.append(tuple(column[is_assigned] for column in columns))
    candidates = ScoredCandidates(*map(np.concatenate, zip(*batch_columns, strict=True)))
    order = np.lexsort((candidates.end, candidates.start, candidates.sentence))
    return ScoredCandidates._make(column[order] for column in candidates)


@dataclass(frozen=True)
class SpanExtractor:
    network: SpanRanker
    options: Options
    whole_compounds: bool = False

    @property
    def required_level(self) -> AnnotationLevel:
        return self.network.config.required_level

    def find_spans(self, documents: Sequence[Document], *, nested: bool = False) -> Spans:
        spans = find_spans_by_sentence(documents, partial(self._select_terms, nested=nested), self.whole_compounds)
        return spans.with_columns(type=spans.get_column("type")) if self.network.types else spans

    def _select_terms(self, sentences: Sequence[Example], nested: bool) -> list[Prediction]:
        candidates, options = score_candidates(self.network, sentences, self.options), self.options
        lengths = np.array([len(sentence.words) for sentence in sentences])
        if options.term_ratio:  # Equation 13.
            term_count = round(options.term_ratio * lengths.sum())
            selected = np.sort(np.argsort(-candidates.score, kind="stable")[:term_count])
        else:
            selected = np.flatnonzero(candidates.score >= options.threshold * (options.stage == "ranker"))
        if not nested:
            offsets = (np.cumsum(lengths) - lengths)[candidates.sentence[selected]]
            first, last = offsets + candidates.start[selected], offsets + candidates.end[selected] - 1
            selected = selected[select_by_score(first, last, candidates.score[selected])]
        terms: list[ScoredSpans] = [{} for _ in sentences]
        types: list[dict[TokenSpan, str]] = [{} for _ in sentences]
        for sentence_index, start, end, score, type_index in zip(
            *(column[selected].tolist() for column in candidates), strict=True
        ):
            terms[sentence_index][start, end] = score
            if self.network.types:
                types[sentence_index][start, end] = self.network.types[type_index]
        return list(map(Prediction, terms, types))


def load_extractor(
    directory: Path, settings: dict[str, Any], overrides: Mapping[str, str], device: str
) -> SpanExtractor:
    (options,) = apply_overrides([Options(**settings["options"])], overrides)
    config, optimizer_config = NetworkConfig(**settings["shape"]), OptimizerConfig(**settings["learning"])
    network = SpanRanker(directory, TokenVocabulary.load(directory), config, optimizer_config)
    network.set_types(settings.get("types", ()))
    load_weights(network, directory)
    return SpanExtractor(move_network(network, device).eval(), options, settings["whole_compounds"])
