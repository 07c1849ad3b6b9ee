"""An accuracy floor for the bundled model, on model-written and model-labelled text that it was not trained on."""

import re

import ce_models
from ce_models.evaluation.metrics import MatchCounts, count_exact_matches, count_sparse_matches

# Brackets enclose every term and name.
PARAGRAPHS = [
    "A [centrifugal pump] moves [water] from the [cooling tower] to the [condenser]. When the [mechanical seal] wears, "
    "[lubricant] leaks into the [electric motor] and the [circuit breaker] opens. The [impeller] is made of [stainless "
    "steel], which resists [corrosion] better than [cast iron].",
    "[Insulin] is a [peptide hormone] that the [pancreas] secretes. In [diabetes mellitus], [glucose] accumulates and "
    "damages the [retina] and the [kidneys]. A [clinical trial] in [Denmark] found that [metformin] lowered the "
    "[blood pressure] of [patients] with [heart failure].",
    "The [European Central Bank] raised [interest rates] because [inflation] stayed high in [Germany] and [Italy]. "
    "[Christine Lagarde] told [journalists] in [Frankfurt] that [unemployment] was falling, but the [stock market] "
    "dropped and [government bonds] were sold.",
    "An [operating system] gives each [process] its own [virtual memory]. The [Linux kernel] keeps a [hash table] of "
    "[file descriptors], and the [compiler] turns [source code] into [machine code]. A [buffer overflow] can expose "
    "the [private key] of a [web server].",
    "[Glaciers] in [Greenland] are retreating because of [global warming]. Their [meltwater] reaches the [Atlantic "
    "Ocean], lowers its [salinity] and may weaken the [Gulf Stream]. As [permafrost] thaws in [Siberia], it releases "
    "[methane] and [carbon dioxide].",
    "After the [French Revolution], [Napoleon Bonaparte] led an [army] into [Egypt], where [soldiers] found the "
    "[Rosetta Stone]. Its [inscription] repeats one [decree] in [hieroglyphs] and in [Ancient Greek]. It is now in the "
    "[British Museum] in [London].",
]


def parse_paragraph(paragraph):
    """Return `paragraph` without brackets, and the offsets of the spans that they enclose."""
    matches = re.finditer(r"\[.*?\]", paragraph)
    spans = [(match.start() - 2 * index, match.end() - 2 * index - 2) for index, match in enumerate(matches)]
    return re.sub(r"[\[\]]", "", paragraph), spans


def test_bundled_model_meets_f1_floor():
    texts, gold_spans = zip(*map(parse_paragraph, PARAGRAPHS), strict=True)
    predicted_spans = [
        [(mention.start_char, mention.end_char) for mention in mentions]
        for mentions in ce_models.load(device="cpu").extract(texts)
    ]
    exact = sum(map(count_exact_matches, predicted_spans, gold_spans, texts), MatchCounts())
    sparse = sum(map(count_sparse_matches, predicted_spans, gold_spans, texts), MatchCounts())
    # The bundled model scores 0.93 and 0.96.
    assert exact.f1 >= 0.88
    assert sparse.f1 >= 0.92
