"""A token bucket for each key or signed-on user. Each server counts for itself."""

import math
import threading
import time

from unknot.serving.refusals import BusyError

_MINUTE = 60


class Rates:
    def __init__(self, a_minute: int) -> None:
        self._a_minute = a_minute
        self._full_at: dict[str, float] = {}
        self._swept = time.monotonic()
        self._lock = threading.Lock()

    def spend(self, who: str, requests: float) -> None:
        """A minute's worth may come at once."""
        with self._lock:
            now = time.monotonic()
            if now > self._swept + _MINUTE:
                self._full_at = {name: at for name, at in self._full_at.items() if at > now}
                self._swept = now
            owed = max(0, self._full_at.get(who, now) - now) + requests * _MINUTE / self._a_minute
            if owed > _MINUTE:
                limit = f"the limit is {self._a_minute} requests a minute"
                raise BusyError(limit, math.ceil(owed - _MINUTE))
            self._full_at[who] = now + owed
