"""Decides which stored documents the records of an input file correspond to."""
