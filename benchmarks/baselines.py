"""Baseline systems, as functions from texts to character spans."""

from collections.abc import Callable, Sequence
from typing import Any

import spacy
from spacy.tokens import Span

from ce_models.documents import Offsets
from ce_models.spacy_model import locate_spacy_model

type System = Callable[[Sequence[str]], list[list[Offsets]]]

BERT = "dslim/bert-base-NER"


def load_spacy_entities() -> System:
    nlp = spacy.load(locate_spacy_model(), enable=["ner"])
    return lambda texts: [_trim_function_words(doc.ents) for doc in nlp.pipe(texts, batch_size=16)]


def load_spacy_noun_chunks() -> System:
    nlp = spacy.load(locate_spacy_model(), exclude=["ner", "lemmatizer"])
    return lambda texts: [_trim_function_words(list(doc.noun_chunks)) for doc in nlp.pipe(texts, batch_size=16)]


def load_bert_entities() -> System:
    from transformers import pipeline

    recognizer: Any = pipeline("token-classification", BERT, aggregation_strategy="first", stride=32, device="cpu")
    return lambda texts: [[(entity["start"], entity["end"]) for entity in recognizer(text)] for text in texts]


def _trim_function_words(spans: Sequence[Span]) -> list[Offsets]:
    """Remove function words from both ends of `spans`, as Shvets and Wanner do with spaCy's output."""
    offsets = []
    for span in spans:
        if tokens := [
            token for token in span if not (token.is_stop and not token.is_upper) and token.text[0].isalnum()
        ]:
            offsets.append((tokens[0].idx, tokens[-1].idx + len(tokens[-1])))
    return offsets
