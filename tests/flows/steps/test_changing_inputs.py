"""Inputs that are rewritten after they are hashed."""

import os
from contextlib import contextmanager

import pytest

from beam_jobs.execution.runner import JobRunner
from tests.corpus_files import annotate_corpus, get_texts, make_text, write_csv

ROWS = {str(number): make_text(number) for number in range(10)}


@contextmanager
def rewrite_during_job(path, job_name, *, restores, interruption=None):
    """Drop the last line of `path` while the job `job_name` runs."""
    content, status, run_job = path.read_bytes(), path.stat(), JobRunner.run_job

    def restore_file():
        path.write_bytes(content)
        os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))

    def run_job_with_rewrite(runner, current_job_name, *arguments, **options):
        if current_job_name != job_name:
            return run_job(runner, current_job_name, *arguments, **options)
        path.write_bytes(b"".join(content.splitlines(keepends=True)[:-1]))
        count = run_job(runner, current_job_name, *arguments, **options)
        if restores:
            restore_file()
        if interruption:
            raise interruption
        return count

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(JobRunner, "run_job", run_job_with_rewrite)
        yield
    restore_file()


@pytest.mark.parametrize("restores", [False, True])
def test_changed_input_publishes_nothing_and_is_read_again(cli, tmp_path, restores):
    path = write_csv(tmp_path / "a.csv", ROWS)
    annotate_corpus(cli, path)
    write_csv(path, {"new": "A pump."} | ROWS)
    with rewrite_during_job(path, "reading", restores=restores):
        message = cli.get_error("annotate", path, "--corpus", "c", "--prune")
    assert "a.csv changed while it was read" in message and "added" not in message
    assert get_texts(cli) == ROWS
    assert not list(cli.workspace.glob("scratch/load-*"))
    annotate_corpus(cli, path, "--prune")
    assert get_texts(cli) == {"new": "A pump."} | ROWS


def test_parts_of_a_run_that_was_interrupted_during_a_rewrite_are_not_reused(cli, tmp_path):
    path = write_csv(tmp_path / "a.csv", ROWS)
    with rewrite_during_job(path, "reading", restores=True, interruption=KeyboardInterrupt()):
        cli.get_error("annotate", path, "--corpus", "c")
    annotate_corpus(cli, path)
    assert get_texts(cli) == ROWS


def test_changed_dump_publishes_nothing(cli, tmp_path, example_dump):
    path = example_dump.copy(tmp_path / "wiki.xml")
    with rewrite_during_job(path, "reading", restores=False):
        assert "wiki.xml changed while it was read" in cli.get_error("ingest", path)
    assert "new corpus" in cli("ingest", path).stderr


def test_changed_vocabulary_leaves_no_mention_part(cli, tmp_path):
    (vocabulary := tmp_path / "terms.txt").write_text("pump\nblade cracked\n")
    path = write_csv(tmp_path / "a.csv", {"a": "The blade cracked."})
    with rewrite_during_job(vocabulary, "annotating", restores=True):
        assert "terms.txt changed" in cli.get_error("annotate", path, "--corpus", "c", "--vocabulary", vocabulary)
    assert list(cli.workspace.glob("parts/mentions/*")) == []
