"""Measure `annotate` when little has changed: 1% of a corpus's documents, or one document added to a large corpus."""

import argparse
import json
import tempfile
import uuid
from itertools import islice
from pathlib import Path

from benchmarks.commands import print_table, run_conceptmill
from benchmarks.cost import replicas
from benchmarks.cost.inputs import load_paragraphs, write_documents
from warehouse.catalog.concept_sql import select_concepts
from warehouse.catalog.connections import load_published_views, open_connection
from warehouse.storage.manifest import MANIFEST_FILE

_SENTENCE = "The heat exchanger of the steam turbine in Grundy County failed after a decade of service."


def measure_edit(arguments: argparse.Namespace, directory: Path) -> None:
    with arguments.corpus.open("rb") as file:
        texts = [json.loads(line)["text"] for line in file]
    # Each edit removes a document's second half, and adds a sentence.
    edited = [
        f"{text[: len(text) // 2]} {_SENTENCE}" if index % 100 == 50 else text for index, text in enumerate(texts)
    ]
    workspace, rows = arguments.workspace or directory / "workspace", []
    for run, documents in (("first run", texts), ("1% changed", edited)):
        input_path = write_documents(directory / "documents.jsonl", documents)
        rows.append({"run": run, **run_conceptmill(workspace, "annotate", input_path, "--corpus", "c")._asdict()})
    print_table(f"{len(texts):,} documents", [row | {"fraction": row["seconds"] / rows[0]["seconds"]} for row in rows])
    print(f"\nConcepts that differ from rebuilt ones: {count_differing_concepts(workspace, 'c'):,}")


def measure_addition(arguments: argparse.Namespace, directory: Path) -> None:
    workspace = (arguments.workspace or directory / "workspace").resolve()
    large_path = workspace.with_suffix(".jsonl")
    if not (workspace / MANIFEST_FILE).exists():
        replicas.build_replicated_corpus(workspace, large_path, arguments.corpus, arguments.pages)
    connection = open_connection(load_published_views(workspace))
    totals = "FROM (SELECT count(*) FROM documents), (SELECT sum(mention_count), count(*) FROM concepts)"
    document_count, mention_count, concept_count = connection.sql(totals).fetchall()[0]
    del connection
    # The pages are not in the sample, and differ between calls.
    paragraphs = load_paragraphs(arguments.corpus, 3_000_000)[::-1]
    pages = islice(replicas.iter_pages(paragraphs), max(document_count - arguments.pages, 0), None)
    rows = []
    for label, input_path in [("in a new file", None), ("appended to the large file", large_path)] * 2:
        doc_id = str(uuid.uuid4())
        input_path = input_path or directory / f"{doc_id}.jsonl"
        with input_path.open("a", encoding="utf-8") as file:
            print(json.dumps({"id": doc_id, "text": next(pages)}), file=file)
        result = run_conceptmill(workspace, "annotate", input_path, "--corpus", replicas.CORPUS)
        rows.append({"page": label, **result._asdict()})
    title = f"One page added to {document_count:,} with {mention_count:,} mentions of {concept_count:,} concepts"
    print_table(title, rows)


def count_differing_concepts(workspace: Path, corpus_name: str) -> int:
    views = load_published_views(workspace)
    corpus = views.manifest.get_corpus(corpus_name)
    stored = views.scan_concepts(corpus.current_annotation)
    rebuilt = select_concepts(views.scan_stored_mentions(corpus, corpus.current_annotation_key))
    rows = f"FROM {stored} UNION ALL BY NAME FROM ({rebuilt})"
    select = (
        f"SELECT count(DISTINCT key) FROM (SELECT *, count(*) AS copies FROM ({rows}) GROUP BY ALL) WHERE copies <> 2"
    )
    return open_connection(views, query="").sql(select).fetchall()[0][0]


def main() -> None:
    benchmarks = {"edit": measure_edit, "add": measure_addition}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("benchmark", choices=benchmarks)
    parser.add_argument("corpus", type=Path, help="JSON Lines with the field `text`. `add` replicates it")
    parser.add_argument("--workspace", type=Path, help="keep the workspace here. `add` reuses it, and WORKSPACE.jsonl")
    parser.add_argument("--pages", type=int, default=250_000, help="the size of the corpus of `add`")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as directory:
        benchmarks[arguments.benchmark](arguments, Path(directory))


if __name__ == "__main__":
    main()
