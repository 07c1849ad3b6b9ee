"""Write training, development and test files from the public data sets."""

import gzip
import json
import random
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path

from benchmarks import gold
from ce_models.documents import LabelledDocument
from ce_models.text.sentences import align_spans, split_sentences

SPLITS = ("train", "dev", "test")
FEW_SHOT_SENTENCES = 300


def write_splits(gold_directory: Path, output_directory: Path) -> None:
    output_directory.mkdir(parents=True, exist_ok=True)
    with gzip.open(gold_directory / "genia_term" / "genia_terms.jsonl.gz", "rt", encoding="utf-8") as file:
        sentences = [json.loads(line) for line in file]
    abstracts: dict[str, list[dict]] = {}
    for sentence in sentences:
        abstracts.setdefault(sentence["doc"], []).append(sentence)
    for name, groups in (("genia", [[sentence] for sentence in sentences]), ("abstracts", list(abstracts.values()))):
        random.Random(626).shuffle(groups)
        boundaries = [0, int(0.9 * len(groups)), int(0.95 * len(groups)), len(groups)]
        for split, (start, end) in zip(SPLITS, pairwise(boundaries), strict=True):
            rows = (sentence for group in groups[start:end] for sentence in group)
            _write_if_missing(output_directory / f"{name}-{split}.jsonl", rows)
    with (output_directory / "genia-train.jsonl").open(encoding="utf-8") as file:
        rows = (json.loads(next(file)) for _ in range(FEW_SHOT_SENTENCES))
        _write_if_missing(output_directory / "genia-few.jsonl", rows)
    for domain in ("corp", "equi", "wind"):
        dataset, terms = (
            gold.load_acter(gold_directory, domain),
            gold.load_acter_terms(gold_directory / "acter", domain),
        )
        sentences = list(_add_nested_terms(dataset, terms))
        _write_if_missing(output_directory / f"{domain}.jsonl", sentences)
        if domain == "equi":
            _write_if_missing(output_directory / "equi-sample.jsonl", sentences[::10])


def _add_nested_terms(dataset: Iterable[LabelledDocument], terms: set[str]) -> Iterator[dict]:
    """Yield sentences that also label `terms` inside labelled spans, since ACTER's IOB files mark only the longest."""
    for labelled in dataset:
        text, tagging = labelled.document.text, labelled.document.tagging
        assert tagging  # IOB files are tokenized.
        for sentence, spans in align_spans(split_sentences(text, tagging), labelled.spans):
            nested_spans = {
                (start, end)
                for outer_start, outer_end in spans
                for start in range(outer_start, outer_end)
                for end in range(start + 1, outer_end + 1)
                if " ".join(sentence.words[start:end]).lower() in terms
            }
            inclusive_spans = [[start, end - 1] for start, end in sorted({*spans, *nested_spans})]
            yield {"doc": Path(labelled.doc_id).name, "words": sentence.words, "terms": inclusive_spans}


def _write_if_missing(path: Path, rows: Iterable[dict]) -> None:
    if not path.exists():
        path.write_text("".join(f"{json.dumps(row)}\n" for row in rows), encoding="utf-8")
