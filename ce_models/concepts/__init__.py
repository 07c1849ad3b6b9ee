"""Group mentions into concepts: keys, abbreviations and term lookup."""
