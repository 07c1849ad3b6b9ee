"""Compare a model's accuracy with spaCy's and BERT's by the sparse protocol, and plot accuracy against speed."""

import argparse
import re
import sys
import time
from collections.abc import Callable, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits

import ce_models
from benchmarks import baselines, gold
from benchmarks.baselines import System
from benchmarks.commands import print_table
from ce_models.documents import LabelledDocument
from ce_models.evaluation.metrics import MatchCounts
from ce_models.nn.devices import limit_threads
from ce_models.span_types import normalize_type

_SCORE_BIN_EDGES = [0, 0.3, 0.5, 0.7, 0.9, 1.001]
_SCORED_TYPES = ("person", "organization", "location")
_MONTH = "January|February|March|April|May|June|July|August|September|October|November|December"
_DATE_OR_NUMBER = re.compile(rf"[\d\W]+s?|(\d+ )?({_MONTH})( \d+)?(,? \d+)?")
_SAMPLE_WORDS = 60_000
"""The size of the Wikipedia sample on which every system is scored and timed. BERT is too slow for more."""


def score_system(system: System, dataset: Sequence[LabelledDocument]) -> MatchCounts:
    return gold.count_matches("sparse", system(gold.get_texts(dataset)), dataset)


def wrap_model(model: ce_models.Model, nested: bool = False) -> System:
    return lambda texts: [
        [(mention.start_char, mention.end_char) for mention in mentions]
        for mentions in model.extract(texts, nested=nested)
    ]


def filter_gold_spans(dataset: Sequence[LabelledDocument], keep: Callable[[str], bool]) -> list[LabelledDocument]:
    """Return `dataset` with only the gold spans whose surface satisfies `keep`."""
    return [
        labelled._replace(
            spans=[(start, end) for start, end in labelled.spans if keep(labelled.document.text[start:end])]
        )
        for labelled in dataset
    ]


def measure_typed_f1(model: ce_models.Model, dataset: Sequence[LabelledDocument]) -> float:
    """Return the F1 of exact spans with their types, over persons, organizations and locations."""
    predicted = {
        (index, mention.start_char, mention.end_char, mention.type)
        for index, mentions in enumerate(model.extract(gold.get_texts(dataset)))
        for mention in mentions
    }
    expected = {
        (index, *span, normalize_type(label.type or ""))
        for index, labelled in enumerate(dataset)
        for span, label in labelled.labels.items()
    }
    predicted, expected = ({span for span in spans if span[-1] in _SCORED_TYPES} for spans in (predicted, expected))
    return 2 * len(predicted & expected) / (len(predicted) + len(expected))


def measure_precision_by_score(model: ce_models.Model, dataset: Sequence[LabelledDocument]) -> dict[str, float]:
    document_mentions = model.extract(gold.get_texts(dataset))
    precisions = {}
    for min_score, max_score in pairwise(_SCORE_BIN_EDGES):
        spans = [
            [(mention.start_char, mention.end_char) for mention in mentions if min_score <= mention.score < max_score]
            for mentions in document_mentions
        ]
        precisions[f"{min_score}-{min(max_score, 1)}"] = gold.count_matches("sparse", spans, dataset).precision
    return precisions


def report_model(model: ce_models.Model, datasets: dict[str, list[LabelledDocument]]) -> None:
    flat, nested = wrap_model(model), wrap_model(model, nested=True)
    rows = []
    for name, dataset in datasets.items():
        spans, nested_counts = flat(gold.get_texts(dataset)), score_system(nested, dataset)
        counts, long_terms = (
            gold.count_matches("sparse", spans, dataset),
            filter_gold_spans(dataset, lambda surface: len(surface.split()) >= 3),
        )
        rows.append(
            {"data": name, **gold.get_scores(counts), "per_100_words": counts.mentions_per_100_words}
            | {"exact_f1": gold.count_matches("exact", spans, dataset).f1}
            | {"long_recall": gold.count_matches("exact", spans, long_terms).recall}
            | {"nested_recall": nested_counts.recall, "nested_per_100_words": nested_counts.mentions_per_100_words}
        )
    print_table("The model", rows)
    rows = [{"data": name, **measure_precision_by_score(model, dataset)} for name, dataset in datasets.items()]
    print_table("Precision by score", rows)


