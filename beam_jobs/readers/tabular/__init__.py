"""Readers of CSV, TSV, JSON and Parquet files, in which each row is a document."""
