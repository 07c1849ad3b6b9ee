"""Language-specific word lists and rules, one package per language."""

ENGLISH = "en"
