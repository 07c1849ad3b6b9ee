"""A short seeded fuzzing campaign, tests of the fuzzer itself, and regression tests for inputs that it found."""

import re

import pytest

from beam_jobs.errors import InputError
from beam_jobs.readers.inputs import find_inputs
from beam_jobs.readers.planning import plan_shards
from beam_jobs.readers.records import Record, Reject
from beam_jobs.readers.tabular.columns import Columns
from flows.orchestration.config import read_config
from tests.fuzz.campaign import ACCEPTED, REJECTED, SLOW, TARGETS, Target, run_campaign
from tests.fuzz.checks import check_delta_log, read_records
from tests.fuzz.samples import Sample

MIN_OUTCOME_COUNTS = {
    "wikitext": (140, 0),
    "corpus": (45, 45),
    "directory": (60, 30),
    "versions": (100, 10),
    "document": (60, 45),
    "labelled": (8, 100),
    "term_list": (90, 15),
    "reviewed": (4, 100),
    "anchors": (15, 100),
    "redirects": (7, 100),
    "keyphrases": (4, 100),
    "reference": (7, 100),
    "vectors": (12, 90),
    "schedules": (10, 80),
}
"""The minimum accepted and rejected cases of 150. They detect a reader that rejects, or accepts, nearly everything."""


@pytest.mark.parametrize("target_name", MIN_OUTCOME_COUNTS)
def test_mutated_inputs_are_accepted_or_rejected_without_crashing(target_name):
    counts, failures = run_campaign(TARGETS[target_name], case_count=150, seed=0, max_repeats=300)
    min_accepted, min_rejected = MIN_OUTCOME_COUNTS[target_name]
    assert failures == {}
    assert counts[ACCEPTED] >= min_accepted
    assert counts[REJECTED] >= min_rejected


@pytest.mark.parametrize(
    ("target_name", "case_count"), [("delta", 30), ("text", 20), pytest.param("commands", 3, marks=pytest.mark.slow)]
)
def test_short_campaign_of_slow_target_has_no_failures(target_name, case_count):
    assert run_campaign(TARGETS[target_name], case_count, seed=0, max_repeats=300).failures == {}


def test_delta_partition_date_before_year_1_raises_input_error(tmp_path):
    (path := tmp_path / "a.values").write_text("text\tstring\nday\tdate\t0000-01-01")
    with pytest.raises(InputError, match="cannot be read as a Delta table"):
        check_delta_log(path)


def make_ascii_samples():
    return [Sample("a.txt", b"plain text", [])]


def test_campaign_reports_shortest_crashing_input():
    crashing_inputs = []

    def check_ascii(path):
        if not path.read_bytes().isascii():
            crashing_inputs.append(path.read_bytes())
            raise KeyError

    counts, failures = run_campaign(Target(make_ascii_samples, check_ascii), case_count=50, seed=0, max_repeats=5)
    [((outcome, file_name), content)] = failures.items()
    assert re.fullmatch(r"KeyError at test_fuzzing\.py:\d+", outcome)
    assert (file_name, content) == ("a.txt", min(crashing_inputs, key=len))
    assert counts == {outcome: len(crashing_inputs), ACCEPTED: 50 - len(crashing_inputs)}


def test_campaign_reports_cases_over_time_limit():
    target = Target(make_ascii_samples, lambda _: None)
    counts, failures = run_campaign(target, case_count=3, seed=0, max_repeats=5, max_cpu_seconds=-1)
    assert (counts, list(failures)) == ({SLOW: 3}, [(SLOW, "a.txt")])


def test_backslash_between_json_objects_gives_same_records_for_every_shard_size(tmp_path):
    text = "A weir that is long enough to fill a shard."
    content = f'[\n {{"text": "{text}"}},\\{{"text": "b"}}]'
    (tmp_path / "a.json").write_text(content)
    files = find_inputs([str(tmp_path / "a.json")]).entries
    expected = read_records(plan_shards(files, Columns(), tmp_path, None))
    assert list(map(type, expected)) == [Record, Reject, Record]
    assert (expected[0].text, expected[2].text) == (text, "b")
    for shard_bytes in range(20, len(content)):
        assert read_records(plan_shards(files, Columns(), tmp_path, shard_bytes)) == expected


@pytest.mark.parametrize(
    "content", ["workspace = " + "[" * 2000, "workers = " + "9" * 5000], ids=["deep nesting", "5000-digit integer"]
)
def test_config_beyond_parser_limits_raises_error_naming_file(tmp_path, content):
    (tmp_path / "a.toml").write_text(content)
    with pytest.raises(InputError, match=r"a\.toml"):
        read_config(tmp_path / "a.toml")


def test_config_keeps_tilde_of_unknown_user_in_path(tmp_path):
    (tmp_path / "a.toml").write_text('[corpora.a]\npaths = "~unknown-user/texts"')
    assert list(read_config(tmp_path / "a.toml").corpora["a"].paths) == [str(tmp_path / "~unknown-user/texts")]
