"""Reproduce the setups of Shvets and Wanner (2020), and compare each with the paper's F1."""

import argparse
import time
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

import ce_models
from beam_jobs.shards.labelled import iter_linked_pages
from benchmarks import gold
from benchmarks.commands import ensure_model, print_table, run_conceptmill
from ce_models.documents import LabelledDocument, Spans
from ce_models.loading.metadata import ModelMetadata
from ce_models.nn.devices import limit_threads
from ce_models.spans.overlap import merge_spans
from flows.context import open_step_context
from warehouse.query.page_index import list_page_locations

type Setups = Mapping[str, tuple[str, float | None]]
"""The model spec and the paper's F1 of each setup."""

LOW_CONFIDENCE, HIGH_CONFIDENCE = "dictionary:confidence=0.1", "dictionary:confidence=0.5"
# The paper's F1 is from its Table 3, on all anchors. E, F and G are only in Table 2, on "Architecture".
WIKIPEDIA_SETUPS = {
    "Spotlight 0.1": (LOW_CONFIDENCE, 0.71),
    "dictionary": ("dictionary", None),
    "A": ("dsa", 0.68),
    "B": ("B", 0.70),
    "C": ("C", 0.72),
    "D": ("B+C", 0.76),
    "E": (f"B+C+{LOW_CONFIDENCE}", 0.81),
    "F": (f"B+C+{HIGH_CONFIDENCE}", 0.81),
    "G": (f"C+{HIGH_CONFIDENCE}", 0.82),
    "H": (f"C+{LOW_CONFIDENCE}", 0.78),
    "H at our confidence": ("C+dictionary", None),
    "B with rules": ("B:rules=on", None),
    "C with rules": ("C:rules=on", None),
    "D with rules": ("B:rules=on+C:rules=on", None),
    "H with rules": (f"C:rules=on+{LOW_CONFIDENCE}", None),
}
TESTA_SETUPS = {"B": ("B", 0.80), "C": ("C", 0.82), "I": ("I", 0.93), "J": ("J", 0.93), "K": ("I+J", 0.93)}
TESTB_SETUPS = {"B": ("B", 0.80), "C": ("C", 0.80), "I": ("I", 0.94), "J": ("J", 0.94), "K": ("I+J", 0.94)}
GENIA_SETUPS = {"L": ("L", 0.82), "M": ("M", 0.81), "N": ("L+M", 0.83)}
SHORT_SCHEDULES = {
    "B": ["steps=4000", "validations=3"],
    "C": ["steps=7000", "validations=5"],
    **dict.fromkeys("IJ", ("epochs=6", "validations=3")),
    **dict.fromkeys("LM", ("epochs=4", "validations=2")),
}
"""The `cpu` preset with fewer steps: under an hour of one core for all."""
DIFFERENCES = """
The paper trains on 220,000 pages with all of Google Books and DBpedia Spotlight, on a GPU, and tests on other pages.
Here `dictionary` replaces Spotlight, and the networks have these sizes and training lengths:"""


def train_models(arguments: argparse.Namespace) -> None:
    workspace = arguments.workspace
    run_conceptmill(workspace, "ingest", arguments.dumps)
    run_conceptmill(workspace, "tag", "--max-minutes", 7)
    run_conceptmill(workspace, "ngrams", "--reference", arguments.reference)
    for labeller in ("dsa", "dictionary"):
        run_conceptmill(workspace, "label", "--labeller", labeller)

    def train_network(name: str, *options: object) -> None:
        preset_options = (
            ["--set", *SHORT_SCHEDULES[name]] if arguments.preset == "short" else ["--preset", arguments.preset]
        )
        ensure_model(workspace, name, "pointer-generator", *options, *preset_options)

    train_network(
        "B", "--labeller", "dictionary", *["--set", "layers=3", "steps=100000"] * (arguments.preset == "paper")
    )
    train_network("C")
    conll, genia = arguments.gold / "conll2003", arguments.gold / "genia_ner"
    for names, data, development in (
        ("IJ", conll / "eng.train.gz", conll / "eng.testa.gz"),
        ("LM", genia / "train.jsonl.gz", genia / "dev.jsonl.gz"),
    ):
        for name, initial in zip(names, "BC", strict=True):
            train_network(name, "--init", initial, "--data", data, "--dev", development)


