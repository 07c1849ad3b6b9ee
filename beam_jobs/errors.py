"""Errors that commands report in one line, without a traceback."""


class InputError(Exception):
    """A permanent error: an input is unusable, so a retry would fail too. The message names the input and the cause."""


class ConfigurationError(InputError):
    """A setting is invalid, or conflicts with another setting."""


class TransientError(Exception):
    """An error that a retry may resolve, such as a crashed worker, a full disk or a dropped connection."""
