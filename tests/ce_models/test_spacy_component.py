import pickle

import pytest
import spacy
from spacy.tokens import Doc, DocBin

import ce_models
from ce_models.model import Mention
from ce_models.spacy_component import build_span_group

TEXTS = ["One gear pump leaked. Two gear pumps held the steam turbine blade.", "", "The boiler was cleaned."]


def create_pipeline(**config):
    nlp = spacy.blank("en")
    nlp.add_pipe("conceptmill", config=config)
    return nlp


@pytest.fixture(scope="module")
def nlp():
    return create_pipeline()


def get_rows(doc, key="concepts"):
    group, names = doc.spans[key], ("scores", "keys", "types", "entities", "entity_scores")
    assert [span.kb_id_ or None for span in group] == list(group.attrs["entities"])
    return [
        (span.start_char, span.end_char, span.text, span.id_, *values)
        for span, *values in zip(group, *(group.attrs[name] for name in names), strict=True)
    ]


@pytest.mark.parametrize("nested", [False, True])
def test_spans_match_model_mentions(nested):
    expected = ce_models.load().extract(TEXTS, nested=nested)
    nlp = create_pipeline(nested=nested, spans_key="terms")
    assert expected[0]
    assert [get_rows(nlp(text), "terms") for text in TEXTS] == expected
    assert [get_rows(doc, "terms") for doc in nlp.pipe(TEXTS, batch_size=2)] == expected


def test_pipeline_survives_saving_and_pickling(nlp, tmp_path):
    nlp.to_disk(tmp_path)
    for copy in (spacy.load(tmp_path), pickle.loads(pickle.dumps(nlp))):
        assert get_rows(copy(TEXTS[0])) == get_rows(nlp(TEXTS[0]))


def test_spans_survive_doc_bin(nlp):
    docs = list(nlp.pipe(TEXTS))
    stored = DocBin().from_bytes(DocBin(docs=docs).to_bytes())
    assert list(map(get_rows, stored.get_docs(spacy.blank("en").vocab))) == list(map(get_rows, docs))


def test_multiprocessing_gives_same_spans(nlp):
    expected = list(map(get_rows, nlp.pipe(TEXTS)))
    assert list(map(get_rows, create_pipeline().pipe(TEXTS, n_process=2, batch_size=1))) == expected


def test_add_pipe_rejects_unknown_model():
    with pytest.raises(ce_models.ModelError, match="no model"):
        create_pipeline(model="no-such-model")


@pytest.mark.parametrize(("nested", "expected"), [(False, ["oil pump/fan"]), (True, ["oil pump/fan", "pump/fan"])])
def test_mentions_are_expanded_to_whole_tokens(nested, expected):
    doc = Doc(spacy.blank("en").vocab, words=["oil", "pump/fan"])
    mentions = [
        Mention(start, end, doc.text[start:end], doc.text[start:end], score, "key")
        for start, end, score in [(0, 8, 0.5), (4, 8, 0.6), (9, 12, 0.7)]
    ]
    group = build_span_group(doc, mentions, "concepts", nested=nested)
    assert [span.text for span in group] == expected
    assert group.attrs["offsets"] == [[0, 8], [9, 12]][: len(expected)]
