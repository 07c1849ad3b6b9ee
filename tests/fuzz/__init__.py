"""Seeded fuzzing of the wikitext renderer and of every reader of user-supplied files."""
