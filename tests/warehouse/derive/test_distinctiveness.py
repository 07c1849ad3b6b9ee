import math
import random
from collections import Counter

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from ce_models.extractors.dsa import Thresholds
from warehouse.derive.distinctiveness import COUNTS_SCHEMA, write_ngrams, write_pattern_counts

UNIT, REFERENCE_UNIT = 1e5, 1e9


def compute_expected_angle(counts, key, word_index, scale):
    """Apply equation 8 to the curve of the n-grams that differ from `key` only in the word at `word_index`."""

    def get_curve_id(pattern, ngram):
        words = ngram.split()
        del words[word_index]
        return pattern, words

    f = sorted(count for other_key, count in counts.items() if get_curve_id(*other_key) == get_curve_id(*key))
    if len(f) == 1:
        return 0
    positions = [position for position, count in enumerate(f) if count == counts[key]]
    x = (positions[0] + positions[-1]) // 2
    h = min(50, x, len(f) - 1 - x)
    one_sided_slope = f[1] - f[0] if x == 0 else f[-1] - f[-2]
    slope = (f[x + h] - f[x - h]) / (2 * h) if h else one_sided_slope
    return math.degrees(math.atan(slope * scale))


@pytest.fixture
def compute_ngrams(tmp_path):
    def compute_rows(shards=(), references=(), page_count=100, unit=UNIT, reference_unit=REFERENCE_UNIT):
        parts = [tmp_path / f"it's [{index}].parquet" for index in range(len(shards))]
        for part, rows in zip(parts, shards, strict=True):
            write_counts(rows, part)
        output_path, units = tmp_path / "ngrams.parquet", {"unit": unit, "reference_unit": reference_unit}
        write_ngrams(duckdb.connect(), parts, references, output_path, page_count=page_count, **units)
        rows = pq.read_table(output_path).to_pylist()
        rows_by_key = {(row["pattern"], row["ngram"]): row for row in rows}
        assert len(rows_by_key) == len(rows)
        return rows_by_key

    return compute_rows


def write_counts(rows, path):
    pq.write_table(pa.table(list(zip(*rows, strict=True)), schema=COUNTS_SCHEMA), path)


def generate_rows(seed):
    rng = random.Random(seed)
    patterns = [("J_N", " "), ("J_N", " "), ("J_N", " "), ("N_N", " "), ("N_of_DT_N", " of the ")]
    return [
        (pattern, f"w{rng.randrange(200)}{infix}w{int(rng.paretovariate(2))}", int(rng.paretovariate(0.6)))
        for pattern, infix in rng.choices(patterns, k=500)
    ]


def test_angles_match_reference_implementation(compute_ngrams):
    rows = generate_rows(0)
    counts = Counter()
    for pattern, ngram, count in rows:
        counts[pattern, ngram] += count
    assert sum(pattern == "J_N" and ngram.endswith(" w1") for pattern, ngram in counts) > 110
    result = compute_ngrams([rows[:200], rows[200:]], page_count=40_000)
    assert {key: row["frequency"] for key, row in result.items()} == counts
    for key, row in result.items():
        assert row["alpha1"] == pytest.approx(compute_expected_angle(counts, key, -1, UNIT / 40_000))
        assert row["alpha2"] == pytest.approx(compute_expected_angle(counts, key, 0, UNIT / 40_000))


def test_angles_are_independent_of_row_order_and_corpus_size(compute_ngrams):
    rows = generate_rows(1)
    original, doubled = compute_ngrams([rows], page_count=500), compute_ngrams([rows[::-1], rows], page_count=1000)
    for key, row in original.items():
        assert (row["alpha1"], row["alpha2"]) == (doubled[key]["alpha1"], doubled[key]["alpha2"])


def test_unit_scales_angles(compute_ngrams):
    result = compute_ngrams([[("J_N", "hot air", 3), ("J_N", "hot tap", 1)]], unit=50)
    assert [(row["alpha1"], row["alpha2"]) for row in result.values()] == [(pytest.approx(45), 0)] * 2


@pytest.mark.parametrize(("unit", "reference_unit"), [(1e3, 1e5), (1e5, 1e3)])
def test_sql_angles_agree_with_labeller(compute_ngrams, tmp_path, unit, reference_unit):
    write_counts(generate_rows(3), tmp_path / "reference")
    rows = list(compute_ngrams([generate_rows(2)], [tmp_path / "reference"], 40_000, unit, reference_unit).values())
    thresholds = Thresholds(alpha_min1=60, alpha_min2=5, unit=unit, reference_unit=reference_unit)
    expected = [max(row["alpha1"], row["alpha2"]) >= 60 and min(row["alpha1"], row["alpha2"]) >= 5 for row in rows]
    assert set(expected) == {True, False}
    assert thresholds.is_distinctive(pa.Table.from_pylist(rows)).tolist() == expected


def test_no_counts_give_empty_table(compute_ngrams):
    assert compute_ngrams(page_count=0) == {}


def test_tagged_and_untagged_reference_rows_are_not_summed(compute_ngrams, tmp_path):
    tagged = {"hot_ADJ air_NOUN": 70, "Hot_ADJ air_NOUN": 20, "hot_ADJ tap_NOUN": 6, "head_NOUN of_ADP state_NOUN": 4}
    untagged = {"hot air": 500, "rule of the road": 9, "hot spring": 30}
    skipped = {"hot_ADJ air": 400, "_ADJ_ air_NOUN": 900, "the_DET air_NOUN": 800, "air": 1000, "air and water": 5}
    batches = [pa.table({"ngram": [*rows], "count": [*rows.values()]}) for rows in (tagged, skipped, untagged)]
    assert write_pattern_counts(batches, tmp_path / "reference") == 7
    result = compute_ngrams([[("J_N", "hot air", 2), ("N_of_DT_N", "rule of the road", 1)]], [tmp_path / "reference"])
    assert {key: (row["frequency"], row["reference_frequency"]) for key, row in result.items()} == {
        ("J_N", "hot air"): (2, 90),
        ("J_N", "hot tap"): (0, 6),
        ("N_of_N", "head of state"): (0, 4),
        ("N_of_DT_N", "rule of the road"): (1, 9),
        ("untagged", "hot spring"): (0, 30),
    }
    assert result["J_N", "hot air"]["reference_slope1"] == pytest.approx((90 - 6) / 100)
    assert result["J_N", "hot air"]["alpha1"] > 89
