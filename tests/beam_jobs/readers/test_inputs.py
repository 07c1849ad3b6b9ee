import os
import subprocess
import sys
from pathlib import Path

import pytest

from beam_jobs.errors import InputError
from beam_jobs.readers.inputs import find_inputs
from beam_jobs.readers.planning import plan_shards
from beam_jobs.readers.tabular.columns import Columns
from tests.reader_files import create_text_files


def list_relative_paths(inputs, directory):
    return [str(path.relative_to(directory)) for path in inputs.files]


def test_directory_yields_supported_files_in_natural_order(tmp_path):
    create_text_files(tmp_path, "p10.txt", "p2.txt", "Sub/a.MD", ".git/x.txt", "~$lock.csv", "ws/b.txt", "scan.png")
    create_text_files(tmp_path, "enwiki-pages-articles-multistream-index1.txt-p1p9.bz2", "_SUCCESS", "index.txt")
    (tmp_path / "Sub" / "loop").symlink_to(tmp_path)
    (tmp_path / "broken.txt").symlink_to(tmp_path / "missing")

    inputs = find_inputs([str(tmp_path)], exclude=tmp_path / "ws")

    assert list_relative_paths(inputs, tmp_path) == ["index.txt", "p2.txt", "p10.txt", "Sub/a.MD"]
    assert [Path(reject.source).name for reject in inputs.skipped] == ["broken.txt", "scan.png"]


def test_file_matched_by_several_arguments_is_listed_once(tmp_path, monkeypatch):
    create_text_files(tmp_path, "a[1].txt", "d/b.txt", "ws/c.txt")
    (tmp_path / "link.txt").symlink_to(tmp_path / "d" / "b.txt")
    monkeypatch.chdir(tmp_path)

    inputs = find_inputs(["a[1].txt", "d/", "**/*.txt", "d/../d/b.txt", "."], exclude=Path("ws"))

    assert list_relative_paths(inputs, tmp_path) == ["a[1].txt", "d/b.txt"]


@pytest.mark.parametrize(
    ("argument", "message"),
    [("none.txt", "no such file"), ("*.csv", "no file matches"), ("a.png", "unsupported file type")],
)
def test_invalid_argument_raises_input_error(tmp_path, argument, message):
    create_text_files(tmp_path, "a.png")
    with pytest.raises(InputError, match=message):
        find_inputs([str(tmp_path / argument)])


def test_fingerprints_depend_on_names_content_and_columns_but_not_mtime(tmp_path):
    def compute_fingerprints(columns=Columns()):  # noqa: B008
        inputs = find_inputs([str(tmp_path)])
        return inputs.fingerprint, plan_shards(inputs.entries, columns, tmp_path / ".s")[0].fingerprint

    create_text_files(tmp_path, "a.txt")
    original = compute_fingerprints()
    os.utime(tmp_path / "a.txt", (0, 0))
    assert compute_fingerprints() == original
    assert compute_fingerprints(Columns(text="body"))[1] != original[1]
    (tmp_path / "a.txt").write_text("A heat sump.")
    changed = compute_fingerprints()
    (tmp_path / "a.txt").rename(tmp_path / "b.txt")
    assert len({*original, *changed, *compute_fingerprints()}) == 6


def test_inputs_module_imports_no_heavy_library():
    code = (
        "import sys, beam_jobs.readers.inputs;"
        "print({'apache_beam', 'pyarrow', 'numpy', 'lxml', 'bs4', 'cmarkgfm'} & set(sys.modules))"
    )
    root = Path(__file__).parents[3]
    assert subprocess.check_output([sys.executable, "-c", code], cwd=root, text=True) == "set()\n"
