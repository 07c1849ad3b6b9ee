"""The baseline for `conceptmill annotate`: spaCy's entity recogniser alone on two cores, at its best batch size.

It reads paragraphs and writes JSON Lines. Imports, loading the model and warming its caches are not timed.
"""

import json
import multiprocessing
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import spacy
from spacy.language import Language
from thinc.api import NumpyOps
from threadpoolctl import threadpool_limits

from ce_models.batching import batch_by_size
from ce_models.spacy_model import locate_spacy_model

_PROCESS_COUNT = 2
_BATCH_SIZES = (16, 64, 256)
_TUNING_WORDS = 80_000
_MEASURED_WORDS = 500_000


class Setup(NamedTuple):
    name: str
    has_independent_processes: bool
    """Whether each process reads and writes its own paragraphs, which `n_process` sends through pipes."""
    uses_blis: bool
    """BLIS is spaCy's matrix library. Replacing it with NumPy's takes code, as there is no setting for it."""


_SETUPS = (
    Setup("n_process=2", has_independent_processes=False, uses_blis=True),
    Setup("2 independent processes", has_independent_processes=True, uses_blis=True),
    Setup("2 independent processes, patched to use NumPy's BLAS", has_independent_processes=True, uses_blis=False),
)


def write_entities(nlp: Language, paragraphs: Sequence[str], batch_size: int, process_count: int = 1) -> None:
    with tempfile.TemporaryFile("w", encoding="utf-8") as results:
        for doc in nlp.pipe(paragraphs, n_process=process_count, batch_size=batch_size):
            spans = [(entity.start_char, entity.end_char, entity.label_) for entity in doc.ents]
            print(json.dumps({"spans": spans}), file=results)


def measure_words_per_second(nlp: Language, paragraphs: Sequence[str], setup: Setup, batch_size: int) -> float:
    start_time = time.perf_counter()
    if setup.has_independent_processes:
        processes = [
            multiprocessing.Process(target=write_entities, args=(nlp, paragraphs[index::_PROCESS_COUNT], batch_size))
            for index in range(_PROCESS_COUNT)
        ]
        for process in processes:
            process.start()
        for process in processes:
            process.join()
        if any(process.exitcode for process in processes):
            sys.exit("A spaCy process failed.")
    else:
        write_entities(nlp, paragraphs, batch_size, _PROCESS_COUNT)
    return sum(map(count_words, paragraphs)) / (time.perf_counter() - start_time)


def count_words(text: str) -> int:
    return len(text.split())


def main(input_path: Path) -> None:
    """Print one JSON object for each setup, measured on the first paragraphs of the documents in `input_path`."""
    multiprocessing.set_start_method("fork")  # Otherwise each process would import spaCy again.
    threadpool_limits(1)
    with input_path.open(encoding="utf-8") as lines:
        paragraphs = (paragraph for line in lines for paragraph in json.loads(line)["text"].split("\n\n"))
        tuning_sample = next(batch_by_size(paragraphs, count_words, _TUNING_WORDS))
        measured_sample = next(batch_by_size(paragraphs, count_words, _MEASURED_WORDS))
    nlp = spacy.load(
        locate_spacy_model(), exclude=["tok2vec", "tagger", "parser", "senter", "attribute_ruler", "lemmatizer"]
    )
    for paragraph in tuning_sample:
        nlp.make_doc(paragraph)
    for setup in _SETUPS:
        for layer in nlp.get_pipe("ner").model.walk():
            layer.ops = NumpyOps(use_blis=setup.uses_blis)
        speeds = {size: measure_words_per_second(nlp, tuning_sample, setup, size) for size in _BATCH_SIZES}
        batch_size = max(speeds, key=speeds.__getitem__)
        speed = measure_words_per_second(nlp, measured_sample, setup, batch_size)
        print(json.dumps({"setup": setup.name, "batch_size": batch_size, "words_per_second": round(speed)}), flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
