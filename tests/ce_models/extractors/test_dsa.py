import json
import re

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ce_models.documents import Document, Tagging
from ce_models.errors import ModelError
from ce_models.evaluation.metrics import MatchCounts, count_sparse_matches
from ce_models.extractors.dsa import Thresholds, extract_ngrams, search_thresholds
from ce_models.extractors.dsa.labeller import DsaLabeller, load_extractor
from ce_models.extractors.dsa.patterns import PATTERNS
from ce_models.tagging.spacy_tagger import tag_texts

PAPER_THRESHOLDS = Thresholds(accept_compounds=False)


def parse_document(markup):
    """Parse `word/TAG` tokens. `[LABEL` and `]` enclose an entity, `|` ends a sentence, `+` removes a space."""
    text, tagging = "", Tagging([], [], [], [0], [], [], [])
    for item in markup.split():
        if item == "+":
            text = text.rstrip()
        elif item == "|":
            tagging.sentence_starts.append(len(tagging.tags))
        elif item == "]":
            tagging.entity_ends.append(len(tagging.tags))
        elif item.startswith("["):
            tagging.entity_starts.append(len(tagging.tags))
            tagging.entity_labels.append(item[1:])
        else:
            word, _, tag = item.rpartition("/")
            tagging.starts.append(len(text))
            tagging.ends.append(len(text) + len(word))
            tagging.tags.append(tag)
            text += word + " "
    return Document(text, tagging)


def build_slope_table(slopes):
    """Build an n-gram table from each n-gram's two corpus slopes and, optionally, their two reference slopes."""
    names = ["slope1", "slope2", "reference_slope1", "reference_slope2"]
    rows = [{"ngram": ngram, **dict(zip(names, (*row, 0, 0), strict=False))} for ngram, row in slopes.items()]
    return pa.Table.from_pylist(rows, pa.schema({"ngram": pa.string()} | dict.fromkeys(names, pa.float64())))


def create_labeller(*distinctive, thresholds=PAPER_THRESHOLDS):
    return DsaLabeller.from_slopes(build_slope_table(dict.fromkeys(distinctive, (1, 1))), thresholds)


def find_surfaces(model, page, **options):
    [offsets] = model.find_spans([page], **options).group_offsets_by_document(1)
    return [page.text[start:end] for start, end in offsets]


def test_all_fourteen_patterns_match():
    words = {"N": "Oil/NNP", "J": "hotter/JJR", "V": "worn/VBN", "CD": "2/CD", "DT": "a/DT", "of": "of/IN"}
    assert len(set(PATTERNS)) == 14
    for pattern in PATTERNS:
        page = parse_document(" ".join(words[symbol] for symbol in pattern.split("_")))
        assert extract_ngrams(page) == {(pattern, page.text.strip().lower())}


def test_ngrams_merge_compounds_within_one_sentence():
    page = parse_document("drives/VBZ pump/NN | seal/NN in/IN 5/CD %/NN run/VB + ‑/HYPH + out/RP tables/NNS")
    assert extract_ngrams(page) == {("J_N", "run-out tables")}


@pytest.mark.parametrize(
    ("distinctive", "expected"),
    [
        (["value of the played", "played card"], ["value of the played card", "7"]),
        (["value of the played"], ["value", "card", "7"]),
        (["played card"], ["value", "played card", "7"]),
        (["7 high"], ["value", "card", "7"]),
    ],
)
def test_concepts_merge_ngrams_and_end_in_noun(distinctive, expected):
    page = parse_document("the/DT value/NN of/IN the/DT played/VBN card/NN is/VBZ 7/CD high/JJ")
    assert find_surfaces(create_labeller(*distinctive), page) == expected


def test_nested_output_includes_component_ngrams():
    page = parse_document("gas/NN meter/NN cover/NN or/CC gas/NN meter/NN")
    actual = find_surfaces(create_labeller("gas meter", "meter cover"), page, nested=True)
    assert actual == ["gas meter", "gas meter cover", "meter cover", "gas meter"]


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("[GPE the/DT Low/NNP Countries/NNPS + 's/POS ]", ["Low Countries"]),
        ("[ORG The/DT Times/NNP ] quit/VBD [ORG The/DT Sun/NNP in/IN ]", ["Times", "The Sun"]),
        ("[ORG Fiat/NNP ] engine/NN", ["Fiat", "engine"]),
        ("[ORG Fiat/NNP + ,/, Opel/NNP (/-LRB- Hesse/NNP ]", ["Fiat", "Opel", "Hesse"]),
        ("[DATE May/NNP 4/CD + ,/, 1901/CD to/IN 9/CD June/NNP ]", ["May 4", "1901", "9 June"]),
        ("[GPE Leeds/NNP ] + -/HYPH + based/VBN", ["Leeds"]),
        ("[NORP Austro/JJ ] + -/HYPH + [NORP Hungarian/JJ ]", ["Austro-Hungarian"]),
        ("Bishop/NNP of/IN [GPE Ely/NNP ] | [GPE York/NNP ] Minster/NNP", ["Bishop of Ely", "York Minster"]),
        ("Admiral/NNP [PERSON John/NNP Byng/NNP ]", ["Admiral", "John Byng"]),
        ("a/DT [ORDINAL third/JJ ] rail/NN", ["third rail"]),
    ],
)
def test_entity_boundaries_are_adjusted(markup, expected):
    assert find_surfaces(create_labeller("fiat engine", "third rail"), parse_document(markup)) == expected


