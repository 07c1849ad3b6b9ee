"""Inference: decode the concepts of each sentence, and locate them in its words (section 3.2)."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from ce_models.documents import AnnotationLevel, Document, Spans
from ce_models.extractors.pointer_generator.beam_search import Hypothesis, run_beam_search
from ce_models.extractors.pointer_generator.config import NetworkConfig, Options
from ce_models.extractors.pointer_generator.network import PointerGenerator
from ce_models.extractors.pointer_generator.sequence_encoder import END, SEPARATOR, SequenceEncoder
from ce_models.extractors.pointer_generator.windows import split_into_windows
from ce_models.loading.overrides import apply_overrides
from ce_models.nn.devices import BatchLimit, move_network, run_inference
from ce_models.nn.layers import batch_by_length
from ce_models.nn.token_vocabulary import TokenVocabulary
from ce_models.nn.weights import load_weights
from ce_models.spans.overlap import select_leftmost_longest
from ce_models.text.sentences import Example, Prediction, ScoredSpans, find_spans_by_sentence

type ScoredConcepts = dict[tuple[str, ...], float]

_BATCH_WORDS = {"cpu": 2_500, "cuda": 50_000}
_MIN_BATCH_WORDS = 25
_RULE_SCORE = 0.5


@dataclass(frozen=True)
class PointerExtractor:
    network: PointerGenerator
    sequence_encoder: SequenceEncoder
    options: Options
    whole_compounds: bool = False
    required_level: AnnotationLevel = AnnotationLevel.TAGS

    @cached_property
    def batch_limit(self) -> BatchLimit:
        return BatchLimit(_BATCH_WORDS[self.network.device.type], _MIN_BATCH_WORDS)

    def find_spans(self, documents: Sequence[Document], *, nested: bool = False) -> Spans:
        def predict(sentences: Sequence[Example]) -> list[Prediction]:
            return list(map(Prediction, self.find_sentence_spans(sentences, nested)))

        return find_spans_by_sentence(documents, predict, self.whole_compounds)

    def find_sentence_spans(self, sentences: Sequence[Example], nested: bool = False) -> list[ScoredSpans]:
        """Return the matches of each sentence's concepts: all if `nested`, and otherwise the leftmost longest."""
        sentence_concepts = self.batch_limit.run_batches(partial(self._decode_concepts, sentences))
        sentence_spans = []
        for sentence, concepts in zip(sentences, sentence_concepts, strict=True):
            spans = filter_by_score(find_matches(sentence.words, concepts), self.options.threshold)
            if self.options.rules:
                spans = apply_rules(sentence.tags, spans)
            sentence_spans.append(spans if nested else {span: spans[span] for span in select_leftmost_longest(spans)})
        return sentence_spans

    def _decode_concepts(self, sentences: Sequence[Example], batch_words: int) -> list[ScoredConcepts]:
        sentence_concepts: list[ScoredConcepts] = [{} for _ in sentences]
        windows, sentence_indices = [], []
        for sentence_index, sentence in enumerate(sentences):
            for window in split_into_windows(sentence):
                windows.append(Example(*window))
                sentence_indices.append(sentence_index)
        for batch in batch_by_length([len(window.words) for window in windows], batch_words // self.options.beam):
            with run_inference(self.network.device):
                sources = self.sequence_encoder.encode_sources([windows[index] for index in batch], self.network.device)
                hypotheses = run_beam_search(self.network, sources, self.options.beam)
            for index, hypothesis in zip(batch, hypotheses, strict=True):
                concepts = sentence_concepts[sentence_indices[index]]
                for concept, score in self._parse_concepts(hypothesis, windows[index].words):
                    concepts[concept] = max(score, concepts.get(concept, 0.0))
        return sentence_concepts

    def _parse_concepts(self, hypothesis: Hypothesis, words: Sequence[str]) -> Iterator[tuple[tuple[str, ...], float]]:
        """Yield each concept of `hypothesis` with the joint probability of its words and the token that ends it."""
        concept: list[str] = []
        log_score = 0.0
        for token_id, log_probability in zip(*hypothesis, strict=True):
            log_score += log_probability
            if token_id not in (SEPARATOR, END):
                concept.append(self.sequence_encoder.decode_word(token_id, words))
                continue
            if concept:
                yield tuple(concept), math.exp(log_score)
            concept, log_score = [], 0.0


def load_extractor(
    directory: Path, settings: dict[str, Any], overrides: Mapping[str, str], device: str
) -> PointerExtractor:
    (options,) = apply_overrides([Options(**settings["options"])], overrides)
    sequence_encoder = SequenceEncoder(TokenVocabulary.load(directory), NetworkConfig(**settings["shape"]))
    network = sequence_encoder.create_network()
    load_weights(network, directory)
    return PointerExtractor(
        move_network(network, device).eval(), sequence_encoder, options, settings["whole_compounds"]
    )


def find_matches(words: Sequence[str], concepts: ScoredConcepts) -> ScoredSpans:
    """Return every occurrence of `concepts` in `words`. A generated phrase that does not occur is dropped."""
    lengths_by_first_word = defaultdict(set)
    for concept in concepts:
        lengths_by_first_word[concept[0]].add(len(concept))
    return {
        (start, start + len(phrase)): concepts[phrase]
        for start, word in enumerate(words)
        for length in lengths_by_first_word.get(word, ())
        if (phrase := tuple(words[start : start + length])) in concepts
    }


def filter_by_score(spans: ScoredSpans, threshold: float) -> ScoredSpans:
    return {span: score for span, score in spans.items() if score >= threshold}


def apply_rules(tags: Sequence[str], spans: ScoredSpans) -> ScoredSpans:
    """Truncate `spans` at their last noun, and add every noun and number: steps 4 and 5 of section 4.2."""
    result = {(index, index + 1): _RULE_SCORE for index, tag in enumerate(tags) if tag.startswith(("NN", "CD"))}
    for (start, end), score in spans.items():
        if noun_indices := [index for index in range(start, end) if tags[index].startswith("NN")]:
            result[start, noun_indices[-1] + 1] = score
    return result
