"""The CPU time of everything between span extraction and the concepts table, and the corpus's top concepts.

Usage: python -m benchmarks.concepts CORPUS.jsonl[.gz] [--model MODEL] [--top N]
"""

import argparse
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb
import pyarrow as pa

import ce_models
from ce_models.batching import batch_by_size
from ce_models.components import COMPONENTS, Batch
from ce_models.documents import Document, Spans
from warehouse import schemas
from warehouse.catalog.concept_sql import select_concepts

_BATCH_CHARACTERS = 2_000_000
_cpu_seconds: defaultdict[str, float] = defaultdict(float)


@contextmanager
def measure_cpu_time(stage: str) -> Iterator[None]:
    start = time.process_time()
    yield
    _cpu_seconds[stage] += time.process_time() - start


def build_mentions(model: ce_models.Model, texts: list[str]) -> Iterator[pa.Table]:
    document_count = 0
    for batch_texts in batch_by_size(texts, len, _BATCH_CHARACTERS):
        documents = list(map(Document, batch_texts))
        batch = Batch(
            documents=documents, extractor=model.extractor, nested=False, vocabulary=None, linker=model.linker
        )
        spans = Spans.from_rows([])
        for component in COMPONENTS:
            with measure_cpu_time(component.function.__name__):
                spans = component.function(batch, spans)
        positions = {"version": spans.document + document_count, "start_char": spans.start, "end_char": spans.end}
        columns = {name: spans.get_column(name) for name in schemas.MENTIONS.names} | positions
        with measure_cpu_time("Arrow table"):
            table = pa.table(columns | {"score": spans.score}, schemas.MENTIONS)
        yield table
        document_count += len(documents)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help='JSON Lines with a "text" field')
    parser.add_argument("--model", default="default")
    parser.add_argument("--top", type=int, default=0, help="the number of concepts to print, with their variants")
    arguments = parser.parse_args()
    connection = duckdb.connect(config={"threads": 1})
    texts = [text for (text,) in connection.read_json(str(arguments.corpus)).select("text").fetchall() if text]
    connection.register("mentions", pa.concat_tables(build_mentions(ce_models.load(arguments.model), texts)))
    with measure_cpu_time("concepts SQL"):
        connection.execute(f"CREATE TABLE concepts AS {select_concepts('mentions')}")

    top = "SELECT concept, key, mention_count, variants[2:] FROM concepts ORDER BY mention_count DESC, key LIMIT ?"
    for rank, (concept, key, count, variants) in enumerate(connection.execute(top, [arguments.top]).fetchall(), 1):
        print(rank, concept, f"[{key}]", count, " | ".join(variants), sep="\t")
    millions = sum(len(text.split()) for text in texts) / 1e6
    for stage, seconds in _cpu_seconds.items():
        print(f"{stage:20}{seconds / millions:6.2f} CPU seconds per million words")


if __name__ == "__main__":
    main()
