"""Training and inference on a GPU. Only `export` needs more than the libraries of the standalone trainer."""
