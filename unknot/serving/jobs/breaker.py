"""Whether the engine works, as the last job to use it found."""

import threading
import time

_PAUSE_SECONDS = 5


class Breaker:
    """While the engine is down, one job tries it now and then, and the others do not wait."""

    def __init__(self) -> None:
        self.up = True
        self._next_try = 0.0
        self._lock = threading.Lock()

    def may_try(self) -> bool:
        with self._lock:
            if due := not self.up and time.monotonic() >= self._next_try:
                self._next_try = time.monotonic() + _PAUSE_SECONDS
            return self.up or due

    def report(self, up: bool) -> None:
        with self._lock:
            self.up, self._next_try = up, time.monotonic() + _PAUSE_SECONDS
