"""What the behaviour gate's rewritten programs and calls report to. See `behaviour.instrument`."""

from __future__ import annotations

import builtins

from .values import show

MOST_STEPS = 20_000
_RAISE = compile("raise", "", "exec").co_code[2]  # importing `opcode` would slow every start


class TooLong(BaseException):
    """The input takes too many steps to be worth trying. Counting keeps that repeatable."""


class Probes:
    def __init__(self, path: str) -> None:
        self.wording: list[str] = []
        """Prompts that are not shown, and the messages of exceptions."""
        self._path = path
        self._values: list[str] = []
        self.steps = 0
        self.marks: set[str] = set()
        self.gaps: dict[str, float] = {}
        self._arguments: list[tuple[object, str]] = []
        self._last: object = None
        vars(builtins).update(
            __branch__=self.branch,
            __operand__=self.operand,
            __argument__=self.argument,
            __value__=self.value,
            __raised__=self.raised,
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

    def value(self, value: object) -> None:
        self._values.append(show(value, True))

    def raised(self, fault: Exception) -> bool:
        """What the program raises in so many words is its answer, and no failure."""
        last = fault.__traceback__
        while last and last.tb_next:
            last = last.tb_next
        if not last or last.tb_frame.f_code.co_filename != self._path:
            return False
        code = last.tb_frame.f_code.co_code
        if code[last.tb_lasti] != _RAISE or isinstance(fault, AssertionError):
            return False
        self._values.append(f"<raised {type(fault).__name__}>")
        self.wording.append(show(fault.args, True))
        return True

    def values(self) -> str:
        return ", ".join(self._values)

    def mutations(self) -> str:
        """A line for each argument: what it has become, or nothing if it is as it was."""
        now = [(show(value, True), before) for value, before in self._arguments]
        return "\n".join("" if new == old else new.replace("\n", " ") for new, old in now)
