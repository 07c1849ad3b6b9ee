"""The application layer: steps, their Prefect orchestration, and the command line."""