def report_setups(
    title: str, workspace: Path, dataset: Sequence[LabelledDocument], setups: Setups, *, has_links: bool
) -> None:
    documents = gold.get_documents(dataset)

    @cache  # Ensembles share members, so each member runs only once.
    def find_member_spans(name: str) -> Spans:
        return ce_models.load(name, workspace=workspace).find_spans(documents)

    def filter_anchors(labelled: LabelledDocument, is_capitalised: bool) -> LabelledDocument:
        text = labelled.document.text
        return labelled._replace(spans=[span for span in labelled.spans if text[span[0]].isupper() == is_capitalised])

    rows = []
    for setup, (model, paper_f1) in setups.items():
        spans = Spans.concatenate([find_member_spans(name) for name in model.split("+")])
        predicted_spans = merge_spans(spans, nested=False).group_offsets_by_document(len(documents))
        counts = gold.count_matches("sparse", predicted_spans, dataset)
        row = {"setup": setup, **gold.get_scores(counts), "paper_f1": paper_f1}
        row["per_100_words"] = counts.mentions_per_100_words
        if has_links:
            for column, is_capitalised in (("f1_capitalised", True), ("f1_lower_case", False)):
                subset = [filter_anchors(labelled, is_capitalised) for labelled in dataset]
                row[column] = gold.count_matches("sparse", predicted_spans, subset).f1
        else:
            row["exact_f1"] = gold.count_matches("exact", predicted_spans, dataset).f1
        rows.append(row | {"model": model})
    print_table(title, rows)


def report_speed(workspace: Path, pages: Sequence[LabelledDocument]) -> None:
    sample, rows = gold.take_documents(pages, 40_000), []
    documents, word_count = gold.get_documents(sample), gold.count_words(sample)
    for name in ("C", "C:beam=4"):
        model = ce_models.load(name, workspace=workspace)
        with limit_threads(1):
            start_time = time.perf_counter()
            model.find_spans(documents)
            rows.append({"model": name, "words_per_second": round(word_count / (time.perf_counter() - start_time))})
    print_table("Decoding of tagged text, on one core", rows)


def report_sizes(workspace: Path) -> None:
    rows = []
    for name in SHORT_SCHEDULES:
        metadata = ModelMetadata.load(workspace / "models" / name)
        config, (stage,) = metadata.settings["shape"], metadata.origin["training"]
        rows.append(
            {"model": name, **{field: config[field] for field in ("hidden", "embedding", "layers")}}
            | {"pages": metadata.origin.get("pages"), "steps": stage["step"], "epochs": stage["epochs"]}
        )
    print_table(DIFFERENCES, rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dumps", type=Path, help="the directory of Wikipedia dumps")
    parser.add_argument("gold", type=Path, help="the directory with conll2003 and genia_ner")
    parser.add_argument("reference", type=Path, help="Google Books counts")
    parser.add_argument("workspace", type=Path, help="a persistent workspace; its existing models are not retrained")
    parser.add_argument("--preset", choices=["short", "cpu", "paper"], default="short")
    arguments = parser.parse_args()
    workspace = arguments.workspace.resolve()
    train_models(arguments)

    with open_step_context(workspace, "benchmark", {}) as context:
        locations = list_page_locations(context.transaction, context.transaction.manifest.get_wiki_corpus("wikipedia"))
        pages = list(iter_linked_pages(location for location in locations if location.split == "test"))
    report_speed(workspace, pages)
    report_setups("Tables 2 and 3: our test pages", workspace, pages, WIKIPEDIA_SETUPS, has_links=True)
    for split, setups in (("testa", TESTA_SETUPS), ("testb", TESTB_SETUPS)):
        conll = gold.load_conll(arguments.gold, split)
        report_setups(f"Table 4: CoNLL-2003 {split}", workspace, conll, setups, has_links=False)
    genia = gold.load_labelled(arguments.gold / "genia_ner" / "test.jsonl.gz")
    report_setups("Table 5: GENIA", workspace, genia, GENIA_SETUPS, has_links=False)
    report_sizes(workspace)


if __name__ == "__main__":
    main()
