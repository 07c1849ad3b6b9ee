import os
import random

import pytest
from xxhash import xxh3_128_hexdigest

from beam_jobs.errors import InputError
from beam_jobs.io.hashing import hash_file


@pytest.mark.parametrize("size", [0, 1, (1 << 20) - 1, 1 << 20, 3_000_001])
def test_hash_equals_xxh3_of_content_for_any_size(tmp_path, size):
    content = random.Random(size).randbytes(size)
    (tmp_path / "a").write_bytes(content)
    assert hash_file(tmp_path / "a") == xxh3_128_hexdigest(content)


def test_cached_hash_is_invalidated_by_replacement_with_same_size_and_mtime(tmp_path):
    path, replacement_path = tmp_path / "a", tmp_path / "b"
    for file, byte in ((path, b"a"), (replacement_path, b"b")):
        file.write_bytes(byte * 2_000_000)
        os.utime(file, (0, 0))
    original_hash = hash_file(path)
    replacement_path.replace(path)
    assert hash_file(path) != original_hash


def test_cached_hash_is_invalidated_by_append(tmp_path):
    path = tmp_path / "a"
    path.write_bytes(bytes(2_000_000))
    original_hash = hash_file(path)
    path.write_bytes(bytes(2_000_000) + b"x")
    assert hash_file(path) != original_hash


def test_missing_file_raises_input_error(tmp_path):
    with pytest.raises(InputError, match="missing: No such file"):
        hash_file(tmp_path / "missing")
