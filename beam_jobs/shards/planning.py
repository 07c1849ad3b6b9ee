"""Select pages within a character budget, and group them into shards."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from beam_jobs.shards.documents import DocumentShard
from warehouse.query.page_index import PageLocation

_HELD_OUT_SPLITS = ("development", "test")
_MAX_DEVELOPMENT_CHARACTERS = 10_000_000


def take_pages(pages: Iterable[PageLocation], max_characters: float) -> Iterator[PageLocation]:
    """Yield `pages` until their total length reaches `max_characters`, including the page that crosses it."""
    for page in pages:
        if max_characters <= 0:
            return
        max_characters -= page.character_count
        yield page


def select_split(pages: Iterable[PageLocation], split: str, max_characters: float) -> list[PageLocation]:
    """Apply `take_pages` to the pages of `split`."""
    return list(take_pages((page for page in pages if page.split == split), max_characters))


def select_development_pages(pages: Iterable[PageLocation]) -> list[PageLocation]:
    """Return the tagged development pages on which thresholds and checkpoints are chosen."""
    return select_split((page for page in pages if page.tagged_part), "development", _MAX_DEVELOPMENT_CHARACTERS)


def select_pages_to_tag(pages: Sequence[PageLocation], max_characters: int) -> list[PageLocation]:
    """Return development and test pages for up to a quarter of `max_characters` each, and others for the remainder."""
    held_out = [page for split in _HELD_OUT_SPLITS for page in select_split(pages, split, max_characters / 4)]
    remainder = max(max_characters - count_characters(held_out), max_characters / 2)
    return [*held_out, *take_pages((page for page in pages if page.split not in _HELD_OUT_SPLITS), remainder)]


def count_characters(pages: Iterable[PageLocation]) -> int:
    return sum(page.character_count for page in pages)


def plan_page_shards(pages: Iterable[PageLocation], shard_characters: int) -> list[DocumentShard]:
    """Group `pages` into shards of about `shard_characters`, each within one part.

    The largest shards come first, so that a job does not end with one worker on a long shard.
    """
    groups: dict[tuple[Path, int], list[PageLocation]] = defaultdict(list)
    offsets: dict[Path, int] = defaultdict(int)
    for page in pages:
        groups[page.part, offsets[page.part] // shard_characters].append(page)
        offsets[page.part] += page.character_count
    return sorted(map(_create_shard, groups.values()), key=lambda shard: -shard.character_count)


def _create_shard(pages: Sequence[PageLocation]) -> DocumentShard:
    return DocumentShard(
        part=pages[0].part,
        versions=tuple(page.version for page in pages),
        character_count=count_characters(pages),
        tagged_parts=tuple(sorted({page.tagged_part for page in pages if page.tagged_part})),
        label_parts=tuple(sorted({page.label_part for page in pages if page.label_part})),
    )
