"""The grouping of the files of `--text`, and the truncation of long documents."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from beam_jobs.errors import InputError
from beam_jobs.jobs.sample_text import find_text_inputs, truncate_text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("A pump.\n\nA valve too", "A pump.\n\nA valve too"),
        ("A gear pump.\n\nOne.\nA valve.", "A gear pump."),
        ("A gear pump.\r\n\r\nX\r\nA valve.", "A gear pump."),
        ("Pump\n\nA gear pump\nand a valve", "Pump\n\nA gear pump"),
        ("A gear pump. A valve leaks.", "A gear pump."),
        ("a gear pump and two valves", "a gear pump and two"),
        ("x" * 30, "x" * 20),
    ],
)
def test_truncation_prefers_the_strongest_boundary(text, expected):
    assert truncate_text(text, 20) == expected


@given(st.text("ab. \r\n", max_size=60), st.integers(1, 40))
def test_truncated_text_is_a_prefix_within_the_limit(text, max_characters):
    truncated = truncate_text(text, max_characters)
    assert text.startswith(truncated)
    assert len(truncated) <= max_characters


def test_directory_is_one_group_except_for_large_tables(tmp_path):
    directory = tmp_path / "archive"
    directory.mkdir()
    sizes = {"a.jsonl": 10, "b.txt": 10, "book.txt": 300_000, "large.jsonl": 300_000, "named.txt": 10}
    for name, size in sizes.items():
        (directory / name).write_text("x" * size)
    inputs = find_text_inputs([str(directory / "named.txt"), f"{directory}/"], exclude=tmp_path / "workspace")
    assert inputs.group_names == ["named.txt", "archive", "large.jsonl"]
    assert [inputs.group_by_source[str(directory / name)] for name in sizes] == [1, 1, 1, 2, 0]


def test_directory_without_supported_files_is_refused(tmp_path):
    (tmp_path / "image.png").touch()
    with pytest.raises(InputError, match="contains no file of a supported type"):
        find_text_inputs([str(tmp_path)], exclude=tmp_path / "workspace")
