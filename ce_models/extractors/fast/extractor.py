"""Inference with a `fast` model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ce_models.concepts.abbreviations import add_definition_spans
from ce_models.documents import AnnotationLevel, Document, Spans
from ce_models.extractors.fast.calibration import quantize_network
from ce_models.extractors.fast.candidates import find_candidates
from ce_models.extractors.fast.common_nouns import retype_common_nouns
from ce_models.extractors.fast.concept_decoder import ConceptDecoder
from ce_models.extractors.fast.config import InferenceOptions, NetworkConfig
from ce_models.extractors.fast.cpu_network import CpuNetwork, QuantizedCpuNetwork
from ce_models.extractors.fast.features import compute_features
from ce_models.extractors.fast.heads import MixtureDecoder, Predictions, ThresholdDecoder
from ce_models.extractors.fast.lexicon import LEXICON_FILE, Lexicon
from ce_models.extractors.fast.parameters import read_parameters
from ce_models.extractors.fast.type_decoding import decode_types
from ce_models.extras import PYTORCH, require_training_extra
from ce_models.loading.overrides import apply_overrides
from ce_models.nn.device_names import check_device_name
from ce_models.spans.segmentation import drop_overlapping_spans
from ce_models.text.tokenizer import Tokens, tokenize
from ce_models.text.windows import WINDOW_CHARACTERS, find_spans_by_window

if TYPE_CHECKING:
    from ce_models.extractors.fast.gpu_network import GpuNetwork
    from ce_models.nn.devices import BatchLimit

_CPU_BATCH_CHARACTERS = 200_000
"""Smaller batches spend more time in NumPy's calls, and the arrays of larger ones leave the cache."""
_GPU_BATCH_CHARACTERS = 2_000_000
_MAX_EXPONENT = 80
"""The exponential of a greater number can overflow float32."""

type Decoder = ConceptDecoder | MixtureDecoder | ThresholdDecoder


@dataclass(frozen=True)
class FastExtractor:
    network: "CpuNetwork | GpuNetwork"
    lexicon: Lexicon
    decoder: Decoder
    gpu_batch_limit: "BatchLimit | None" = None
    required_level: AnnotationLevel = AnnotationLevel.TEXT

    def find_spans(self, documents: Sequence[Document], *, nested: bool = False) -> Spans:
        texts = [document.text for document in documents]
        find_in_windows = partial(self._find_in_windows, nested=nested)
        find_in_batches = partial(find_spans_by_window, texts, find_in_windows)
        limit = self.gpu_batch_limit
        spans = limit.run_batches(find_in_batches) if limit else find_in_batches(_CPU_BATCH_CHARACTERS)
        if not nested:
            spans = drop_overlapping_spans(spans)  # Adjacent windows can segment their shared margin differently.
        if isinstance(self.decoder, ThresholdDecoder):
            # In a fine-tuned model, the training labels decide whether abbreviations are mentions.
            return spans
        return add_definition_spans(texts, spans, nested=nested)

    def _find_in_windows(self, windows: Sequence[str], *, nested: bool) -> Spans:
        predictions = self.predict_spans(tokenize(windows))
        indices, scores = self.decoder.select_mentions(predictions, nested=nested)
        mentions = predictions.take(indices)
        spans = mentions.tokens.to_spans(*mentions.candidates, scores)
        if not mentions.types:
            return spans
        type_indices = decode_types(mentions)
        if isinstance(self.decoder, ConceptDecoder):
            type_indices = retype_common_nouns(mentions, type_indices)
        return spans.with_columns(type=np.array(mentions.types, dtype=object)[type_indices])

    def predict_spans(self, tokens: Tokens) -> Predictions:
        candidates = find_candidates(tokens)
        features = compute_features(tokens, candidates, self.lexicon)
        logits, types = self.network.predict_logits(features), self.network.config.types
        head_count = logits.shape[1] - len(types)
        # Arithmetic on a slice of columns is slow, and every `take` would copy all of it.
        head_logits, type_logits = logits[:, :head_count].copy(), logits[:, head_count:].copy()
        probabilities = 1 / (1 + np.exp(np.minimum(-head_logits, _MAX_EXPONENT)))
        return Predictions(tokens, candidates, features.anchor_buckets, probabilities, types, type_logits)


def create_decoder(options: Mapping[str, Any]) -> Decoder:
    """Return the decoder whose stored fields are `options`."""
    if "threshold" in options:
        return ThresholdDecoder(**options)
    return ConceptDecoder(**options) if "every_noun" in options else MixtureDecoder(**options)


def load_extractor(
    directory: Path, settings: dict[str, Any], overrides: Mapping[str, str], device: str
) -> FastExtractor:
    config, lexicon = NetworkConfig.from_settings(settings), Lexicon.load(directory / LEXICON_FILE)
    # A format 1 model, which has no entry for types, keeps the scores that it had in release 0.1.0.
    stored_options = InferenceOptions(precision="int8" if "types" in settings else "float32")
    decoder, options = apply_overrides([create_decoder(settings["choice"]), stored_options], overrides)
    parameters = read_parameters(config, directory)
    quantization = quantize_network(config, parameters, lexicon) if options.precision == "int8" else None
    # Half of this model's time is spent outside the network, so `auto` does not pay for initializing CUDA.
    if check_device_name(device) in ("auto", "cpu"):
        if quantization:
            return FastExtractor(QuantizedCpuNetwork(config, parameters, quantization), lexicon, decoder)
        return FastExtractor(CpuNetwork(config, parameters), lexicon, decoder)
    require_training_extra("A GPU", PYTORCH)
    from ce_models.extractors.fast.gpu_network import load_gpu_network
    from ce_models.nn.devices import BatchLimit

    batch_limit = BatchLimit(_GPU_BATCH_CHARACTERS, WINDOW_CHARACTERS)
    return FastExtractor(load_gpu_network(config, directory, quantization, device), lexicon, decoder, batch_limit)
