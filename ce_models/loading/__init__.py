"""Find, describe and load model directories."""
