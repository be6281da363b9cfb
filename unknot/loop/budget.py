"""The time that one answer may take."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

# Shares of the budget
_FOR_CHECKING = 0.08
_OVERTIME = 0.08
_TO_FINISH = 0.04
_FOR_STARTING = 0.5


class Budget:
    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._end = time.monotonic() + seconds
        self._overtime = 0.0

    @property
    def left(self) -> float:
        return self._end + self._overtime - time.monotonic()

    @property
    def left_for_runs(self) -> float:
        """A check that is under way gets a little longer. Then its run in the jail is ended."""
        return self.left + _TO_FINISH * self._seconds

    @property
    def allows_sampling(self) -> bool:
        """The model stops early enough for its samples to be checked."""
        return time.monotonic() < self._end - _FOR_CHECKING * self._seconds

    def allow_overtime(self) -> None:
        """Time to present what was found."""
        self._overtime = max(0, time.monotonic() - self._end) + _OVERTIME * self._seconds

    @contextmanager
    def starting_model(self) -> Iterator[None]:
        """A download, or vLLM's launch, would use up any budget, so only a share of it counts."""
        started = time.monotonic()
        yield
        self._end += max(0, time.monotonic() - started - _FOR_STARTING * self._seconds)
