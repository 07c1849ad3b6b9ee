"""Ranking of the concepts of a document by what the document is about."""
