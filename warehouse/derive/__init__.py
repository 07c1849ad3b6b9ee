"""Tables that are computed in SQL from stored parts."""
