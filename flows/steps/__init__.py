"""The steps, as plain functions. Each does nothing when its result is already there."""
