"""What the behaviour gate's rewritten programs and calls report to. See `behaviour.instrument`."""

from __future__ import annotations

import builtins

from .values import show

MOST_STEPS = 20_000


class TooLong(BaseException):
    """The input takes too many steps to be worth trying. Counting keeps that repeatable."""


class Probes:
    def __init__(self) -> None:
        self.steps = 0
        self.marks: set[str] = set()
        self.gaps: dict[str, float] = {}
        self._arguments: list[tuple[object, str]] = []
        self._last: object = None
        vars(builtins).update(
            __branch__=self.branch, __operand__=self.operand, __argument__=self.argument
        )

    def branch(self, site: str, condition: object = True) -> bool:
        self.steps += 1
        if self.steps > MOST_STEPS:
            raise TooLong
        taken = bool(condition)
        self.marks.add(site + "+" if taken else site + "-")
        return taken

    def operand(self, site: str, value: object) -> object:
        """Notes how near the two sides of a comparison came. A left side has no site."""
        left, self._last = self._last, value
        if site and type(left) in (int, float) and type(value) in (int, float):
            try:
                gap = value - left  # type: ignore[operator]
            except OverflowError:
                return value
            if gap in (-1, 0, 1):
                self.marks.add(f"{site}={gap:.0f}")
            if abs(gap) < abs(self.gaps.get(site, 1e18)):
                self.gaps[site] = gap
        return value

    def argument(self, value: object) -> object:
        self._arguments.append((value, show(value, True)))
        return value

    def mutations(self) -> str:
        """A line for each argument: what it has become, or nothing if it is as it was."""
        now = [(show(value, True), before) for value, before in self._arguments]
        return "\n".join(after.replace("\n", " ") * (after != before) for after, before in now)
