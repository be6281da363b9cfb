"""Takes a rule's rewrite on to its end, where it would read badly half way."""

from collections.abc import Callable, Iterator
from itertools import islice

from unknot.change.edits import Change
from unknot.core.source import parse
from unknot.gate.policy.readability import reads_worse
from unknot.program.metrics import cyclomatic
from unknot.refactor.rules import Rewrite

Rewrites = Callable[[str], Iterator[Rewrite]]
_MOST_STEPS, _MOST_TRIED = 2, 2


def finished(original: str, before: str, after: str, rewrites: Rewrites) -> str:
    """`after`, or if that reads worse than `original`, a further rewrite of it that does not."""
    versions = [after]
    for steps in range(_MOST_STEPS + 1):
        for code in versions:
            if not reads_worse(original, code):
                return code
        if steps < _MOST_STEPS:
            further = (each for code in versions for each in _further(before, code, rewrites))
            versions = list(islice(further, _MOST_TRIED))
    return after


def _further(before: str, code: str, rewrites: Rewrites) -> Iterator[str]:
    """The rewrites that change a line which is new since `before`."""
    new = {row for edit in Change(before, code).edits for row in edit.new_rows}
    cc = cyclomatic(parse(code))
    for each in rewrites(code):
        if cyclomatic(parse(each.code)) <= cc and new & Change(code, each.code).old_rows:
            yield each.code
