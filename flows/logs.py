"""Route the log records of Conceptmill's packages. Modules only call `logging.getLogger(__name__)`."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

_PACKAGES = ("beam_jobs", "ce_models", "flows", "warehouse")


@contextmanager
def send_logs(*handlers: logging.Handler) -> Iterator[None]:
    """Also send each record of level INFO or higher to `handlers`, until the block exits."""
    loggers = list(map(logging.getLogger, _PACKAGES))
    saved_states = [(logger, logger.handlers, logger.level, logger.propagate) for logger in loggers]
    for logger in loggers:
        logger.handlers = [*logger.handlers, *handlers]
        logger.setLevel(logging.INFO)
        # Beam and Prefect add handlers to the root logger, which would repeat each message.
        logger.propagate = False
    try:
        yield
    finally:
        for logger, saved_handlers, level, propagate in saved_states:
            logger.handlers, logger.propagate = saved_handlers, propagate
            logger.setLevel(level)
