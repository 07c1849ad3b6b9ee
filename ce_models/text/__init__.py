"""Language-independent text processing: normalization, tokens, hashes, sentences and windows."""