def compare_systems(systems: dict[str, System], datasets: dict[str, list[LabelledDocument]]) -> list[dict[str, Any]]:
    """Return each system's F1 on `datasets`, and its speed on the first of them, on one core after a warm-up."""
    (timed_name, timed_dataset), *other_datasets = datasets.items()
    rows: list[dict[str, Any]] = []
    for name, system in systems.items():
        system(["Warm up in Paris."])
        with threadpool_limits(1), limit_threads(1):
            start_time = time.process_time()
            counts = score_system(system, timed_dataset)
            speed = round(counts.word_count / (time.process_time() - start_time))
        rows.append({"system": name, "words_per_core_second": speed, timed_name: counts.f1})
    print("Timing is complete.", file=sys.stderr, flush=True)
    return [
        row | {name: score_system(systems[row["system"]], dataset).f1 for name, dataset in other_datasets}
        for row in rows
    ]


def plot_accuracy(rows: Sequence[dict[str, Any]], f1_column: str, output_path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7, 3.8), layout="constrained")
    axes = figure.subplots()
    for index, row in enumerate(rows):
        point = row["words_per_core_second"], row[f1_column]
        axes.scatter(*point, s=70, color="0.45" if index else "tab:red", zorder=3)
        axes.annotate(row["system"], point, (0, 8), textcoords="offset points", ha="center")
    axes.set(xscale="log", xlabel="Words per core-second", ylabel="F1 on Wikipedia links (sparse protocol)")
    axes.margins(0.18)
    axes.grid(alpha=0.3)
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(output_path, dpi=110)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dumps", type=Path, help="the directory of Wikipedia dumps")
    parser.add_argument("gold", type=Path, help="the directory with conll2003, acter and semeval2017_task10")
    parser.add_argument("--model", default="default")
    parser.add_argument("--development", action="store_true", help="use the development sets, and no baselines")
    parser.add_argument("--bert", action="store_true", help="add a BERT baseline, which takes about ten minutes")
    parser.add_argument("--plot", type=Path, default=Path("docs/accuracy-and-speed.png"))
    arguments = parser.parse_args()
    model = ce_models.load(arguments.model)

    pages = gold.load_wikipedia(arguments.dumps, "development" if arguments.development else "test")
    links = filter_gold_spans(pages, lambda surface: not _DATE_OR_NUMBER.fullmatch(surface))
    conll = gold.load_conll(arguments.gold, "testa" if arguments.development else "testb")
    if arguments.development:
        datasets = {
            "CoNLL testa": conll,
            "SemEval": gold.load_semeval(arguments.gold),
            **{f"ACTER {domain}": gold.load_acter(arguments.gold, domain) for domain in ("corp", "equi", "wind")},
        }
    else:
        datasets = {"CoNLL testb": conll, "ACTER htfl": gold.load_acter(arguments.gold, "htfl")}
    report_model(model, {"Wikipedia": links} | datasets)
    print_table("Typed F1", [{"data": next(iter(datasets)), "f1": measure_typed_f1(model, conll)}])
    if arguments.development:
        return

    systems = {
        "Conceptmill": wrap_model(model),
        "spaCy entities": baselines.load_spacy_entities(),
        "spaCy noun chunks": baselines.load_spacy_noun_chunks(),
    }
    if arguments.bert:
        systems[baselines.BERT] = baselines.load_bert_entities()
    rows = compare_systems(systems, {"Wikipedia sample": gold.take_documents(links, _SAMPLE_WORDS)} | datasets)
    print_table("F1 and speed", rows)
    plot_accuracy(rows, "Wikipedia sample", arguments.plot)


if __name__ == "__main__":
    main()
