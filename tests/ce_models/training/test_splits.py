"""Segmenting labelled documents, and splitting off a development set."""

from hypothesis import given
from hypothesis import strategies as st

from ce_models.documents import Document, LabelledDocument, SpanLabel, Tagging
from ce_models.tagging.sentencizer import segment_text
from ce_models.text.sentences import split_sentences
from ce_models.training.compound_tokens import CompoundCounter
from ce_models.training.segments import split_into_segments
from ce_models.training.splits import split_development_set


def list_words(documents):
    return [
        word
        for labelled in documents
        for sentence in split_sentences(labelled.document.text, labelled.document.tagging)
        for word in sentence.words
    ]


def test_split_groups_by_document_and_ignores_id_values():
    (training, development), (_, renamed_development) = (
        split_development_set(
            [LabelledDocument(f"{prefix}{index // 3}", Document(f"Pump {index}."), []) for index in range(60)]
        )
        for prefix in "ab"
    )
    assert len(development) == 6
    assert not {labelled.doc_id for labelled in development} & {labelled.doc_id for labelled in training}
    assert [labelled.document for labelled in development] == [labelled.document for labelled in renamed_development]


def test_single_document_is_split_by_sentence():
    text = "".join(f"A pump {number}.\n" for number in range(10, 30))
    spans = [(11 * index + 2, 11 * index + 6) for index in range(20)]
    training, development = split_development_set([LabelledDocument("a", Document(text, segment_text(text)), spans)])
    assert len(development) == 2
    assert [labelled.spans for labelled in training + development] == [[(2, 6)]] * 20


@given(st.text("aB. \n", max_size=60), st.lists(st.tuples(st.integers(0, 60), st.integers(1, 9))), st.integers(1, 20))
def test_segments_preserve_text_spans_and_tokens(text, starts_and_lengths, min_characters):
    spans = sorted((start, start + length) for start, length in starts_and_lengths if start + length <= len(text))
    labelled = LabelledDocument("a", Document(text, segment_text(text)), spans)
    segments = list(split_into_segments(labelled, min_characters))
    assert "".join(segment.document.text for segment in segments) == text
    surfaces = [segment.document.text[start:end] for segment in segments for start, end in segment.spans]
    assert surfaces == [text[start:end] for start, end in spans]
    assert list_words(segments) == list_words([labelled])


def test_segments_preserve_span_labels():
    label = SpanLabel("location", "Paris")
    labelled = LabelledDocument("a", Document("A pump. In Paris."), [(2, 6), (11, 16)], {(11, 16): label})
    assert [segment.labels for segment in split_into_segments(labelled, 1)] == [{}, {(3, 8): label}]


def test_compound_counter_takes_majority_vote():
    text, counter = "well-known half-way anti-war", CompoundCounter()
    tagging = Tagging([0, 11, 15, 16, 20, 24, 25], [10, 15, 16, 19, 24, 25, 28], (), [0])
    list(counter.count_documents([LabelledDocument("a", Document(text, tagging), [])]))
    assert (counter.whole_count, counter.whole_compounds) == (1, False)
