import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from ce_models.arrays import find_in_sorted, group_values, is_in_sorted, sort_distinct


@given(st.lists(st.integers(0, 9)), st.lists(st.integers(0, 9)))
def test_sorted_lookup_matches_linear_search(values, table):
    table = sorted(table)
    arrays = np.array(values, dtype=np.uint64), np.array(table, dtype=np.uint64)
    indices, is_present = find_in_sorted(*arrays)
    assert is_in_sorted(*arrays).tolist() == is_present.tolist() == [value in table for value in values]
    assert indices[is_present].tolist() == [table.index(value) for value in values if value in table]
    assert (indices < max(len(table), 1)).all()


@given(st.lists(st.integers(-3, 3), max_size=40))
def test_grouping_matches_numpy_unique(values):
    values = np.array(values, dtype=np.int64)
    distinct, first_rows, ids, counts = np.unique(values, return_index=True, return_inverse=True, return_counts=True)
    groups = group_values(values)
    assert sort_distinct(values).tolist() == values[groups.rows].tolist() == distinct.tolist()
    assert groups.ids.tolist() == ids.tolist()
    assert groups.find_first_rows().tolist() == first_rows.tolist()
    assert groups.count_elements().tolist() == counts.tolist()
    assert groups.sum_values(values).tolist() == (values * counts[ids]).tolist()
