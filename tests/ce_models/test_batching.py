from itertools import count

from hypothesis import given
from hypothesis import strategies as st

from ce_models.batching import batch_by_size


@given(st.lists(st.integers(0, 9)), st.integers(1, 12))
def test_batch_ends_with_item_that_reaches_min_size(sizes, min_size):
    batches = list(batch_by_size(sizes, int, min_size))
    assert [size for batch in batches for size in batch] == sizes
    assert all(batch and sum(batch[:-1]) < min_size for batch in batches)
    assert all(sum(batch) >= min_size for batch in batches[:-1])


def test_batching_does_not_read_ahead():
    items = count(1)
    assert next(batch_by_size(items, int, 6)) == [1, 2, 3]
    assert next(items) == 4
