"""Output formats: rows, exports, TBX and the HTML report."""
