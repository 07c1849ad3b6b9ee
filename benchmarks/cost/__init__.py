"""Benchmarks of whether a command's time and disk usage follow the amount of work."""
