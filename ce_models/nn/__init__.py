"""PyTorch layers, devices and vocabularies that several networks share."""
