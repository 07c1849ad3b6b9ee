"""Readers that turn input files into shards, and shards into records."""
