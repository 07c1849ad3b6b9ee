"""Assigns wiki pages to the training, validation, development and test splits."""

from xxhash import xxh3_64_intdigest

# Shvets and Wanner (4.1), in thousands of pages.
_SPLIT_WEIGHTS = {"training": 220, "validation": 30, "development": 7, "test": 7}
_SPLIT_BY_BUCKET = [split for split, weight in _SPLIT_WEIGHTS.items() for _ in range(weight)]


def assign_split(page_id: str) -> str:
    """Return the split of `page_id`. It depends only on the id, so an edited or renamed page keeps its split."""
    return _SPLIT_BY_BUCKET[xxh3_64_intdigest(page_id.encode()) % len(_SPLIT_BY_BUCKET)]
