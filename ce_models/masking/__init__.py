"""Repair a text and mask its non-prose before extraction, without changing any offset."""
