"""Time every command and interface on copies of workspaces with an annotated corpus `wikipedia`.

`benchmarks.scale --keep` leaves such workspaces, and measures the training steps. A workspace's dump is
WORKSPACE.xml.bz2. Commands that need the dump or weak labels are skipped where those are missing.
"""

import argparse
import json
import shutil
import sys
import tempfile
from collections.abc import Iterator
from itertools import batched
from pathlib import Path

import warehouse
from benchmarks.commands import CONCEPTMILL, measure_command, print_table, run_conceptmill
from benchmarks.interfaces import INTERFACES

type NamedCommand = tuple[str, list[object]]

_WIKI = "wikipedia"
_SHORT_ROW_WORDS = 6
_SMALL_FILE_WORDS = 60


def iter_wiki_commands(workspace: Path, dump: Path, directory: Path, *, include_slow: bool) -> Iterator[NamedCommand]:
    """Yield the commands on the whole wiki, without the program name. They write their output to `directory`."""
    with warehouse.connect(workspace) as connection:
        [(doc_id, concept, has_weak_labels)] = connection.execute(
            """SELECT (SELECT min(doc_id) FROM documents WHERE corpus = $1),
                      (SELECT arg_max(concept, mention_count) FROM concepts WHERE corpus = $1 AND type = 'term'),
                      EXISTS (FROM weak_labels)""",
            [_WIKI],
        ).fetchall()
    term = "'{}'".format(concept.replace("'", "''"))
    export = ["export", _WIKI, "-o", directory / "exported"]
    (decisions_path := directory / "decisions.csv").write_text(f"concept,status\n{concept},rejected\nriver,accepted\n")

    yield "status", ["status"]
    yield "sql, the top concepts", ["sql", "FROM concepts ORDER BY mention_count DESC LIMIT 20"]
    yield "sql, a concept's documents", ["sql", f"SELECT count(DISTINCT doc_id) FROM mentions WHERE concept = {term}"]
    for macro in ("cooccurring", "nearby"):
        yield f"sql, {macro}", ["sql", f"FROM {macro}({term}) ORDER BY dice DESC LIMIT 20"]
    yield "context", ["context", concept]
    yield "terms", ["terms", _WIKI]
    yield "keyphrases of one page", ["keyphrases", _WIKI, doc_id]
    yield "keyphrases of every page", ["keyphrases", _WIKI, "--format", "csv"]
    yield "similar", ["similar", _WIKI, doc_id]
    yield "graph", ["graph", _WIKI, "-o", directory / "graph.graphml"]
    yield "report", ["report", _WIKI, "-o", directory / "report.html"]
    yield "export", export
    for export_format in ("conll", "source-target"):
        yield f"export {export_format}, test pages", [*export, "--format", export_format, "--split", "test"]
    yield "evaluate", ["evaluate", "default"]
    yield "review", ["review", _WIKI, decisions_path]
    if dump.exists():
        yield "ingest, unchanged", ["ingest", dump]
    if has_weak_labels:
        yield "label, unchanged", ["label"]
    yield "annotate, unchanged", ["annotate", "--corpus", _WIKI]
    if include_slow:
        yield "link", ["link", "--name", "linked"]
        yield "label by dictionary", ["label", "--labeller", "dictionary"]
    yield "rename", ["rename", _WIKI, "renamed"]
    yield "repair", ["repair"]
    yield "drop", ["drop", "renamed"]
    yield "gc", ["gc"]


