"""Merging an input that has been read into a corpus."""
