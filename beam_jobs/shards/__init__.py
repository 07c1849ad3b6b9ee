"""Picklable descriptions of stored documents, and their planning."""
