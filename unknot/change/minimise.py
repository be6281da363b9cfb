"""Takes a change apart: its needless edits, its sound parts, and the steps that lead to it."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, chain, combinations, islice
from typing import Protocol

from unknot.change.edits import Change, Edits

Passes = Callable[[Sequence[str]], Collection[str]]
"""Those of the versions that will do, or at least the smallest. Some may not compile."""
Size = Callable[[str], int]

_MOST_TRIES, _MOST_ROUNDS, _MOST_GROUPS = 12, 12, 250
_FAILING = 1000  # added to the size of a whole change that does not pass


class Divisible(Protocol):
    """A change whose edits can be taken or left one by one."""

    @property
    def whole(self) -> Edits: ...

    @property
    def groups(self) -> Sequence[Edits]:
        """Sets of edits that may well stand or fall together."""

    def apply(self, chosen: Collection[int]) -> str: ...

    def variants(self, kept: Edits, choices: Iterable[Edits]) -> Iterator[tuple[Edits, str]]:
        """Each choice that is worth trying in place of `kept`, with its text."""


@dataclass
class _Draft:
    change: Divisible
    kept: Edits
    size: int
    spare: list[Edits]
    """Groups that could each be left out, the greatest saving first."""
    history: list[str]


def minimise(
    changes: Sequence[Divisible], passes: Passes, size: Size, width: int = 1
) -> list[list[str]]:
    """For each change: its whole result, then ever smaller versions that pass.

    A change that fails as a whole may have a part that passes. All changes go through a round in
    one batch, and only the `width` that promise to end smallest go on to the next.
    """
    wholes = [change.apply(change.whole) for change in changes]
    passed = passes(wholes)
    going = drafts = [
        _Draft(change, change.whole, size(code) + (0 if code in passed else _FAILING), [], [code])
        for change, code in zip(changes, wholes, strict=True)
    ]
    for round_ in range(_MOST_ROUNDS):
        options = [_smaller(draft, size, is_first=not round_) for draft in going]
        passed = set(passes([code for each in options for code in each]))
        moved = [d for d, each in zip(going, options, strict=True) if _advance(d, each, passed)]
        if not (going := sorted(moved, key=_expected_size)[:width]):
            break
    return [draft.history for draft in drafts]


def _smaller(draft: _Draft, size: Size, is_first: bool) -> dict[str, tuple[int, Edits]]:
    found = {}
    for chosen, code in draft.change.variants(draft.kept, dict.fromkeys(_choices(draft, is_first))):
        if (new_size := size(code), len(chosen)) < (draft.size, len(draft.kept)):
            found[code] = new_size, chosen
    return found


def _choices(draft: _Draft, is_first: bool) -> Iterator[Edits]:
    groups = draft.change.groups[:_MOST_GROUPS]
    if len(draft.spare) > 1:
        yield from accumulate(draft.spare, frozenset.difference, initial=draft.kept)
        yield from (draft.kept - group for group in draft.spare)
        return
    yield from (draft.kept - group for group in groups)
    if is_first:
        yield from groups


def _advance(draft: _Draft, options: dict[str, tuple[int, Edits]], passed: Collection[str]) -> bool:
    """Takes the smallest option that passes. False once a whole round has found none."""
    good = sorted((code for code in options if code in passed), key=lambda code: options[code][0])
    if not good:
        was_partial, draft.spare = len(draft.spare) > 1, []
        return was_partial
    before = draft.kept
    draft.size, draft.kept = options[good[0]]
    draft.history.append(good[0])
    spare = ((before - options[code][1]) & draft.kept for code in good[1:])
    draft.spare = [group for group in dict.fromkeys(spare) if group]
    return True


def _expected_size(draft: _Draft) -> float:
    """The size that would be left if all that can go alone could go together."""
    needed = draft.kept.difference(*draft.spare)
    return draft.size * (len(needed) + 1) / (len(draft.kept) + 1)


def parts(before: str, after: str) -> Iterator[str]:
    """A change that fails as a whole may hold edits that are sound. Some results do not compile."""
    change = Change(before, after)
    for group in change.groups[:_MOST_TRIES] if len(change.groups) > 1 else ():
        yield from (change.apply(change.whole - group), change.apply(group))


def split(before: str, after: str, is_step: Callable[[str, str], bool]) -> Iterator[str]:
    """The versions between the two, each a small step from the last."""
    change = Change(before, after)
    left, done, last = change.groups, Edits(), before
    while len(left) > 1:
        steps = (s for s in _small_sets(left) if is_step(last, change.apply(done.union(*s))))
        if (step := next(steps, None)) is None:
            return
        done = done.union(*step)
        left = [group for group in left if group not in step]
        yield (last := change.apply(done))


def _small_sets(groups: Sequence[Edits]) -> Iterator[tuple[Edits, ...]]:
    sizes = range(1, min(len(groups), 4))
    return islice(chain.from_iterable(combinations(groups, n) for n in sizes), 2 * _MOST_TRIES)
