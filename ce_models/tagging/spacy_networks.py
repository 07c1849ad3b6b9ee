"""The networks of a spaCy pipeline, applied to arrays of tokens instead of `Doc` objects."""

from collections.abc import Iterator
from itertools import pairwise
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ce_models.documents import IntArray, Mask
from ce_models.tagging.encoder import Encoder
from ce_models.tagging.ner_decoder import EntityDecoder
from ce_models.tagging.word_types import TypedTokens

if TYPE_CHECKING:
    from spacy.language import Language
    from thinc.api import Model

_BATCH_TOKENS = 4_000


class Predictions(NamedTuple):
    """Token indices are those of `TypedTokens`."""

    tags: list[str]
    is_sentence_start: Mask
    entities: list[tuple[int, int, str]]
    """The start, exclusive end and label of each."""


class Networks:
    def __init__(self, nlp: "Language") -> None:
        from spacy.attrs import IDS, LOWER, NORM
        from thinc.api import NumpyOps

        components: dict[str, Any] = dict(nlp.pipeline)
        layers = [
            layer
            for component in components.values()
            if hasattr(component, "model")
            for layer in component.model.walk()
        ]
        # NumPy's BLAS runs these layers more than twice as fast as thinc's default, BLIS.
        ops = NumpyOps(use_blis=False)
        for layer in layers:
            layer.ops = ops
        # spaCy computes some 25 attributes for each new word, in Python. The networks read few of them.
        used_attributes = {IDS.get(column, column) for layer in layers for column in layer.attrs.get("columns", ())}
        attribute_getters = nlp.vocab.lex_attr_getters  # type: ignore[attr-defined]
        for attribute in attribute_getters.keys() - used_attributes - {LOWER, NORM}:
            del attribute_getters[attribute]

        self._encoders = [Encoder(_find_tok2vec(components, name)) for name in ("tagger", "senter", "ner")]
        self._tag_layer, self._sentence_layer = (
            components[name].model.get_ref("softmax") for name in ("tagger", "senter")
        )
        self._tags = np.array(components["tagger"].labels, object)
        self._decoder = EntityDecoder(components["ner"])

    def predict(self, tokens: TypedTokens, *, with_entities: bool) -> Predictions:
        encoders = self._encoders if with_entities else self._encoders[:2]
        embeddings = [encoder.embed_types(tokens.word_types) for encoder in encoders]
        result = Predictions([], np.zeros(len(tokens.type_indices), np.bool_), [])
        for bounds in _split_batches(tokens.passage_bounds):
            start, end = int(bounds[0]), int(bounds[-1])
            vectors = [
                encoder.encode_passages(table, tokens.type_indices[start:end], np.diff(bounds))
                for encoder, table in zip(encoders, embeddings, strict=True)
            ]
            result.tags.extend(self._tags[self._tag_layer.predict(vectors[0]).argmax(axis=1)])
            result.is_sentence_start[start:end] = self._sentence_layer.predict(vectors[1]).argmax(axis=1) == 1
            result.is_sentence_start[bounds[:-1]] = True
            if with_entities:
                entities = self._decoder(vectors[2], np.roll(result.is_sentence_start[start:end], -1))
                result.entities.extend((start + first, start + last, label) for first, last, label in entities)
        return result


def _find_tok2vec(components: dict[str, Any], name: str) -> "Model":
    """Return the encoder of the component `name`: its own, or that of the component to which it listens."""
    owner = next(
        (other for other in components.values() if name in getattr(other, "listener_map", ())), components[name]
    )
    return next(layer for layer in owner.model.walk() if layer.has_ref("embed") and layer.has_ref("encode"))


def _split_batches(passage_bounds: IntArray) -> Iterator[IntArray]:
    """Yield the slices of `passage_bounds` that cover about `_BATCH_TOKENS` tokens each."""
    _, first_passages = np.unique(passage_bounds[:-1] // _BATCH_TOKENS, return_index=True)
    for first, end in pairwise([*first_passages, len(passage_bounds) - 1]):
        yield passage_bounds[first : end + 1]
