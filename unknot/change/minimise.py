"""Takes a change apart: its needless edits, its sound parts, and the steps that lead to it."""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain, combinations, islice

from unknot.change.edits import Change

Test = Callable[[str], bool]
"""Says whether a version will do. It may be given code that does not compile."""

_MOST_TRIES = 12


def trim(before: str, after: str, as_good: Test) -> str:
    """`after` without the edits that it can do without."""
    change = Change(before, after)
    kept = set(range(len(change.edits)))
    for group in change.groups()[:_MOST_TRIES]:
        if kept - group and as_good(change.apply(kept - group)):
            kept -= group
    return change.apply(kept)


def parts(before: str, after: str) -> Iterator[str]:
    """A change that fails as a whole may hold edits that are sound. Some results do not compile."""
    change = Change(before, after)
    groups = change.groups()
    everything = frozenset(range(len(change.edits)))
    for group in groups[:_MOST_TRIES] if len(groups) > 1 else ():
        yield from (change.apply(everything - group), change.apply(group))


def split(before: str, after: str, passes: Test) -> list[str]:
    """The versions on the way, each a small step from the last. The final one is `after`."""
    change = Change(before, after)
    left, done, versions = change.groups(), frozenset[int](), []
    while len(left) > 1:
        steps = (s for s in _small_sets(left) if passes(change.apply(done.union(*s))))
        if (step := next(steps, None)) is None:
            break
        done = done.union(*step)
        left = [group for group in left if group not in step]
        versions.append(change.apply(done))
    return [*versions, after]


def _small_sets(groups: Sequence[frozenset[int]]) -> Iterator[tuple[frozenset[int], ...]]:
    sizes = range(1, min(len(groups), 4))
    return islice(chain.from_iterable(combinations(groups, n) for n in sizes), 2 * _MOST_TRIES)
