from hypothesis import given
from hypothesis import strategies as st

from ce_models.tagging.sentencizer import segment_text
from ce_models.text.sentences import align_spans, split_sentences


def split_words(text, whole_compounds=False):
    return [sentence.words for sentence in split_sentences(text, segment_text(text), whole_compounds)]


def test_sentences_end_at_periods_and_paragraphs_except_after_abbreviations():
    assert [len(sentence) for sentence in split_words("Dr. Snow came. Prof. Lee left\n\nat noon")] == [5, 4, 2]


def test_whole_compounds_merges_hyphenated_words():
    assert split_words("IL‑2 - gene") == [["IL", "-", "2", "-", "gene"]]
    assert split_words("IL‑2 - gene", whole_compounds=True) == [["IL-2", "-", "gene"]]


@given(st.text("aB1-‑ .\n\u00a0\u00ad(é😀", max_size=40), st.booleans())
def test_word_offsets_are_sorted_and_align_with_their_words(text, whole_compounds):
    sentences = split_sentences(text, segment_text(text), whole_compounds)
    spans = [span for sentence in sentences for span in zip(sentence.starts, sentence.ends, strict=True)]
    offsets = [0, *(offset for span in spans for offset in span), len(text)]
    assert offsets == sorted(offsets)
    for sentence, token_spans in align_spans(sentences, spans):
        assert all(sentence.words)
        assert token_spans == [(index, index + 1) for index in range(len(sentence.words))]
