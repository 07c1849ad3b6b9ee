"""Measure entity linking: accuracy, its growth with the number of pages, and its cost."""

import resource
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import click
import numpy as np

import ce_models
import warehouse
from beam_jobs.readers.redirects import read_redirects
from benchmarks.commands import print_table, run_conceptmill
from benchmarks.gold import get_documents, get_scores, get_texts, load_labelled
from ce_models.documents import Column, LabelledDocument, Spans
from ce_models.evaluation.linking import MENTION_COLUMNS, LinkingRules, score_linking_batch
from ce_models.linking.linker import Linker

_SCORE_BANDS = (0.3, 0.5, 0.7, 0.9, 1.01)
_DATA_SETS = {
    "aida-testa": {"names_only": True},
    "aida-testb": {"names_only": True},
    "aquaint": {"sparse": True},
    "iitb": {},
    "kore50": {"names_only": True},
}

_path_type = click.Path(exists=True, path_type=Path)


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command()
@click.argument("gold", type=_path_type)
@click.argument("workspace", type=_path_type)
@click.option("--model", "model_name", default="default")
def accuracy(gold: Path, workspace: Path, model_name: str) -> None:
    """Score on the data sets in GOLD/linking, and on the test pages of the wiki in WORKSPACE."""
    model, rows, band_rows = ce_models.load(model_name, workspace=workspace), [], []
    for name in _DATA_SETS:
        dataset, rules = _load_data_set(gold, name)
        columns = model.annotate(get_documents(dataset), MENTION_COLUMNS)
        baseline = score_linking_batch(dataset, _link_to_commonest_sense(model, dataset, columns), rules)
        scores = _score_links(model, dataset, columns, rules)
        rows.append({"data": name, **scores, "f1 of the commonest sense": baseline.counts.f1})
        band_rows.append({"data": name, **_compute_band_precision(dataset, columns, rules)})
    print_table("End to end", rows)
    print_table("Precision by entity_score", band_rows)
    print_table("Ambiguous anchors of test pages", [_score_ambiguous_anchors(_get_linker(model), workspace)])


@main.command()
@click.argument("gold", type=_path_type)
@click.argument("dumps", type=_path_type, nargs=-1, required=True)
@click.option("--pages", "page_counts", type=int, multiple=True, default=(1000, 4000, 15_000, 27_000))
def growth(gold: Path, dumps: Sequence[Path], page_counts: Sequence[int]) -> None:
    """Learn a linker from the first pages of DUMPS, without tags or --anchors, and score it on AIDA testb."""
    dataset, rules = _load_data_set(gold, "aida-testb")
    for page_count in page_counts:
        with tempfile.TemporaryDirectory() as directory:
            run_conceptmill(Path(directory), "ingest", *dumps, "--limit", page_count)
            peak_mb = run_conceptmill(Path(directory), "link", "--name", "linked").peak_mb
            model = ce_models.load("linked", workspace=directory)
            scores = _score_links(model, dataset, model.annotate(get_documents(dataset), MENTION_COLUMNS), rules)
            print_table(f"--limit {page_count}", [{**scores, "peak_mb": peak_mb}])


@main.command()
@click.argument("corpus", type=_path_type)
def speed(corpus: Path) -> None:
    """Time `annotate` on the file CORPUS with and without linking, twice each."""
    rows = []
    for model_name in ("default:link=false", "default") * 2:
        with tempfile.TemporaryDirectory() as directory:
            start_seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
            measurement = run_conceptmill(Path(directory), "annotate", corpus, "--corpus", "c", "--model", model_name)
            cpu_seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - start_seconds
            rows.append({"model": model_name, **measurement._asdict(), "cpu_seconds": cpu_seconds})
    print_table("annotate", rows)


def _get_linker(model: ce_models.Model) -> Linker:
    if not model.linker:
        raise click.ClickException("The model does not link.")
    return model.linker


def _load_data_set(gold_directory: Path, name: str) -> tuple[list[LabelledDocument], LinkingRules]:
    redirects = read_redirects(gold_directory / "linking" / "redirects-of-gold-titles.jsonl.gz")
    rules = LinkingRules(redirects=redirects, titles_in_types=True, **_DATA_SETS[name])
    return load_labelled(gold_directory / "linking" / f"{name}.jsonl.gz"), rules


def _score_links(
    model: ce_models.Model, dataset: Sequence[LabelledDocument], columns: Mapping[str, Column], rules: LinkingRules
) -> dict[str, float]:
    """Return the scores, and the share of gold spans whose title is a candidate of their own surface."""
    gold = [
        (labelled.document.text[start:end], title)
        for labelled in dataset
        for (start, end), title in rules.get_gold_titles(labelled).items()
    ]
    candidates = _get_linker(model).tables.list_candidate_titles([surface for surface, _ in gold])
    is_candidate = [
        title in map(rules.resolve_title, titles) for (_, title), titles in zip(gold, candidates, strict=True)
    ]
    counts = score_linking_batch(dataset, columns, rules).counts
    return {**get_scores(counts), "title is a candidate": float(np.mean(is_candidate))}


def _link_to_commonest_sense(
    model: ce_models.Model, dataset: Sequence[LabelledDocument], columns: Mapping[str, Column]
) -> dict[str, Column]:
    spans = Spans(columns["document"], columns["start_char"], columns["end_char"], columns["score"])
    candidates = _get_linker(model).tables.list_candidate_titles(spans.get_surfaces(get_texts(dataset)))
    return {**columns, "entity": np.array([titles[0] if titles else None for titles in candidates], dtype=object)}


def _compute_band_precision(
    dataset: Sequence[LabelledDocument], columns: Mapping[str, Column], rules: LinkingRules
) -> dict[str, str]:
    outcomes = []
    for labelled, links in zip(dataset, rules.select_links(dataset, columns), strict=True):
        gold = rules.get_gold_titles(labelled)
        outcomes += [(link.score, gold.get(span) == link.title) for span, link in links.items()]
    scores, is_correct = np.array(outcomes).T
    bands = {f"from {low}": is_correct[(scores >= low) & (scores < high)] for low, high in pairwise(_SCORE_BANDS)}
    return {name: f"{band.sum() / max(len(band), 1):.2f} of {len(band)}" for name, band in bands.items()}


def _score_ambiguous_anchors(linker: Linker, workspace: Path) -> dict[str, float]:
    """Link the anchors of the test pages, and score those with several candidates that include their target."""
    query = """
        SELECT text, list((start_char, end_char, target) ORDER BY start_char)
        FROM documents JOIN links USING (corpus, doc_id) WHERE split = 'test' GROUP BY doc_id, text ORDER BY doc_id"""
    texts, page_links = zip(*warehouse.connect(workspace).execute(query).fetchall(), strict=True)
    spans = Spans.from_rows((index, *link[:2], 1) for index, links in enumerate(page_links) for link in links)
    targets, surfaces = np.array([link[2] for links in page_links for link in links], object), spans.get_surfaces(texts)
    candidates = linker.tables.list_candidate_titles(surfaces)
    rows = [row for row, titles in enumerate(candidates) if len(titles) > 1 and targets[row] in titles]
    best_titles = replace(linker, threshold=0).link_spans(texts, spans, surfaces).entities
    return {
        "anchors": len(rows),
        "commonest sense": float(np.mean([candidates[row][0] == targets[row] for row in rows])),
        "best candidate": float((best_titles == targets)[rows].mean()),
        "with no link as wrong": float((linker.link_spans(texts, spans, surfaces).entities == targets)[rows].mean()),
    }


if __name__ == "__main__":
    main()
