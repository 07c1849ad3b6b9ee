"""English stop words and plural rules."""
