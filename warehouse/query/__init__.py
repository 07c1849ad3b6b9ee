"""Read-only queries behind the commands."""
