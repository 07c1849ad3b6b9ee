import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ce_models.concepts.surface_keys import StringCache, compute_concept_key

EQUIVALENT_SURFACES = [
    "heat exchanger|Heat Exchangers|HEAT EXCHANGERS|heat-exchanger|heat‑exchangers|heat-\r\n  exchanger",
    "heat exchanger|heat\u00a0exchanger|heat ex\u00adchanger| heat\texchanger ",
    "pump|Pumps|PUMP|PUMPS|ｐｕｍｐ",
    "boiler|BOILER",
    "gas|GAS|gases|Gases",
    "mouse|mice|Mice",
    "analysis|analyses",
    "hypothesis|hypotheses",
    "diagnosis|diagnoses",
    "vertebra|vertebrae",
    "index|indices|indexes",
    "nucleus|nuclei",
    "bacterium|bacteria",
    "criterion|criteria",
    "culture medium|culture media",
    "degree of freedom|degrees of freedom|degrees-of-freedom",
    "bus|buses",
    "status|statuses",
    "lens|lenses",
    "kinase|kinases",
    "house|houses",
    "cache|caches",
    "switch|switches",
    "battery|batteries",
    "movie|movies",
    "valve|valves",
    "knife|knives",
    "shoe|shoes",
    "volcano|volcanoes|volcanos",
    "woman|women",
    "specimen|specimens",
    "antibiotic|antibiotics",
    "menu|menus",
    "ACV|ACVs|acv",
    "LED|LEDs",
    "CD|CDs",
    "microRNA|micro-RNAs|MicroRNAs",
    "email|e-mail|E-mails",
    "nonlinear model|non-linear models",
    "IL-2|IL2|IL 2|il-2",
    "UN-backed force|UN backed forces|U.N.-backed force",
    "UN staff|U.N. staff",
    "cooperation|CO-OPERATION",
    "CO2|CO₂",
    "US|U.S.",
    "US Army|U.S. Army|US ARMY",
    "café|cafe\u0301|CAFÉS",
    "filter|ﬁlters",
    "Hodgkin's lymphoma|Hodgkin’s lymphomas|Hodgkin lymphoma",
    "PhD|PhDs|Ph.D.",
    "MSc|MScs|M.Sc.",
    "TNF-α|TNFα|TNF-alpha|TNFalpha|tnf alpha",
    "NF-κB|NF-kappaB|NF-kappa B",
    "β-blocker|beta blockers",
    "CD4- T cell|CD4− T cells",
]
DISTINCT_SURFACES = [
    "US|us",
    "AIDS|aid",
    "AIDS|aids",
    "AIDS programme|aid programme",
    "WHO|who",
    "IT|it",
    "PET|pet",
    "LED|led",
    "CO|Co",
    "MW|mW",
    "news|new",
    "physics|physic",
    "economics|economic",
    "basis|base",
    "bus|bu",
    "status|statu",
    "species|specie",
    "lens|Len",
    "goods|good",
    "futures|future",
    "TNF-α|TNF-β|TNF",
    "λόγος|lambda όγος",
    "GPS|GP",
    "HTTPS|HTTP",
    "C++|C#|C",
    "CD4+|CD4-|CD4",
    "CD4+ T cells|CD4- T cells|CD4 T cells",
    "Wales|wale",
    "Williams|William",
    "McDonald's|McDonald",
    "1990s|1990",
    "1-2|12|1.2",
    "5' end|5 end",
    "not able|notable",
    "UN employment|unemployment",
    "CO production|co-production",
    "résumé|resume",
    "heat - exchanger|heat exchanger",
]


@pytest.mark.parametrize("variants", EQUIVALENT_SURFACES)
def test_variants_have_equal_keys(variants):
    assert len({compute_concept_key(surface) for surface in variants.split("|")}) == 1


@pytest.mark.parametrize("alternatives", DISTINCT_SURFACES)
def test_distinct_concepts_have_distinct_keys(alternatives):
    surfaces = alternatives.split("|")
    assert len(set(map(compute_concept_key, surfaces))) == len(surfaces)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.text() | st.text("CDcdes4 -'.\n\0é’"))
def test_key_ignores_whitespace_and_unicode_form(surface):
    key = compute_concept_key(surface)
    assert compute_concept_key(" ".join(surface.split())) == key
    assert compute_concept_key(unicodedata.normalize("NFD", surface)) == key
    assert "\0" not in key


def test_string_cache_bounds_entry_count_and_length(monkeypatch):
    monkeypatch.setattr(StringCache, "MAX_ENTRIES", 10)
    cache = StringCache(str.upper)
    assert [cache[f"w{number}"] for number in range(95)] == [f"W{number}" for number in range(95)]
    assert cache["q" * 1000] == "Q" * 1000
    assert len(cache) <= 10
    assert "q" * 1000 not in cache