def write_samples(workspace: Path, directory: Path, page_count: int) -> dict[str, Path]:
    """Write the text of `page_count` pages as four kinds of input, and return their paths by name."""
    with warehouse.connect(workspace) as connection:
        query = "SELECT text FROM documents WHERE corpus = ? ORDER BY hash(doc_id) LIMIT ?"
        texts = [text for (text,) in connection.execute(query, [_WIKI, page_count]).fetchall()]
    words = " ".join(texts).split()
    print(f"The sample of {workspace} has {len(texts):,} pages and {len(words):,} words.")
    paths = {"pages": "pages.jsonl", "short rows": "rows.jsonl", "one document": "book.txt", "small files": "files"}
    samples = {name: directory / path for name, path in paths.items()}
    short_texts = map(" ".join, batched(words, _SHORT_ROW_WORDS, strict=False))
    for name, row_texts in (("pages", texts), ("short rows", short_texts)):
        rows = (
            {"id": index, "date": f"2024-{index % 12 + 1:02}", "text": text} for index, text in enumerate(row_texts)
        )
        samples[name].write_text("".join(json.dumps(row) + "\n" for row in rows))
    samples["one document"].write_text("\n\n".join(texts), encoding="utf-8")
    samples["small files"].mkdir()
    for index, file_words in enumerate(batched(words, _SMALL_FILE_WORDS, strict=False)):
        (samples["small files"] / f"{index}.txt").write_text(" ".join(file_words), encoding="utf-8")
    return samples


def iter_sample_commands(samples: dict[str, Path], directory: Path) -> Iterator[NamedCommand]:
    """Yield complete command lines for `samples`. Their workspaces are created in `directory`."""
    programs = {name: [CONCEPTMILL, "-w", directory / f"workspace of {name}"] for name in samples}
    for name, path in samples.items():
        yield f"annotate, sample as {name}", [*programs[name], "annotate", path, "--corpus", "c"]
    yield "trends, sample", [*programs["pages"], "trends", "c"]
    for name in ("diff, sample, annotating first", "diff, sample"):
        yield name, [*programs["pages"], "diff", "c", "default:flat", "default:nested"]
    yield (
        "extract, sample",
        ["sh", "-c", 'exec "$0" extract --format jsonl <"$1"', CONCEPTMILL, samples["one document"]],
    )
    for name in INTERFACES:
        yield f"{name}, sample", [sys.executable, "-m", "benchmarks.interfaces", name, samples["pages"]]
    (config_path := directory / "conceptmill.toml").write_text('[corpora.c]\npaths = "files"\ninterval = "1h"\n')
    yield "serve --check", [CONCEPTMILL, "serve", config_path, "--check"]


def measure_workspace(workspace: Path, arguments: argparse.Namespace) -> Iterator[tuple[str, dict[str, object]]]:
    """Yield the name and the measurements of each selected command, run on a copy of `workspace`."""
    with tempfile.TemporaryDirectory(dir=workspace.parent) as temporary_directory:
        directory, dump = Path(temporary_directory), workspace.with_suffix(".xml.bz2")
        shutil.copytree(workspace, copy := directory / "workspace", symlinks=True)
        run_conceptmill(copy, "status")  # Republishes the catalog for the new path.
        wiki_commands = iter_wiki_commands(copy, dump, directory, include_slow=arguments.slow)
        commands = [(name, [CONCEPTMILL, "-w", copy, *command]) for name, command in wiki_commands]
        commands += iter_sample_commands(write_samples(copy, directory, arguments.sample_pages), directory)
        for name, command in commands:
            if not arguments.only or any(text in name for text in arguments.only):
                result = measure_command(*command)
                seconds, cpu_seconds = round(result.seconds, 1), round(result.cpu_seconds, 1)
                yield name, {"seconds": seconds, "CPU": cpu_seconds, "MB": result.total_mb}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workspaces", type=Path, nargs="+")
    parser.add_argument(
        "--only",
        nargs="+",
        metavar="TEXT",
        help="run only commands whose name contains a TEXT, and not those that they depend on",
    )
    parser.add_argument("--slow", action="store_true", help="also run `link` and `label --labeller dictionary`")
    parser.add_argument("--sample-pages", type=int, default=1_000, help="the maximum number of pages in the sample")
    arguments = parser.parse_args()
    rows: dict[str, dict[str, object]] = {}
    for workspace in arguments.workspaces:
        for name, metrics in measure_workspace(workspace.resolve(), arguments):
            print(workspace.name, name, metrics, file=sys.stderr)
            rows.setdefault(name, {}).update({f"{workspace.name}: {key}": value for key, value in metrics.items()})
    columns = dict.fromkeys(column for row in rows.values() for column in row)
    print_table("Every command", [{"call": name} | columns | row for name, row in rows.items()])


if __name__ == "__main__":
    main()
