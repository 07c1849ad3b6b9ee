"""File access that does not depend on a format: discovery, hashing, decoding and downloads."""
