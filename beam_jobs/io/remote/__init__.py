"""Objects behind fsspec URLs: listing them, reading their byte ranges, and caching local copies."""
