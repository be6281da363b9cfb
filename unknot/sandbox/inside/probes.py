"""What a program with probes reports to. `behaviour.coverage` puts them in, and reads the marks."""

from __future__ import annotations

import builtins
import sys


class TooLong(BaseException):
    """The input takes too many steps to be worth trying. Counting keeps that repeatable."""


def _name(kind: type) -> str:
    return kind.__name__ if kind in (int, float, str) else "other"


class Probes:
    def __init__(self, steps: int) -> None:
        self.steps_left = steps
        self._ran: dict[int, int] = {}
        self._outcomes: tuple[set[int], set[int]] = (set(), set())
        self._boundaries: set[tuple[int, float]] = set()
        self._orders: set[tuple[int, int]] = set()
        self._types: set[tuple[int, type, type]] = set()
        self._gaps: dict[int, float] = {}
        self._last: object = None
        self._link = 0
        vars(builtins).update(
            __ran__=self._ran,
            __step__=self.step,
            __branch__=self.branch,
            __operand__=self.operand,
            __compared__=self.compared,
            __caught__=self.caught,
        )

    def step(self, site: int) -> bool:
        self.steps_left -= 1
        if self.steps_left < 0:
            raise TooLong
        self._ran[site] = 1
        return True

    def branch(self, site: int, condition: object) -> object:
        self._outcomes[bool(condition)].add(site)
        return condition

    def operand(self, value: object, site: int = 0, earlier: int = 0) -> object:
        """Notes how near the two sides of a comparison came. A left side has no site.

        In a chain, to get here the `earlier` link has held.
        """
        left, self._last, self._link = self._last, value, site
        if earlier:
            self._outcomes[True].add(earlier)
        if not site:
            return value
        self._types.add((site, type(left), type(value)))
        if type(left) is str and type(value) is str:
            self._orders.add((site, (left > value) - (left < value)))
        elif type(left) in (int, float) and type(value) in (int, float):
            try:
                gap = value - left  # type: ignore[operator]
            except OverflowError:
                return value
            self._orders.add((site, (gap < 0) - (gap > 0)))
            if gap in (-1, 0, 1):
                self._boundaries.add((site, gap))
            if abs(gap) < abs(self._gaps.get(site, 1e18)):
                self._gaps[site] = gap
        return value

    def compared(self, result: object) -> object:
        """A result that is no truth value, such as an array, decides no branch here."""
        self.steps_left -= 1
        if self.steps_left < 0:
            raise TooLong
        if result is not True:
            self._outcomes[False].add(self._link)
        if result is not False:
            self._outcomes[True].add(self._link)
        return result

    def caught(self, site: int, kind: type) -> None:
        if isinstance(sys.exception(), kind):
            self._ran[site] = 1

    def marks(self) -> str:
        false, true = self._outcomes
        found = [f"{site}>" for site in self._ran]
        found += [f"{site}+" for site in true] + [f"{site}-" for site in false]
        found += [f"{site}:{_name(left)},{_name(right)}" for site, left, right in self._types]
        found += [f"{site}{'LEG'[order + 1]}" for site, order in self._orders]
        return " ".join(found + [f"{site}={int(gap)}" for site, gap in self._boundaries])

    def gaps(self) -> str:
        return " ".join([f"{site}:{gap}" for site, gap in self._gaps.items()])
