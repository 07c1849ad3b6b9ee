"""Measure the readers and language identification: python -m benchmarks.documents --help"""

import csv
import gzip
import io
import json
import os
import re
import tempfile
import textwrap
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from html import escape
from itertools import batched, cycle, islice, pairwise
from pathlib import Path
from statistics import mean

import click
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from beam_jobs.jobs.ingest import IngestShard
from beam_jobs.readers.documents.markup import extract_html_title, render_html
from beam_jobs.readers.inputs import find_inputs
from beam_jobs.readers.planning import plan_shards
from beam_jobs.readers.tabular.columns import Columns
from benchmarks.commands import print_table, run_conceptmill
from ce_models.languages.identification import identify_languages
from tests.document_files import build_docx, build_pdf, draw_lines, draw_text, format_paragraph, format_run
from warehouse import schemas

SMALL_WORDS, LARGE_WORDS = 1000, 500_000
_path_type = click.Path(exists=True, path_type=Path)


def read_rows(path: Path) -> list[dict[str, str]]:
    with gzip.open(path) as file:
        return list(map(json.loads, file))


def format_pdf(paragraphs: Sequence[str]) -> bytes:
    lines = [line for paragraph in paragraphs for line in (*textwrap.wrap(paragraph, 46), "")]
    return build_pdf(
        [
            [draw_text(f"Proceedings, page {number}", 72, 40), *draw_lines(page[:50], 50), *draw_lines(page[50:], 320)]
            for number, page in enumerate(batched(lines, 100, strict=False), 1)
        ]
    )


def format_docx(paragraphs: Sequence[str]) -> bytes:
    """Word starts a new run every few words."""
    runs = (
        [format_run(run, "<w:b/>") for run in textwrap.wrap(text, 60, drop_whitespace=False)] for text in paragraphs
    )
    return build_docx("".join(format_paragraph("".join(paragraph_runs)) for paragraph_runs in runs))


def format_csv(paragraphs: Sequence[str]) -> bytes:
    csv.writer(file := io.StringIO()).writerows([("id", "text"), *enumerate(paragraphs)])
    return file.getvalue().encode()


def format_parquet(paragraphs: Sequence[str]) -> bytes:
    pq.write_table(pa.table({"id": range(len(paragraphs)), "text": paragraphs}), file := io.BytesIO())
    return file.getvalue()


def format_dump(paragraphs: Sequence[str]) -> bytes:
    pages = (
        f"<page><title>P{number}</title><ns>0</ns><id>{number}</id><revision><text>"
        + "\n\n".join(f"[[Link]] and {{{{name|words}}}} {escape(text)}" for text in page)
        + "</text></revision></page>"
        for number, page in enumerate(batched(paragraphs, 50, strict=False))
    )
    return f"<mediawiki>{''.join(pages)}</mediawiki>".encode()


FORMATTERS: dict[str, Callable[[Sequence[str]], bytes]] = {
    "txt": lambda texts: "\n\n".join(texts).encode(),
    "md": lambda texts: "".join(f'!!! note\n\n    A {{{{< term text="b" >}}}} {text}\n\n' for text in texts).encode(),
    "html": lambda texts: "".join(f'<p class="a"><a href="b">Link</a> {escape(text)}</p>' for text in texts).encode(),
    "pdf": format_pdf,
    "docx": format_docx,
    "xml": format_dump,
    "jsonl": lambda texts: "".join(json.dumps({"id": i, "text": text}) + "\n" for i, text in enumerate(texts)).encode(),
    "csv": format_csv,
    "parquet": format_parquet,
}


def take_paragraphs(rows: Sequence[dict[str, str]], word_count: int) -> Iterator[str]:
    for paragraph in cycle(line for row in rows for line in row["text"].split("\n") if line.strip()):
        yield paragraph
        if (word_count := word_count - len(paragraph.split())) <= 0:
            return


def measure_reading(path: Path, directory: Path) -> tuple[float, int]:
    """Return the CPU seconds that it takes to read, render and store `path`, and the number of stored words."""
    np.save(versions_path := directory / "versions.npy", np.zeros(0, np.int64))
    start_time, texts = time.process_time(), []
    for shard in plan_shards(find_inputs([str(path)]).entries, Columns(), directory):
        IngestShard(shard, 0, versions_path, directory / "documents")(directory / "listing")
        texts.append(schemas.read_table(directory / "documents", ["text"])["text"])
    seconds = time.process_time() - start_time
    return seconds, sum(len(text.split()) for column in texts for text in column.to_pylist())


def compute_word_pair_f1(text: str, expected: str) -> float:
    pairs, expected_pairs = (Counter(pairwise(re.findall(r"\w+", value.lower()))) for value in (text, expected))
    return 2 * (pairs & expected_pairs).total() / (pairs.total() + expected_pairs.total())


