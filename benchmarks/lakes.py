"""Time the table readers on a small and a large input, on disk and on a loopback S3 server.

python -m benchmarks.lakes DIRECTORY generates the inputs in DIRECTORY unless they exist. A measurement covers listing,
planning, reading and rendering, in one process that is separate from the server's.
"""

import argparse
import csv
import gzip
import multiprocessing
import random
import tarfile
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from itertools import batched
from pathlib import Path
from typing import Any, NamedTuple

import orjson
import pyarrow as pa
import pyarrow.parquet as pq

from beam_jobs.readers.inputs import find_inputs
from beam_jobs.readers.planning import plan_shards
from beam_jobs.readers.records import Record
from beam_jobs.readers.tabular.columns import Columns
from benchmarks.commands import print_table

ROW_COUNTS = {"small": 500, "large": 50_000}
"""A row has about 1 kB of text."""
_ROWS_PER_PARTITION = 500
_ROWS_PER_ARTICLE = 10
_ROWS_PER_TEXT_FILE = 100


class Case(NamedTuple):
    title: str
    name: str
    columns: Columns = Columns()
    is_remote: bool = False


CASES = (
    Case("JSON Lines", "rows.jsonl"),
    Case("JSON Lines, gzip", "rows.jsonl.gz"),
    Case("JSON Lines, two text columns, one nested", "nested.jsonl", Columns(("title", "fields.body"))),
    Case("JSON Lines, timestamp as version column", "rows.jsonl", Columns(version="updated")),
    Case("CSV", "rows.csv"),
    Case("Parquet", "rows.parquet"),
    Case("Parquet in Hive partitions", "hive"),
    Case("Delta table", "delta"),
    Case("Wikimedia Enterprise snapshot", "enwiki_namespace_0.tar.gz"),
    Case("S3: JSON Lines", "rows.jsonl", is_remote=True),
    Case("S3: CSV", "rows.csv", is_remote=True),
    Case("S3: Parquet", "rows.parquet", is_remote=True),
    Case("S3: Delta table", "delta", is_remote=True),
    Case("S3: text files of 100 kB", "texts", is_remote=True),
)


def generate_rows(row_count: int) -> list[dict[str, Any]]:
    generator = random.Random(0)
    words = ["".join(generator.choices("etaoinshrdlu", k=generator.randint(2, 10))) for _ in range(5000)]
    return [
        {
            "id": index,
            "title": " ".join(generator.choices(words, k=4)),
            "text": " ".join(generator.choices(words, k=140)) + ".",
            "updated": f"2024-01-{1 + index % 28:02}T10:{index % 60:02}:00Z",
            "day": index // _ROWS_PER_PARTITION,
        }
        for index in range(row_count)
    ]


def write_inputs(directory: Path, rows: list[dict[str, Any]]) -> None:
    from deltalake import write_deltalake

    (directory / "texts").mkdir(parents=True)
    (directory / "rows.jsonl").write_bytes(lines := format_lines(rows))
    (directory / "rows.jsonl.gz").write_bytes(gzip.compress(lines, 1))
    nested_rows = [{"id": row["id"], "title": row["title"], "fields": {"body": row["text"]}} for row in rows]
    (directory / "nested.jsonl").write_bytes(format_lines(nested_rows))
    with (directory / "rows.csv").open("w", newline="") as file:
        csv.writer(file).writerows([rows[0].keys(), *(row.values() for row in rows)])
    pq.write_table(table := pa.Table.from_pylist(rows), directory / "rows.parquet", row_group_size=5000)
    pq.write_to_dataset(table, directory / "hive", partition_cols=["day"])
    write_deltalake(directory / "delta", table, partition_by=["day"])
    for index, batch in enumerate(batched(rows, _ROWS_PER_TEXT_FILE, strict=False)):
        (directory / "texts" / f"{index}.txt").write_text("\n\n".join(row["text"] for row in batch))
    (articles_path := directory / "articles.ndjson").write_bytes(format_lines(list(iter_articles(rows))))
    with tarfile.open(directory / "enwiki_namespace_0.tar.gz", "w:gz", compresslevel=1) as archive:
        archive.add(articles_path, articles_path.name)
    articles_path.unlink()


def iter_articles(rows: list[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    for index, batch in enumerate(batched(rows, _ROWS_PER_ARTICLE, strict=False)):
        wikitext = "\n\n".join(f"[[{row['title']}]] {row['text']}<ref>A book</ref>" for row in batch)
        yield {"name": batch[0]["title"], "identifier": index, "article_body": {"wikitext": wikitext}}


def format_lines(rows: list[dict[str, Any]]) -> bytes:
    return b"".join(orjson.dumps(row) + b"\n" for row in rows)


def measure_reader(path: str, columns: Columns) -> tuple[float, float]:
    """Return the wall-clock and CPU seconds for reading `path`."""
    start_time, start_cpu_time = time.perf_counter(), time.process_time()
    with tempfile.TemporaryDirectory() as scratch_directory:
        for shard in plan_shards(find_inputs([path]).entries, columns, Path(scratch_directory)):
            for record in shard.read_records():
                if not isinstance(record, Record):
                    raise ValueError(f"{path} has an invalid row: {record}")
                shard.render_text(record)
    return time.perf_counter() - start_time, time.process_time() - start_cpu_time


def main() -> None:
    from tests import s3_server

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path)
    directory = parser.parse_args().directory.resolve()
    for size, row_count in ROW_COUNTS.items():
        if not (directory / size).exists():
            write_inputs(directory / size, generate_rows(row_count))

    rows = []
    context = multiprocessing.get_context("spawn")
    with s3_server.serve_s3(page_size=1000) as server, ProcessPoolExecutor(1, context) as executor:
        for case in CASES:
            row: dict[str, object] = {"input": case.title}
            # The first pass imports the reader's libraries.
            for size in ("small", *ROW_COUNTS):
                path = directory / size / case.name
                files = {
                    str(file.relative_to(path.parent)): file for file in [path, *path.rglob("*")] if file.is_file()
                }
                argument = str(path)
                if case.is_remote:
                    bucket = server.create_bucket({key: file.read_bytes() for key, file in files.items()})
                    argument = f"{bucket}/{case.name}"
                seconds, cpu_seconds = executor.submit(measure_reader, argument, case.columns).result()
                row |= {f"{size} s": seconds, f"{size} CPU s": cpu_seconds}
                downloaded_bytes = sum(request.response_bytes for request in server.pop_downloads())
            stored_bytes = sum(file.stat().st_size for file in files.values())
            rows.append(row | {"downloaded / stored": downloaded_bytes / stored_bytes if case.is_remote else None})
    print_table("Readers of tables and objects", rows)


if __name__ == "__main__":
    main()
