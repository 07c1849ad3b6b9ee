"""Readers of text, Markdown, HTML, PDF and Word files, each of which is one document."""
