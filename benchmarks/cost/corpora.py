"""Compare the cost of each command on one corpus, alone and among many corpora."""

import argparse
import copy
import json
import shutil
import tempfile
from pathlib import Path

from benchmarks.commands import print_table, run_conceptmill
from warehouse.derive.concepts import compute_concepts_key
from warehouse.derive.repeats import _compute_state_key
from warehouse.storage.manifest import Manifest
from warehouse.storage.part_store import compute_part_key
from warehouse.storage.references import iter_references
from warehouse.transaction import begin_transaction

_NOTES = Path(__file__).parents[2] / "examples" / "notes.jsonl"


def clone_corpus(workspace: Path, name: str, clone_count: int) -> None:
    """Add `clone_count` copies of the corpus `name`, each with files of its own."""
    with begin_transaction(workspace, on_wait=print) as transaction:
        original, get_path = transaction.manifest.get_corpus(name), transaction.parts.get_path
        annotation_key = original.current_annotation_key
        for index in range(clone_count):
            clone = transaction.manifest.corpora[f"{name}{index}"] = copy.deepcopy(original)
            for reference in iter_references(clone):
                reference.update_keys(lambda keys, index=index: [compute_part_key(key, index) for key in keys])
            # The derived parts receive the keys that a run would give them, so that no run derives them again.
            annotation = clone.current_annotation
            annotation.concepts_part = compute_concepts_key(clone, annotation_key)
            annotation.repeats.state_key = _compute_state_key(annotation)
            for parts in zip(*(Manifest(corpora={name: item}).list_parts() for item in (original, clone)), strict=True):
                shutil.copy(*(get_path(*part) for part in parts))


def measure_commands(workspaces: list[Path], directory: Path, repeat_count: int) -> list[dict[str, object]]:
    """Alternate between `workspaces`, and keep the lowest of each figure."""
    added_path = directory / "added.jsonl"
    (directory / "report.html").touch()
    (directory / "export.jsonl").touch()
    commands = {
        "annotate, one new document": ["annotate", added_path, "--corpus", "c"],
        "annotate, unchanged": ["annotate", "--corpus", "c"],
        "sql": ["sql", "SELECT count(*) FROM mentions WHERE corpus = 'c'"],
        "terms": ["terms", "c"],
        "context": ["context", "heat exchanger", "--corpus", "c"],
        "keyphrases": ["keyphrases", "c"],
        "export": ["export", "c"],
        "export, over an existing file": ["export", "c", "-o", directory / "export.jsonl"],
        "report": ["report", "c", "-o", "-"],
        "report, over an existing file": ["report", "c", "-o", directory / "report.html"],
    }
    rows = []
    for label, command in commands.items():
        samples: dict[Path, list[tuple[float, float]]] = {workspace: [] for workspace in workspaces}
        for repeat_index in range(repeat_count):
            document = {"id": f"added-{repeat_index}", "text": f"The heat exchanger of unit {repeat_index} leaked."}
            added_path.write_text(json.dumps(document))
            for workspace in workspaces:
                result = run_conceptmill(workspace, *command)
                samples[workspace].append((result.seconds, result.cpu_seconds))
        (alone, alone_cpu), (among, among_cpu) = (map(min, zip(*pairs, strict=True)) for pairs in samples.values())
        row = {"command": label, "alone_seconds": alone, "among_seconds": among, "ratio": among / alone}
        rows.append(row | {"alone_cpu_seconds": alone_cpu, "cpu_ratio": among_cpu / alone_cpu})
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpora", type=int, default=1000)
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary_directory:
        directory = Path(temporary_directory).resolve()
        workspaces = [directory / "alone", directory / "among"]
        for workspace in workspaces:
            run_conceptmill(workspace, "annotate", _NOTES, "--corpus", "c")
        clone_corpus(workspaces[1], "c", arguments.corpora - 1)
        rows = measure_commands(workspaces, directory, arguments.repeats)
        print_table(f"One corpus, alone and among {arguments.corpora:,}", rows)


if __name__ == "__main__":
    main()
