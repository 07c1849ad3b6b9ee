"""Group items into batches by size. This module imports only the standard library."""

from collections.abc import Callable, Iterable, Iterator


def batch_by_size[Item](items: Iterable[Item], get_size: Callable[[Item], int], min_size: int) -> Iterator[list[Item]]:
    """Yield lists of consecutive `items`, each ending with the item that brings its total size to `min_size`.

    The last list may be smaller. Part keys depend on these boundaries.
    """
    batch: list[Item] = []
    total_size = 0
    for item in items:
        batch.append(item)
        total_size += get_size(item)
        if total_size >= min_size:
            yield batch
            batch, total_size = [], 0
    if batch:
        yield batch
