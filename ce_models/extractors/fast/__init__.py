"""The `fast` architecture: a small convolutional span scorer over rule-based tokens."""
