from hypothesis import given, settings
from hypothesis import strategies as st

from beam_jobs.jobs.export.conll import format_conll_lines
from beam_jobs.jobs.export.source_target import format_source_target_lines
from beam_jobs.readers.labelled import find_labelled_inputs, read_labelled_documents
from ce_models.documents import Tagging
from ce_models.spans.overlap import select_leftmost_longest


def build_tagged_text(words, sentence_starts=(0,)):
    starts = [len(" ".join(words[:index])) + bool(index) for index in range(len(words))]
    ends = [start + len(word) for start, word in zip(starts, words, strict=True)]
    return " ".join(words), Tagging(starts, ends, ["NN"] * len(words), sentence_starts)


@settings(max_examples=60)
@given(st.lists(st.sampled_from(["valve", "#", "O", "IL-\n2", "🙂", "a/b"]), min_size=1, max_size=8), st.data())
def test_conll_round_trip_preserves_flat_spans(tmp_path_factory, words, data):
    text, tagging = build_tagged_text(words, sorted({0} | data.draw(st.sets(st.integers(0, len(words) - 1)))))
    nonblank_index = st.sampled_from([index for index, character in enumerate(text) if not character.isspace()])
    spans = [
        (min(pair), max(pair) + 1)
        for pair in data.draw(st.lists(st.tuples(nonblank_index, nonblank_index), max_size=4))
    ]
    path = tmp_path_factory.getbasetemp() / "exported.conll"
    path.write_text(
        "".join(f"{line}\n" for (line,) in format_conll_lines(text, tagging, dict.fromkeys(spans))), encoding="utf-8"
    )

    def get_surfaces_without_whitespace(text, spans):
        return ["".join(text[start:end].split()) for start, end in [(0, len(text)), *spans]]

    [labelled] = read_labelled_documents(find_labelled_inputs([str(path)]))
    assert get_surfaces_without_whitespace(labelled.document.text, labelled.spans) == get_surfaces_without_whitespace(
        text, select_leftmost_longest(spans)
    )


def test_conll_escapes_docstart_token_and_keeps_combining_accent():
    tagging = Tagging([0, 11], [10, 15], ["NN", "NN"], [0])
    lines = [line for (line,) in format_conll_lines("-DOCSTART- cafe\u0301\n", tagging, {(11, 16): None})]
    assert lines == ["-DOCSTART-\t-X-\tO", "", "\\-DOCSTART-\tNN\tO", "cafe\u0301\tNN\tB-CONCEPT", ""]


def test_source_target_escapes_separator_and_whitespace_in_words():
    text, tagging = build_tagged_text(["A", "*", "New\u00a0York", "\u200b", "search", "Yes"], [0, 5])
    assert list(format_source_target_lines(text, tagging, [(0, 3), (0, 1), (4, 12)])) == [
        ("A NN \\* NN New_York NN _ NN search NN", "A \\* * New_York"),
        ("Yes NN", ""),
    ]
