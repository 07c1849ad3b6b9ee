"""Load labelled data sets, and score predictions against them."""

import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

import warehouse
from beam_jobs.readers.labelled import find_labelled_inputs, read_labelled_documents
from benchmarks.commands import run_conceptmill
from ce_models.batching import batch_by_size
from ce_models.documents import Document, LabelledDocument, Mask, Offsets
from ce_models.evaluation.metrics import PROTOCOLS, MatchCounts


def load_wikipedia(dump_directory: Path, split: str | None = None) -> list[LabelledDocument]:
    """Return the pages of `split`, or all pages, with their link anchors, in a stable random order."""
    with tempfile.TemporaryDirectory() as workspace:
        run_conceptmill(Path(workspace), "ingest", dump_directory)
        query = """
            SELECT doc_id, text, list((start_char, end_char)) FILTER (start_char NOTNULL)
            FROM documents LEFT JOIN links USING (doc_id)
            WHERE split = coalesce($split, split) GROUP BY doc_id, text ORDER BY md5(doc_id)"""
        rows = warehouse.connect(workspace).execute(query, {"split": split}).fetchall()
    return [LabelledDocument(doc_id, Document(text), spans or []) for doc_id, text, spans in rows]


def load_labelled(path: Path) -> list[LabelledDocument]:
    return list(read_labelled_documents(find_labelled_inputs([str(path)])))


def load_conll(gold_directory: Path, split: str) -> list[LabelledDocument]:
    return load_labelled(gold_directory / "conll2003" / f"eng.{split}.gz")


def load_acter(gold_directory: Path, domain: str) -> list[LabelledDocument]:
    return load_labelled(gold_directory / "acter" / domain / "iob")


def load_acter_terms(acter_directory: Path, domain: str) -> set[str]:
    lines = (acter_directory / domain / f"{domain}_en_terms_nes.tsv").read_text(encoding="utf-8").splitlines()
    return {line.partition("\t")[0] for line in lines}


def load_semeval(gold_directory: Path) -> list[LabelledDocument]:
    return load_labelled(gold_directory / "semeval2017_task10")


def get_documents(dataset: Iterable[LabelledDocument]) -> list[Document]:
    return [labelled.document for labelled in dataset]


def get_texts(dataset: Iterable[LabelledDocument]) -> list[str]:
    return [labelled.document.text for labelled in dataset]


def count_words(dataset: Iterable[LabelledDocument]) -> int:
    return sum(len(text.split()) for text in get_texts(dataset))


def take_documents(dataset: Iterable[LabelledDocument], min_words: int) -> list[LabelledDocument]:
    """Return the shortest prefix of `dataset` that has `min_words` words, or all of it."""
    return next(batch_by_size(dataset, lambda labelled: count_words([labelled]), min_words), [])


def count_matches(
    protocol: str, predicted_spans: Sequence[Sequence[Offsets]], dataset: Sequence[LabelledDocument]
) -> MatchCounts:
    gold_spans = (labelled.spans for labelled in dataset)
    return sum(map(PROTOCOLS[protocol], predicted_spans, gold_spans, get_texts(dataset), strict=True), MatchCounts())


def get_scores(counts: MatchCounts) -> dict[str, float]:
    return {"precision": counts.precision, "recall": counts.recall, "f1": counts.f1}


def score_selection(is_correct: Mask, gold_count: int) -> dict[str, float]:
    """Return the scores of a selection of distinct items, of which `is_correct` marks those in the gold set."""
    correct_count = int(is_correct.sum())
    return get_scores(MatchCounts(correct_count, len(is_correct) - correct_count, gold_count - correct_count))
