from pathlib import Path

import pytest

from beam_jobs.shards.planning import plan_page_shards, select_pages_to_tag, take_pages
from warehouse.query.page_index import PageLocation


def create_page(version, character_count=10, split="training", part="a", tagged_part=None):
    return PageLocation(version, split, character_count, Path(part), tagged_part and Path(tagged_part), None)


@pytest.mark.parametrize(("max_characters", "expected_count"), [(0, 0), (1, 1), (20, 2), (21, 3), (99, 4)])
def test_take_pages_includes_page_that_crosses_limit(max_characters, expected_count):
    pages = list(map(create_page, range(4)))
    assert list(take_pages(pages, max_characters)) == pages[:expected_count]


def test_oversized_held_out_pages_leave_half_of_tagging_budget():
    pages = [*map(create_page, range(10)), create_page(10, 500, "test"), create_page(11, 500, "development")]
    assert [page.version for page in select_pages_to_tag(pages, 40)] == [11, 10, 0, 1]


def test_shards_stay_within_parts_and_are_sorted_by_size():
    pages = [create_page(0, tagged_part="t"), create_page(1, 50, part="b"), create_page(2), create_page(3)]
    assert [
        (shard.part.name, shard.versions, shard.character_count, shard.tagged_parts)
        for shard in plan_page_shards(pages, 20)
    ] == [("b", (1,), 50, ()), ("a", (0, 2), 20, (Path("t"),)), ("a", (3,), 10, ())]
