"""Train the models that the directory does not contain yet, and print each table."""

import argparse
import tempfile
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import spacy
from threadpoolctl import threadpool_limits

import ce_models
from benchmarks import gold
from benchmarks.commands import print_table, run_conceptmill
from benchmarks.span_ranker import data, spancat
from benchmarks.span_ranker.acter import report_acter
from benchmarks.span_ranker.figures import TERM_RATIO, Ranking, plot_figures
from benchmarks.span_ranker.models import TEACHER, ModelStore
from ce_models.documents import LabelledDocument, Offsets
from ce_models.loading.metadata import ModelMetadata
from ce_models.nn.devices import limit_threads

type System = Callable[[Sequence[LabelledDocument]], list[list[Offsets]]]

# The paper's F1 for its classifier and its ranker. It uses GloVe vectors, and ELMo as the encoder.
TABLE_4 = {
    "random": (0.6622, 0.7751),
    "vectors": (0.6575, 0.7760),
    "tags": (0.6753, 0.7780),
    "encoder": (0.6748, 0.7778),
    "all": (0.6738, 0.7789),
    "by-abstract": (None, None),
}


def load_system(model_spec: str | Path, *, nested: bool = True) -> System:
    model = ce_models.load(str(model_spec))

    def find_spans(dataset: Sequence[LabelledDocument]) -> list[list[Offsets]]:
        return model.find_spans(gold.get_documents(dataset), nested=nested).group_offsets_by_document(len(dataset))

    return find_spans


def score_system(system: System, dataset: Sequence[LabelledDocument]) -> dict[str, float]:
    return gold.get_scores(gold.count_matches("exact", system(dataset), dataset))


def get_training_minutes(model_directory: Path) -> float:
    return sum(stage["seconds"] for stage in ModelMetadata.load(model_directory).origin["training"]) / 60


def report_table_4(store: ModelStore) -> None:
    rows = []
    for name, paper_scores in TABLE_4.items():
        if name == "vectors" and not store.vectors_path:
            continue
        model = store.ensure_model(name)
        ranking = Ranking.from_model(
            model, store.load_dataset("abstracts-test" if "abstract" in name else "genia-test")
        )
        for stage, ratio, paper_f1 in zip(("classifier", "ranker"), (None, TERM_RATIO), paper_scores, strict=True):
            row = {"model": name, "stage": stage, **ranking.compute_scores(ratio), "paper_f1": paper_f1}
            rows.append(row | {"training_minutes": get_training_minutes(model)})
    print_table(f"Table 4: GENIA terms, with the ranker at a term ratio of {TERM_RATIO}", rows)


def report_figures(store: ModelStore) -> None:
    test_set, output_path = store.load_dataset("genia-test"), Path("docs/span-ranker-figures.png")
    long_span_ranking, ranking = (
        Ranking.from_model(store.ensure_model(name), test_set) for name in ("long-spans", "random")
    )
    plot_figures(long_span_ranking, ranking, output_path)
    print(f"\nFigures 3 to 6 are in {output_path}")


def report_genia(store: ModelStore) -> None:
    directories = {name: store.ensure_model(name) for name in ("lstm", TEACHER, "distilled")}
    systems = {name: (load_system(path), get_training_minutes(path)) for name, path in directories.items()}
    systems[f"{TEACHER}:bfloat16=on"] = load_system(f"{directories[TEACHER]}:bfloat16=on"), systems[TEACHER][1]
    baseline_minutes = get_training_minutes(directories["lstm"])
    nlp = spacy.load(store.ensure_spancat(baseline_minutes))
    systems["spancat"] = partial(spancat.find_spans, nlp), baseline_minutes

    test_set, rows = store.load_dataset("genia-test"), []
    word_count = gold.count_words(test_set)
    for name, (system, training_minutes) in systems.items():
        system(test_set[:20])
        with threadpool_limits(1), limit_threads(1):
            start_time = time.process_time()
            row = {"model": name, **score_system(system, test_set), "training_minutes": training_minutes}
            rows.append(row | {"words_per_core_second": round(word_count / (time.process_time() - start_time))})
    print_table("GENIA terms, with a threshold chosen on the development data", rows)


def report_adaptation(store: ModelStore) -> None:
    test_set, training_path = store.load_dataset("genia-test"), store.get_data_path("genia-few")
    with tempfile.TemporaryDirectory() as workspace:
        result = run_conceptmill(Path(workspace), "train", "fast", "--name", "few", "--data", training_path)
        adapted = load_system(Path(workspace, "models", "few"))
        rows: list[dict[str, object]] = [
            {"model": "bundled", **score_system(load_system("default"), test_set), "seconds": None},
            {"model": "adapted", **score_system(adapted, test_set), "seconds": result.seconds},
        ]
    print_table(f"The bundled model on GENIA terms, before and after {data.FEW_SHOT_SENTENCES} sentences", rows)


def report_conll(store: ModelStore) -> None:
    model = store.ensure_model("conll")
    row = score_system(
        load_system(f"{model}:bfloat16=on", nested=False), gold.load_conll(store.gold_directory, "testb")
    )
    print_table("CoNLL-2003 testb", [row | {"training_minutes": get_training_minutes(model)}])


def main() -> None:
    reports = {
        "table_4": report_table_4,
        "figures": report_figures,
        "genia": report_genia,
        "adaptation": report_adaptation,
        "conll": report_conll,
        "acter": report_acter,
    }
    parser = argparse.ArgumentParser(prog="python -m benchmarks.span_ranker", description=__doc__)
    parser.add_argument("gold", type=Path, help="the directory with genia_term, conll2003 and acter")
    parser.add_argument("directory", type=Path, help="the directory that keeps the splits and the models")
    parser.add_argument("--only", nargs="+", choices=reports, default=list(reports))
    parser.add_argument("--vectors", type=Path, help="word vectors, for two rows of Table 4")
    parser.add_argument("--full", action="store_true", help="train Table 4's models for up to the paper's 100 epochs")
    arguments = parser.parse_args()
    store = ModelStore(arguments.gold, arguments.directory.resolve(), arguments.vectors, arguments.full)
    data.write_splits(store.gold_directory, store.directory / "data")
    for name in arguments.only:
        reports[name](store)


if __name__ == "__main__":
    main()
