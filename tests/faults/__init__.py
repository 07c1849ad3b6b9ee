"""A seeded fault run. After each fault the warehouse must be in its old or its new state, and a rerun must succeed."""
