"""Convert labelled documents to sentence examples."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from ce_models.documents import AnnotationLevel, LabelledDocument, Offsets
from ce_models.tagging.spacy_tagger import ensure_tagging
from ce_models.text.sentences import Example, Sentence, TokenSpan, align_spans, split_sentences


def iter_labelled_sentences(
    labelled_documents: Sequence[LabelledDocument], level: AnnotationLevel, whole_compounds: bool
) -> Iterator[Example]:
    """Yield the sentences with their token spans and types, tagging documents that are annotated below `level`."""
    documents = ensure_tagging([labelled.document for labelled in labelled_documents], level)
    for labelled, document in zip(labelled_documents, documents, strict=True):
        sentences = split_sentences(document.text, document.tagging, whole_compounds) if document.tagging else []
        aligned = zip(align_spans(sentences, labelled.spans), _align_types(sentences, labelled), strict=True)
        for (sentence, token_spans), types in aligned:
            yield Example(sentence.words, sentence.tags, token_spans, types)


def _align_types(sentences: Sequence[Sentence], labelled: LabelledDocument) -> list[dict[TokenSpan, str]]:
    """Return the type of each typed token span, for each of `sentences`."""
    spans_by_type: defaultdict[str, list[Offsets]] = defaultdict(list)
    for span, label in labelled.labels.items():
        if label.type:
            spans_by_type[label.type].append(span)
    sentence_types: list[dict[TokenSpan, str]] = [{} for _ in sentences]
    for name, spans in spans_by_type.items():
        for types, (_, token_spans) in zip(sentence_types, align_spans(sentences, spans), strict=True):
            types.update(dict.fromkeys(token_spans, name))
    return sentence_types
