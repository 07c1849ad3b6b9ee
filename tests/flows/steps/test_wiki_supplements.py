import json

import numpy as np
import pytest

from beam_jobs.errors import InputError
from beam_jobs.readers.labelled import find_labelled_inputs
from ce_models.extractors.fast import wiki_preparation
from ce_models.extractors.fast.examples import Label, concatenate_examples
from ce_models.extractors.fast.lexicon import LEXICON_FILE, Lexicon
from ce_models.extractors.fast.link_statistics import compute_title_keys
from ce_models.extractors.fast.pages import TrainingPage
from ce_models.extractors.fast.type_labels import OTHER_TYPE, UNTYPED
from ce_models.span_types import BUILTIN_TYPES
from ce_models.training.dataset import TRAINING, read_examples
from ce_models.training.preparation import PreparationRequest
from flows.steps.wiki_supplements import plan_supplement_shards


def write_labels(path, spans):
    path.write_text(json.dumps({"text": "Norvex sells Flux to mills.", "spans": spans}) + "\n")
    return find_labelled_inputs([str(path)])


def run_job(_name, writers):
    for path, write in writers.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        write(path)


def test_labels_become_examples_and_anchors_enter_the_lexicon(tmp_path):
    labels = write_labels(tmp_path / "labels.jsonl", [[0, 6, "ORG"], [13, 17, "MISC"], [21, 26]])
    (tmp_path / "anchors.tsv").write_text("anchor\ttitle\tcount\ngear pumps\tGear pump (machine)\t3\n")
    shards = plan_supplement_shards(labels, [str(tmp_path / "anchors.tsv")], tmp_path / "labels")
    readers = [lambda: [TrainingPage("A weir holds water.", [(2, 6)], ["Weir"])], *(shard.read for shard in shards)]
    request = PreparationRequest()
    config = wiki_preparation.create_config(request)
    wiki_preparation.prepare_dataset(request, config, {TRAINING: readers}, tmp_path, run_job)

    keys = compute_title_keys(["gear pumps", "gear pump", "weir", "Norvex"])
    assert (Lexicon.load(tmp_path / LEXICON_FILE).anchors.get_buckets(keys) > 0).tolist() == [True, True, True, False]
    batches = list(map(concatenate_examples, read_examples(tmp_path / TRAINING)))
    types = np.concatenate([batch.types[batch.labels & Label.LINK > 0] for batch in batches]).tolist()
    assert types == [BUILTIN_TYPES.index("term"), *[BUILTIN_TYPES.index("organization"), OTHER_TYPE, UNTYPED] * 3]


def test_labels_without_spans_are_refused(tmp_path):
    with pytest.raises(InputError, match="no labelled span"):
        plan_supplement_shards(write_labels(tmp_path / "labels.jsonl", []), [], tmp_path / "labels")