def test_thresholds_apply_to_steeper_of_corpus_and_reference():
    table = build_slope_table({"a": (2, 0), "b": (1, 1), "c": (0.5, 2), "d": (2, 0, 0, 0.1)})
    assert Thresholds(60, 0, 1, 10).is_distinctive(table).tolist() == [True, False, True, True]
    assert Thresholds(60, 40, 1, 10).is_distinctive(table).tolist() == [False, False, False, True]


def test_long_noun_run_is_not_one_concept():
    assert find_surfaces(create_labeller("oil oil"), parse_document("oil/NN " * 30)) == ["oil"] * 30


def test_labeller_finds_whole_terms_with_real_tagger():
    texts = ["We replaced the pull‑down resistor and the\nfuel pump relay in Buenos Aires.", " ", ""]
    actual = create_labeller(thresholds=Thresholds()).find_spans(list(map(Document, texts, tag_texts(texts))))
    expected = ["pull‑down resistor", "fuel pump relay", "Buenos Aires"]
    offsets = [re.search(term, texts[0]).span() for term in expected]
    assert actual.group_offsets_by_document(3) == [offsets, [], []]


def test_saved_labeller_round_trips(tmp_path):
    settings_json = json.dumps(create_labeller("dry dock").save(tmp_path / "dsa"))
    loaded = load_extractor(tmp_path / "dsa", json.loads(settings_json), {}, "cpu")
    assert loaded.thresholds == PAPER_THRESHOLDS
    assert find_surfaces(loaded, parse_document("dry/JJ dock/NN ,/, old/JJ dock/NN")) == ["dry dock", "dock"]
    with pytest.raises(ModelError, match=r"dsa model .* corrupt or incomplete"):
        load_extractor(tmp_path, json.loads(settings_json), {}, "cpu")
    with pytest.raises(ModelError, match="confidence"):
        load_extractor(tmp_path / "dsa", json.loads(settings_json), {"confidence": "0.5"}, "cpu")


def test_search_selects_unit_that_separates_terms():
    pages = [parse_document("dry/JJ dock/NN"), parse_document("old/JJ dock/NN or/CC quay/NN")]
    gold = [[(0, 8)], [(4, 8)]]
    result = search_thresholds(
        pages, gold, build_slope_table({"dry dock": (1e-2, 0), "old dock": (1e-3, 0), "wet dock": (1, 0)})
    )
    assert (result.best.f1, result.no_threshold.f1, result.no_ngrams.f1) == (1, 0.5, 0.5)
    assert result.grid[Thresholds()].f1 == 0.5
    actual = result.labeller.find_spans(pages).group_offsets_by_document(2)
    assert result.best == sum(map(count_sparse_matches, actual, gold, [page.text for page in pages]), MatchCounts())
    assert find_surfaces(result.labeller, parse_document("wet/JJ dock/NN")) == ["wet dock"]


@pytest.mark.parametrize(
    ("pages", "gold", "slopes"),
    [([], [], {"dry dock": (1, 1)}), ([parse_document("dry/JJ dock/NN")], [[(4, 8)]], {}), ([], [], {})],
)
def test_search_without_evidence_returns_paper_thresholds(pages, gold, slopes):
    thresholds = search_thresholds(pages, gold, build_slope_table(slopes)).labeller.thresholds
    assert thresholds == Thresholds(60, 0, unit=1e5, reference_unit=1e9)


WORDS = "oil/NN Rome/NNP hot/JJ of/IN The/DT the/DT 4/CD May/NNP worn/VBN -/HYPH ,/, 's/POS"
word_runs = st.lists(st.tuples(st.sampled_from(["", "+"]), st.sampled_from(WORDS.split())), max_size=4)
phrases = st.tuples(st.sampled_from(["", "", "|", "[ORG", "[DATE", "[PERSON"]), word_runs.filter(bool))


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.lists(st.lists(phrases, max_size=8), max_size=3))
def test_flat_spans_are_disjoint_and_independent_of_batch(batch):
    def format_phrase(marker, run):
        return " ".join([marker, *map(" ".join, run), "]" * marker.startswith("[")])

    pages = [parse_document(" ".join(format_phrase(*phrase) for phrase in page)) for page in batch]
    model = create_labeller(thresholds=Thresholds(0, 0))
    for page, offsets in zip(pages, model.find_spans(pages).group_offsets_by_document(len(pages)), strict=True):
        bounds = [bound for span in offsets for bound in span]
        assert bounds == sorted(bounds)
        assert all(start < end for start, end in offsets)
        assert [offsets] == model.find_spans([page]).group_offsets_by_document(1)
