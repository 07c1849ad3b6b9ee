"""The name of a model's weight file, for readers with and without PyTorch."""

WEIGHTS_FILE = "weights.safetensors"
