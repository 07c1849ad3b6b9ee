import numpy as np
import pytest

from ce_models.text.hash_index import HashIndex


@pytest.mark.parametrize("dtype", [np.uint32, np.uint64])
@pytest.mark.parametrize("key_count", [0, 1, 256, 50_000])
@pytest.mark.parametrize("is_clustered", [False, True])
def test_find_agrees_with_a_set(dtype, key_count, is_clustered):
    maximum = np.iinfo(dtype).max
    values = np.random.default_rng(0).integers(0, 99_999 if is_clustered else maximum, 60_000, dtype)
    keys, queries = np.unique(values[:key_count]), np.append(values[::7], np.array([0, maximum], dtype))
    indices, is_present = HashIndex(keys).find_indices(queries)
    assert is_present.tolist() == list(map(set(keys.tolist()).__contains__, queries.tolist()))
    assert np.array_equal(keys[indices[is_present]], queries[is_present])
