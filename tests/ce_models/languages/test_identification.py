import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ce_models.languages.identification import identify_languages

ENGLISH = "The gear pump moves oil between two meshing gears, and needs a filter on its inlet. "
FRENCH = "La pompe à engrenages déplace l'huile entre deux roues dentées, et demande un filtre propre. "


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (ENGLISH, "en"),
        ("PRINTER JAMS ON TRAY 2", "en"),
        (FRENCH, "fr"),
        ("Die Zahnradpumpe fördert das Öl zwischen zwei Rädern und braucht einen sauberen Filter.", "de"),
        ("La bomba de engranajes mueve el aceite entre dos ruedas y necesita un filtro limpio.", "es"),
        ("Шестерённый насос перекачивает масло между двумя колёсами и требует чистого фильтра.", "ru"),
        ("歯車ポンプは二つの歯車の間で油を送り、入口には filter が必要です。", "ja"),
        ("", None),
        ("12 345 -- 6.7", None),
    ],
)
def test_language_is_identified(text, expected):
    assert identify_languages([text]) == [expected]


@pytest.mark.parametrize(
    "text",
    [
        "VPN down",
        "Rio de Janeiro",
        "Ludwig van Beethoven and Miguel de Cervantes",
        "Jiří Novák 6-3 Óscar Martínez, Þórður Guðjónsson 7-5 Łukasz Wójcik",
        "kubectl get pods fails on kube-system/coredns_5d7",
        "Rhizobium leguminosarum nodulation in vitro",
        "α-synuclein, β-amyloid and γ-secretase",
        "https://exemple.fr/une/page/de/la/documentation",
        "The word 水 means water",
    ],
)
def test_names_and_jargon_are_not_foreign(text):
    assert identify_languages([text])[0] in ("en", None)


def test_opening_in_another_language_does_not_decide():
    assert identify_languages([FRENCH * 5 + ENGLISH * 40, ENGLISH * 5 + FRENCH * 40]) == ["en", "fr"]


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.lists(st.text(st.characters(), max_size=400), max_size=3))
def test_language_does_not_depend_on_the_batch(texts):
    assert identify_languages(texts) == [identify_languages([text])[0] for text in texts]
