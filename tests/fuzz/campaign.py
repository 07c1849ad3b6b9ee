"""Mutate valid inputs at random, and classify the outcomes."""

import math
import tempfile
import time
import traceback
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from random import Random
from typing import NamedTuple

from tqdm import tqdm

from beam_jobs.errors import InputError
from beam_jobs.readers.records import UnreadableRecordError
from ce_models.errors import ModelError
from tests.fuzz import checks, samples
from tests.fuzz.commands import check_commands
from tests.fuzz.mutations import mutate_input

ACCEPTED, REJECTED, SLOW = "accepted", "rejected", "slow"


class Target(NamedTuple):
    make_samples: Callable[[], list[samples.Sample]]
    check_file: Callable[[Path], None]
    relative_cost: int = 1
    """The command line divides the number of cases by this, and multiplies the time limit by it."""


TARGETS = {
    "wikitext": Target(samples.make_wikitext_samples, checks.check_wikitext),
    "corpus": Target(samples.make_corpus_samples, checks.check_corpus),
    "directory": Target(samples.make_corpus_samples, checks.check_directory),
    "versions": Target(samples.make_versioned_row_samples, checks.check_versioned_rows),
    "delta": Target(samples.make_delta_log_samples, checks.check_delta_log, relative_cost=2),
    "document": Target(samples.make_document_samples, checks.check_document),
    "labelled": Target(samples.make_labelled_samples, checks.check_labelled_file),
    "term_list": Target(samples.make_term_list_samples, checks.check_term_list),
    "reviewed": Target(samples.make_reviewed_term_samples, checks.check_reviewed_terms),
    "anchors": Target(samples.make_anchor_samples, checks.check_anchors),
    "redirects": Target(samples.make_redirect_samples, checks.check_redirects),
    "keyphrases": Target(samples.make_keyphrase_samples, checks.check_keyphrase_labels),
    "reference": Target(samples.make_reference_samples, checks.check_reference),
    "vectors": Target(samples.make_vector_samples, checks.check_vectors),
    "schedules": Target(samples.make_config_samples, checks.check_config),
    "text": Target(samples.make_text_samples, checks.check_text, relative_cost=5),
    "commands": Target(samples.make_dated_text_samples, check_commands, relative_cost=200),
}


class CampaignResult(NamedTuple):
    outcome_counts: Counter[str]
    failures: dict[tuple[str, str], bytes]
    """The shortest failing input for each outcome and file name."""


def run_case(target: Target, file_name: str, content: bytes) -> str:
    """Return `ACCEPTED`, `REJECTED` for a user-facing error, or the type and location of any other exception."""
    with tempfile.TemporaryDirectory() as directory:
        (path := Path(directory, file_name)).write_bytes(content)
        try:
            target.check_file(path)
        except InputError, ModelError, UnreadableRecordError:
            return REJECTED
        except Exception as error:
            frame = traceback.extract_tb(error.__traceback__)[-1]
            return f"{type(error).__name__} at {Path(frame.filename).name}:{frame.lineno}"
    return ACCEPTED


def run_campaign(
    target: Target, case_count: int, seed: int, max_repeats: int, max_cpu_seconds: float = math.inf
) -> CampaignResult:
    """Run `case_count` mutated samples of `target`. A case that exceeds `max_cpu_seconds` fails as `SLOW`."""
    rng, valid_samples = Random(seed), target.make_samples()
    for sample in valid_samples:
        outcome = run_case(target, sample.name, sample.content)
        assert outcome == ACCEPTED, f"the unmutated sample {sample.name} is not accepted: {outcome}"
    outcome_counts, failures = Counter(), {}
    for sample in tqdm(rng.choices(valid_samples, k=case_count), leave=False, disable=None):
        content = mutate_input(sample.content, sample.tokens, rng, max_repeats)
        start_time = time.process_time()
        outcome = run_case(target, sample.name, content)
        if time.process_time() - start_time > max_cpu_seconds:
            outcome = SLOW
        outcome_counts[outcome] += 1
        if outcome not in (ACCEPTED, REJECTED):
            key = outcome, sample.name
            failures[key] = min(failures.get(key, content), content, key=len)
    return CampaignResult(outcome_counts, failures)
