"""Linguistic annotation: rule-based sentences, and Penn tags and named entities from spaCy."""
