"""A time by which this thread's work must end, for code that is far from whoever set it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from math import inf

_LEFT: ContextVar[Callable[[], float]] = ContextVar("seconds_left", default=lambda: inf)


class OutOfTimeError(Exception):
    """Whoever set the deadline catches it."""


@contextmanager
def deadline(seconds_left: Callable[[], float]) -> Iterator[None]:
    token = _LEFT.set(seconds_left)
    try:
        yield
    finally:
        _LEFT.reset(token)


def time_left() -> float:
    """Seconds. It raises if there are none."""
    if (left := _LEFT.get()()) <= 0:
        raise OutOfTimeError
    return left
