import shutil
import textwrap
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ce_models
from ce_models.loading.metadata import BUNDLED_DIRECTORY
from ce_models.text.windows import WINDOW_CHARACTERS

PROSE = (
    'The step-down transformer feeds a heat exchanger in Grundy County. Its owner\'s "steam turbine blade" (see '
    "below) cracked in 1998, and the US asked WHO for a report on chronic heart failure among long-term workers."
)


@pytest.fixture(scope="module")
def model():
    return ce_models.load(device="cpu")


def extract_surfaces(model, text, **options):
    return [mention.surface for mention in model.extract([text], **options)[0]]


def extract_scored_keys(model, text):
    return [(mention.key, mention.score) for mention in model.extract([text], nested=True)[0]]


def test_model_finds_terms_and_names(model):
    actual = extract_surfaces(model, PROSE)
    assert {"heat exchanger", "Grundy County", "US", "WHO"} <= set(actual)
    assert "down transformer" not in extract_surfaces(model, PROSE, nested=True)


def test_nested_output_is_superset_of_flat_output(model):
    assert set(extract_surfaces(model, PROSE)) < set(extract_surfaces(model, PROSE, nested=True))
    assert {"steam turbine", "steam turbine blade"} <= set(
        extract_surfaces(model, "A steam turbine blade broke.", nested=True)
    )


@pytest.mark.parametrize(
    "retype",
    [
        lambda text: textwrap.fill(text, 17),
        lambda text: textwrap.fill(text, 9, break_long_words=False).replace("\n", "\r\n  "),
        lambda text: text.replace(" ", "   "),
        lambda text: text.translate(str.maketrans(" -'\"", "\u00a0\u2011’”")),
    ],
)
def test_typography_changes_only_offsets(model, retype):
    assert extract_scored_keys(model, retype(PROSE)) == extract_scored_keys(model, PROSE)


def test_mentions_do_not_depend_on_batch(model):
    texts = [PROSE[:length] for length in range(0, len(PROSE), 7)] + [PROSE * 150, "(", "pump-"]
    assert model.extract(texts, nested=True) == [model.extract([text], nested=True)[0] for text in texts]


def test_window_boundaries_do_not_change_mentions(model):
    repeats = 3 * WINDOW_CHARACTERS // len(PROSE)
    # Scores are pooled over a window, so only the mentions are equal.
    assert extract_surfaces(model, "\n\n".join([PROSE] * repeats)) == extract_surfaces(model, PROSE) * repeats
    assert extract_surfaces(model, "q" * 100_000 + " The heat exchanger failed.") == ["heat exchanger"]


@settings(max_examples=60)
@given(
    st.lists(st.sampled_from([*PROSE.split(), *"()[]-.", "\n\n", "\n", "İ", "🔧", "\0", "\ud83d"]), max_size=30),
    st.booleans(),
)
def test_mentions_are_well_formed(model, words, nested):
    text = " ".join(words)
    (mentions,) = model.extract([text], nested=nested)
    for start, end, surface, _, score, *_ in mentions:
        assert text[start:end] == surface == surface.strip()
        assert any(map(str.isalnum, surface)) and surface not in ("The", "the", "a", "and", "Its", "for")
        assert surface.count("(") == surface.count(")") and surface.count("[") == surface.count("]")
        assert "\n\n" not in surface
        assert 0 <= score <= 1
    assert nested or all(left.end_char <= right.start_char for left, right in pairwise(mentions))


def test_extract_returns_no_mentions_for_empty_text(model):
    assert model.extract([]) == []
    assert model.extract(["", " \n\t", "the"]) == [[], [], []]


def test_extract_rejects_invalid_argument_types(model):
    with pytest.raises(TypeError, match=r"texts\[1\] is of type bytes"):
        model.extract(["a pump", b"a fan"])
    with pytest.raises(TypeError, match="list of texts"):
        model.extract("a pump")


def test_bundled_model_has_size_limit_and_licence():
    assert sum(path.stat().st_size for path in BUNDLED_DIRECTORY.rglob("*")) <= 40_000_000
    assert "CC BY-SA" in (BUNDLED_DIRECTORY / "README.md").read_text()


def test_load_rejects_corrupt_weights(tmp_path):
    directory = shutil.copytree(BUNDLED_DIRECTORY, tmp_path / "model")
    (directory / "weights.safetensors").write_bytes(b"half a file")
    with pytest.raises(ce_models.ModelError, match=r"damaged|corrupt"):
        ce_models.load(directory)


def test_flat_output_has_whole_terms(model):
    actual = extract_surfaces(model, "We compare a sparse graph attention network with support vector machines.")
    assert actual == ["sparse graph attention network", "support vector machines"]


def test_every_noun_restores_dates_and_generic_nouns(model):
    text = "For that reason, the cheap fuel lasted a week."
    assert extract_surfaces(model, text) == ["fuel"]
    assert {"reason", "week"} <= set(extract_surfaces(ce_models.load("default:every_noun=on"), text))


def test_mentions_have_types(model):
    text = "Marie Curie left Warsaw for the University of Paris, and studied radium before World War I."
    assert {mention.surface: mention.type for mention in model.extract([text])[0]} == {
        "Marie Curie": "person",
        "Warsaw": "location",
        "University of Paris": "organization",
        "radium": "term",
        "World War I": "event",
    }
