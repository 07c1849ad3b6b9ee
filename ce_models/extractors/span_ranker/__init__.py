"""Nested term extraction by classifying and ranking spans, after Gao and Yuan (2019)."""
