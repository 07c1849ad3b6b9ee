"""The DuckDB views over a manifest, their publication, and connections to them."""
