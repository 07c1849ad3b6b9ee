"""Time whole commands, against a baseline where one exists: annotate, shapes, ingest, latency and others."""

import argparse
import json
import random
import re
import statistics
import string
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable
from itertools import batched
from pathlib import Path

import ce_models
import warehouse
from beam_jobs.readers.mediawiki.discovery import find_dumps
from benchmarks import gold
from benchmarks.commands import measure_command, print_table, run_conceptmill
from ce_models.batching import batch_by_size
from flows.cli.terms import RANKINGS

_SENTENCE = "The heat exchanger of the steam turbine in Grundy County failed after a decade of service."


def load_articles(dump_directory: Path, word_count: int) -> list[str]:
    """Return the first articles of the dumps, or of a JSON Lines file that an earlier ingestion produced."""
    if dump_directory.suffix == ".jsonl":
        texts = (json.loads(line)["text"] for line in dump_directory.read_bytes().splitlines())
        return next(batch_by_size(texts, lambda text: len(text.split()), word_count))
    return gold.get_texts(gold.take_documents(gold.load_wikipedia(dump_directory), word_count))


def write_documents(path: Path, texts: Iterable[str]) -> Path:
    with path.open("w", encoding="utf-8") as file:
        for index, text in enumerate(texts):
            print(json.dumps({"id": str(index), "text": text}), file=file)
    return path


def measure_annotate(dump_directory: Path, directory: Path) -> None:
    row = _measure_corpus(load_articles(dump_directory, 10_000_000), directory / "articles")
    print_table("annotate, from JSON Lines to the published warehouse", [row])
    command = [sys.executable, "-m", "benchmarks.spacy_entities", directory / "articles.jsonl"]
    baselines = map(json.loads, subprocess.check_output(command).splitlines())
    rows = [peer | {"speedup": row["words_per_second"] / peer["words_per_second"]} for peer in baselines]
    print_table("spaCy's entity recogniser on paragraphs of the same articles", rows)


def measure_shapes(dump_directory: Path, directory: Path) -> None:
    texts, rng = load_articles(dump_directory, 5_000_000), random.Random(0)

    def generate_word(_: re.Match[str]) -> str:
        return "".join(rng.choices(string.ascii_lowercase, k=8))

    corpora = {
        "articles": texts,
        "one line each": [line for text in texts for line in re.split(r"(?<=\.) |\n\n", text) if line],
        "books": ["\n\n".join(chapters) for chapters in batched(texts, 100, strict=False)],
        "new words": [re.sub(r"\b[a-z]{7,}\b", generate_word, text) for text in texts],
    }
    rows = [{"shape": name} | _measure_corpus(documents, directory / name) for name, documents in corpora.items()]
    print_table("annotate, on documents of different shapes", rows)


def _measure_corpus(texts: list[str], workspace: Path) -> dict[str, float]:
    input_path = write_documents(workspace.with_suffix(".jsonl"), texts)
    word_count = sum(len(text.split()) for text in texts)
    result = run_conceptmill(workspace, "annotate", input_path, "--corpus", "c")
    row = {"documents": len(texts), "words": word_count, "seconds": result.seconds}
    return row | {"words_per_second": round(word_count / result.seconds), "peak_mb": result.peak_mb}


def measure_ingest(dump_directory: Path, directory: Path) -> None:
    result = run_conceptmill(directory / "workspace", "ingest", dump_directory)
    options = ["--no-templates", "--links", "--json", "--processes", 2, "--quiet"]
    command = [sys.executable, "-m", "wikiextractor.WikiExtractor", *options]
    baseline_seconds = sum(
        measure_command(*command, "-o", directory / dump.name, dump).seconds for dump in find_dumps([dump_directory])
    )
    row = {
        "seconds": result.seconds,
        "peak_mb": result.peak_mb,
        "wikiextractor_seconds": baseline_seconds,
        "speedup": baseline_seconds / result.seconds,
    }
    print_table("ingest, against WikiExtractor", [row])


def measure_reannotate(dump_directory: Path, directory: Path) -> None:
    texts = load_articles(dump_directory, 10_000_000)
    changed_texts = [f"{text}\n\n{_SENTENCE}" if index % 100 == 50 else text for index, text in enumerate(texts)]
    durations = {}
    for run, documents in (("first run", texts), ("unchanged", texts), ("1% changed", changed_texts)):
        input_path = write_documents(directory / "documents.jsonl", documents)
        durations[run] = run_conceptmill(directory / "workspace", "annotate", input_path, "--corpus", "c").seconds
    rows = [
        {"run": run, "seconds": seconds, "fraction": seconds / durations["first run"]}
        for run, seconds in durations.items()
    ]
    print_table("annotate, on 10M words", rows)


def measure_latency(dump_directory: Path, directory: Path) -> None:
    run_conceptmill(directory, "run", Path(__file__).parent.parent / "examples" / "example-wiki.xml")
    run_conceptmill(directory, "ingest", dump_directory, "--corpus", "sample")
    commands = [["--help"], ["sql", "SELECT count(*) FROM mentions"], ["status"], ["extract", _SENTENCE]]
    rows = [_measure_median(directory, command) for command in commands]
    model, durations = ce_models.load(), []
    for _ in range(500):
        start_time = time.perf_counter()
        model.extract([_SENTENCE])
        durations.append(time.perf_counter() - start_time)
    print_table("Latency", [*rows, {"call": "model.extract", "median_ms": 1e3 * statistics.median(durations)}])


def measure_queries(dump_directory: Path, directory: Path) -> None:
    """Query two copies of the sample with nested mentions, which gives more than 20M mentions."""
    input_path = write_documents(directory / "documents.jsonl", 2 * load_articles(dump_directory, sys.maxsize))
    workspace = directory / "workspace"
    run_conceptmill(workspace, "annotate", input_path, "--corpus", "c", "--nested")
    print(warehouse.connect(workspace).sql("SELECT sum(mention_count) AS mentions, count(*) AS concepts FROM concepts"))
    commands = [["terms", "c", "--rank", ranking] for ranking in RANKINGS]
    for concept in ("time", "heat exchanger"):
        commands += [["context", concept], ["sql", f"SELECT DISTINCT doc_id FROM mentions WHERE concept = '{concept}'"]]
    print_table("Queries", [_measure_median(workspace, command) for command in commands])


def _measure_median(workspace: Path, command: list[str]) -> dict[str, object]:
    seconds = statistics.median(run_conceptmill(workspace, *command).seconds for _ in range(5))
    return {"call": " ".join(command), "median_ms": 1e3 * seconds}


def main() -> None:
    benchmarks = {
        "annotate": measure_annotate,
        "shapes": measure_shapes,
        "ingest": measure_ingest,
        "reannotate": measure_reannotate,
        "latency": measure_latency,
        "queries": measure_queries,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("benchmark", choices=benchmarks)
    parser.add_argument(
        "dumps", type=Path, help="the directory of Wikipedia dumps, or for annotate and shapes a JSON Lines file"
    )
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as directory:
        benchmarks[arguments.benchmark](arguments.dumps, Path(directory))


if __name__ == "__main__":
    main()
