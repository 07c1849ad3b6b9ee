import pytest

from beam_jobs.errors import InputError
from beam_jobs.readers.redirects import read_redirects


def test_titles_are_normalized_and_keep_their_fragment(tmp_path):
    (path := tmp_path / "a.jsonl").write_text('{"from": "Cafe\\u0301#Origin ", "to": " Coffee_house"}\n')
    assert read_redirects(path) == {"Caf\xe9#Origin": "Coffee house"}


@pytest.mark.parametrize("target", ['""', "null", "1"])
def test_row_without_target_title_raises_error_with_line(tmp_path, target):
    (path := tmp_path / "a.jsonl").write_text(f'{{"from": "USA", "to": {target}}}\n')
    with pytest.raises(InputError, match="line 1: expected an object"):
        read_redirects(path)
