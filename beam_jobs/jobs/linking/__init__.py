"""The jobs that learn a linker from a wiki."""
