"""Score keyphrases against YAKE, and similar documents against word TF-IDF."""

import argparse
import re
import tarfile
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import yake

import ce_models
import warehouse
from beam_jobs.readers.labelled.keyphrases import read_keyphrase_documents
from benchmarks.commands import print_table, run_conceptmill
from benchmarks.gold import get_scores
from ce_models.evaluation.keyphrases import CUTOFF, KeyphraseDocument, score_keyphrases

_NEIGHBOUR_COUNT = 5


def score_extractor(
    name: str, extract: Callable[[list[str]], Sequence[Sequence[str]]], documents: Sequence[KeyphraseDocument]
) -> dict[str, object]:
    texts = [document.text for document in documents]
    start_time = time.process_time()
    predictions = extract(texts)
    seconds = time.process_time() - start_time
    counts = score_keyphrases(documents, predictions).counts
    return {"method": name, **get_scores(counts), "words_per_cpu_second": round(counts.word_count / seconds)}


def benchmark_keyphrases(path: Path, model_name: str, workspace: Path) -> list[dict[str, object]]:
    documents, model = list(read_keyphrase_documents(path)), ce_models.load(model_name)
    peer = yake.KeywordExtractor(lan="en", n=3, top=2 * CUTOFF)
    model.extract_keyphrases(["Load the lookup tables."])
    extractors = {
        "YAKE": lambda texts: [[phrase for phrase, _ in peer.extract_keywords(text)] for text in texts],
        "extract_keyphrases": lambda texts: [
            [phrase.keyphrase for phrase in phrases] for phrases in model.extract_keyphrases(texts)
        ],
    }
    rows = [score_extractor(name, extract, documents) for name, extract in extractors.items()]
    run_conceptmill(workspace, "annotate", path, "--corpus", "texts", "--model", model_name)
    query = "SELECT doc_id, list(keyphrase ORDER BY rank) FROM keyphrases GROUP BY doc_id"
    rankings = dict(warehouse.connect(workspace).sql(query).fetchall())
    counts = score_keyphrases(documents, [rankings.get(document.doc_id, []) for document in documents]).counts
    return [*rows, {"method": "keyphrases view", **get_scores(counts), "words_per_cpu_second": None}]


def find_tf_idf_neighbours(texts: Sequence[str], *, is_sublinear: bool) -> np.ndarray:
    """Return the indices of each text's neighbours, with the tokens and the smoothed IDF of scikit-learn."""
    counters = [Counter(re.findall(r"\w\w+", text.lower())) for text in texts]
    columns = {word: column for column, word in enumerate(set().union(*counters))}
    vectors = np.zeros((len(texts), len(columns)))
    for vector, counter in zip(vectors, counters, strict=True):
        counts = np.array(list(counter.values()))
        vector[[columns[word] for word in counter]] = 1 + np.log(counts) if is_sublinear else counts
    vectors *= 1 + np.log((1 + len(texts)) / (1 + (vectors > 0).sum(axis=0)))
    vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
    return np.argsort(2 * np.eye(len(texts)) - vectors @ vectors.T, axis=1)[:, :_NEIGHBOUR_COUNT]


def benchmark_similar(archive_path: Path, model_name: str, directory: Path) -> list[dict[str, object]]:
    with tarfile.open(archive_path) as archive:
        archive.extractall(directory / "pages", filter="data")
    workspace = directory / "workspace"
    run_conceptmill(workspace, "annotate", directory / "pages", "--corpus", "pages", "--model", model_name)
    connection = warehouse.connect(workspace)
    doc_ids, sources, texts = zip(*connection.sql("SELECT doc_id, source, text FROM documents").fetchall(), strict=True)
    query = f"SELECT doc_id FROM similar_documents('pages', $1) WHERE rank <= {_NEIGHBOUR_COUNT}"
    neighbours = {
        "word TF-IDF": find_tf_idf_neighbours(texts, is_sublinear=False),
        "word TF-IDF, logarithmic counts": find_tf_idf_neighbours(texts, is_sublinear=True),
        "similar": [
            [doc_ids.index(row[0]) for row in connection.execute(query, [doc_id]).fetchall()] for doc_id in doc_ids
        ],
    }
    parents = [Path(source).parent for source in sources]
    return [
        {
            "method": name,
            "same_directory": sum(
                parents[index] == parent for parent, row in zip(parents, rows, strict=True) for index in row
            )
            / (_NEIGHBOUR_COUNT * len(parents)),
        }
        for name, rows in neighbours.items()
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keyphrases", type=Path, nargs="*", default=[], help="JSON Lines with id, text, keyphrases")
    parser.add_argument("--pages", type=Path, help="a tar archive of documents in directories")
    parser.add_argument("--model", default="default")
    arguments = parser.parse_args()
    for path in arguments.keyphrases:
        with tempfile.TemporaryDirectory() as directory:
            print_table(f"{path.name}: top {CUTOFF}", benchmark_keyphrases(path, arguments.model, Path(directory)))
    if arguments.pages:
        with tempfile.TemporaryDirectory() as directory:
            rows = benchmark_similar(arguments.pages, arguments.model, Path(directory))
            print_table(f"{arguments.pages.name}: top {_NEIGHBOUR_COUNT}", rows)


if __name__ == "__main__":
    main()