@click.group()
def main() -> None:
    """Each argument that holds texts is a .jsonl.gz file."""


@main.command("readers")
@click.argument("corpus", type=_path_type)
@click.argument("real_inputs", nargs=-1, type=_path_type)
def time_readers(corpus: Path, real_inputs: Sequence[Path]) -> None:
    """Time each reader on a small and a large file with the text of CORPUS, and on REAL_INPUTS."""
    rows, results = read_rows(corpus), []
    with tempfile.TemporaryDirectory() as directory_name:
        directory = Path(directory_name)
        for extension, format_file in FORMATTERS.items():
            small_path, large_path = (directory / f"{name}.{extension}" for name in ("small", "large"))
            small_path.write_bytes(format_file(list(take_paragraphs(rows, SMALL_WORDS))))
            large_path.write_bytes(format_file(list(take_paragraphs(rows, LARGE_WORDS))))
            # The first run imports the reader.
            small_seconds = min(measure_reading(small_path, directory)[0] for _ in range(5))
            large_seconds, word_count = measure_reading(large_path, directory)
            results.append(
                {
                    "format": extension,
                    "small_ms": round(1000 * small_seconds, 1),
                    "large_seconds": large_seconds,
                    "words_per_second": round(word_count / large_seconds),
                }
            )
        print_table(f"CPU time for one file of {SMALL_WORDS:,} words, and one of {LARGE_WORDS:,}", results)
        for path in real_inputs:
            seconds, word_count = measure_reading(path, directory)
            print(f"{path.name}: {seconds:.2f} CPU seconds, {word_count:,} words")


@main.command("main-content")
@click.argument("pages", type=_path_type)
def score_main_content(pages: Path) -> None:
    """Score the text of the field `html` of PAGES against `main_text`, beside trafilatura's own text."""
    import trafilatura

    extractors = {
        "conceptmill": lambda html: render_html(html, extract_html_title(html)),
        "trafilatura": lambda html: trafilatura.extract(html, include_comments=False) or "",
    }
    rows, results = read_rows(pages), []
    for name, extract_text in extractors.items():
        start_time = time.process_time()
        texts = [extract_text(row["html"]) for row in rows]
        milliseconds = round(1000 * (time.process_time() - start_time) / len(rows))
        scores = [compute_word_pair_f1(text, row["main_text"]) for text, row in zip(texts, rows, strict=True)]
        results.append({"extractor": name, "mean_f1": mean(scores), "min_f1": min(scores), "ms_per_page": milliseconds})
    print_table(f"word-pair F1 on {len(rows)} pages", results)


@main.command("languages")
@click.argument("arguments", metavar="FILE[:FIELD]...", nargs=-1)
@click.option(
    "--annotate", is_flag=True, help="Also compare the CPU time with that of `annotate`, without its start-up."
)
def count_languages(arguments: Sequence[str], annotate: bool) -> None:
    """Count the languages of the texts in each FILE. FIELD defaults to `text`."""
    identify_languages(["Cette phrase charge le modèle avant la mesure."])
    results = []
    for argument in arguments:
        path, _, field = argument.partition(":")
        texts = [text for row in read_rows(Path(path)) if (text := row[field or "text"])]
        start_time = time.process_time()
        counts = Counter(identify_languages(texts))
        microseconds = 1e6 * (time.process_time() - start_time) / len(texts)
        result = {
            "input": Path(argument).name,
            "texts": len(texts),
            "annotated": (counts["en"] + counts[None]) / len(texts),
            "most_frequent": ", ".join(f"{language} {count}" for language, count in counts.most_common(3)),
            "us_per_text": round(microseconds, 1),
        }
        results.append(
            result | ({"fraction_of_annotate": microseconds / measure_annotation(texts)} if annotate else {})
        )
    print_table("languages", results)


def measure_annotation(texts: Sequence[str]) -> float:
    """Return the CPU microseconds that each further one of `texts` adds to `annotate`."""
    row_counts = (1, round(1.5e6 / mean(len(text.split()) for text in texts)))
    seconds = []
    for row_count in row_counts:
        with tempfile.TemporaryDirectory() as directory:
            (path := Path(directory, "a.jsonl")).write_bytes(FORMATTERS["jsonl"](list(islice(cycle(texts), row_count))))
            start_time = sum(os.times()[2:4])
            run_conceptmill(Path(directory, "workspace"), "annotate", path, "--corpus", "c", "--workers", 1)
            seconds.append(sum(os.times()[2:4]) - start_time)
    return 1e6 * (seconds[1] - seconds[0]) / (row_counts[1] - 1)


if __name__ == "__main__":
    main()
