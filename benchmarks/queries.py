"""Measure the time and memory of the commands that query a corpus of 20 million mentions.

The workspace is built on first use, by annotating a sample once and replicating its parts in SQL.
"""

import argparse
import tempfile
from functools import partial
from pathlib import Path

import warehouse
from beam_jobs.jobs.search_columns import add_search_columns, get_input_schema
from benchmarks.commands import print_table, run_conceptmill
from flows.context import open_step_context
from warehouse import schemas
from warehouse.storage.corpus import get_mention_part_key
from warehouse.storage.files import write_if_missing
from warehouse.storage.manifest import MANIFEST_FILE
from warehouse.storage.part_store import compute_part_key
from warehouse.storage.part_types import PartType

CORPUS = "large"
COMMANDS = {
    "keyphrases of one document": ("keyphrases", CORPUS, "{doc_id}"),
    "keyphrases": ("keyphrases", CORPUS),
    "keyphrases as CSV": ("keyphrases", CORPUS, "-o", "{output}.csv"),
    "keyphrases, top 3 as JSON Lines": ("keyphrases", CORPUS, "--top", "3", "--format", "jsonl"),
    "keyphrases view of one document": ("sql", "FROM keyphrases WHERE doc_id = '{doc_id}'"),
    "similar": ("similar", CORPUS, "{doc_id}"),
    "trends": ("trends", CORPUS),
    "trends of people": ("trends", CORPUS, "--type", "person"),
    "trends by week": ("trends", CORPUS, "--period", "week"),
    "trends by day": ("trends", CORPUS, "--period", "day"),
    "graph": ("graph", CORPUS, "-o", "{output}.graphml"),
    "terms": ("terms", CORPUS),
    "report": ("report", CORPUS, "-o", "{output}.html"),
}

# Each replica has its own ids, dates and passages. One passage in 20 is the same in all, and so is boilerplate.
# The replicas of every fourth document lie within 30 days, and so form a trend.
_DOCUMENT_REPLICA = """
    SELECT * REPLACE (
        xor(version, {salt}) AS version, doc_id || '-{index}' AS doc_id,
        json_object('date', DATE '2020-01-01' + if(
            version % 4 = 0, hash(version) % 1066 + hash(version, {index}) % 30, hash(version, {index}) % 1096
        )::INTEGER)::VARCHAR AS metadata
    ) FROM {documents}"""
# Half of the concepts of a single document are renamed, so that the number of concepts grows as in a real corpus.
_MENTION_REPLICA = """
    WITH rare AS (SELECT key FROM {mentions} GROUP BY key HAVING min(version) = max(version) AND hash(key) % 2 = 0)
    SELECT * REPLACE (
        xor(version, {salt}) AS version, doc_id || '-{index}' AS doc_id,
        if(passage % 20 = 0, passage, xor(passage, {salt})) AS passage,
        if(key IN (FROM rare), key || ' {index}', key) AS key,
        if(key IN (FROM rare), surface_key || ' {index}', surface_key) AS surface_key,
        if(key IN (FROM rare), surface || ' {index}', surface) AS surface
    ), if(key IN (FROM rare), surface || ' {index}', surface) AS repaired_surface
    FROM {mentions} ORDER BY version, start_char"""


def build_workspace(workspace: Path, sample: Path, min_mentions: int) -> None:
    run_conceptmill(workspace, "annotate", sample, "--corpus", CORPUS)
    with open_step_context(workspace, "replicate", {}) as context:
        transaction = context.transaction
        corpus = transaction.manifest.get_corpus(CORPUS)
        key, annotation = corpus.current_annotation_key, corpus.current_annotation
        relations = {
            "documents": transaction.views.scan_parts(PartType.DOCUMENTS, corpus.document_parts),
            "mentions": transaction.views.scan_parts(PartType.MENTIONS, corpus.list_mention_parts(key)),
        }
        corpus.document_parts, input_schema = [], get_input_schema()
        for index in range(-(-min_mentions // transaction.count_rows(relations["mentions"]))):
            part = compute_part_key("replica", index)
            values = relations | {"index": index, "salt": int(part[:15], 16)}
            transaction.write_query(PartType.DOCUMENTS, part, _DOCUMENT_REPLICA.format(**values))
            mentions = transaction.database.sql(_MENTION_REPLICA.format(**values)).to_arrow_table()
            mentions = add_search_columns(mentions.select(input_schema.names).cast(input_schema))
            path = transaction.parts.get_path(PartType.MENTIONS, get_mention_part_key(part, key))
            write_if_missing(path, partial(schemas.write_table, mentions))
            corpus.document_parts.append(part)
        corpus.set_current_annotation(key, annotation)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sample", type=Path, help="a corpus of about a million words")
    parser.add_argument("workspace", type=Path, help="the workspace, which is built if it does not exist")
    parser.add_argument("--mentions", type=int, default=20_000_000)
    parser.add_argument("--commands", nargs="+", choices=COMMANDS, default=list(COMMANDS))
    arguments = parser.parse_args()
    workspace = arguments.workspace.resolve()
    if not (workspace / MANIFEST_FILE).exists():
        build_workspace(workspace, arguments.sample, arguments.mentions)
    [(doc_id, document_count, mention_count, concept_count)] = (
        warehouse.connect(workspace)
        .sql("""
            FROM (SELECT min(doc_id), count(*) FROM documents), (SELECT sum(mention_count), count(*) FROM concepts)""")
        .fetchall()
    )
    rows = []
    with tempfile.TemporaryDirectory() as directory:
        for name in arguments.commands:
            command = [part.format(doc_id=doc_id, output=Path(directory) / "output") for part in COMMANDS[name]]
            result = run_conceptmill(workspace, *command)
            rows.append({"command": name, "seconds": round(result.seconds, 1), "peak_mb": result.peak_mb})
    title = f"{mention_count:,} mentions of {concept_count:,} concepts in {document_count:,} documents"
    print_table(title, rows)


if __name__ == "__main__":
    main()
