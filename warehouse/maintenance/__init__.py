"""Compaction, garbage collection and repair."""
