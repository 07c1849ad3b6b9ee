"""The exceptions of this package."""


class ModelError(Exception):
    """A model cannot be found, loaded, trained or evaluated. The message is written for the user."""


class ServerUnavailableError(ModelError):
    """The server behind a model is unreachable or overloaded. The error is transient."""


class DeviceMemoryError(ModelError):
    """A GPU is out of memory. The error is transient, because other processes may hold the memory."""

    def __str__(self) -> str:
        return f"The GPU has too little free memory for {self.args[0]}. Reduce --workers-per-gpu, or use --device cpu."
