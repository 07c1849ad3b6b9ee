"""Input files and queries for the tests of corpus loading."""

import csv
import json
import random

_WORDS = [f"{first}{second}" for first in ("pump", "gear", "heat", "pipe", "seal", "fan") for second in "abcdefghijkl"]


def make_text(seed):
    """Return a sentence that has few words in common with those of other seeds."""
    return " ".join(random.Random(str(seed)).sample(_WORDS, 8)) + "."


def write_files(directory, contents):
    for name, content in contents.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_text(content, encoding="utf-8")
    return directory


def write_csv(path, rows, header=("id", "text")):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header, *(rows.items() if isinstance(rows, dict) else rows)])
    return path


def annotate_corpus(cli, *arguments):
    return cli("annotate", *arguments, "--corpus", "c")


def get_texts(cli):
    return dict(cli.sql("SELECT doc_id, text FROM documents"))


def list_texts(cli):
    return sorted(text for (text,) in cli.sql("SELECT text FROM documents"))


def get_last_result(cli):
    return json.loads((cli.workspace / "manifest.json").read_text())["runs"][-1]["result"]
