"""Compare predicted spans with gold spans."""
