"""Undoes every part of a patch that is not needed."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import accumulate

from unknot.core.repair_settings import Proposer
from unknot.repair.search import Search
from unknot.repair.text.outline import flaws
from unknot.repair.text.patch import Edits, Patch

_MOST_STARTS, _MOST_ROUNDS, _MOST_GROUPS = 3, 12, 250


@dataclass
class _Draft:
    patch: Patch
    kept: Edits
    distance: int
    spare: list[Edits]
    """Groups that could each be left out, the greatest saving first."""
    history: list[str]
    """The versions on the way, each nearer than the last."""


def offer_trimmed(search: Search, pairs: Iterable[tuple[str, str]], source: Proposer) -> None:
    """Offers versions between each (before, after), with as few of its edits as may be.

    An `after` that fails may have a part that works. Trimming asks only the most telling probes,
    so it starts again if another one tells on its result.
    """
    search.take_turn("undoing what is not needed")
    patches = [Patch(before, after) for before, after in dict.fromkeys(pairs)]
    whole = [patch.apply(patch.edits) for patch in patches]
    versions = whole
    for _ in range(_MOST_STARTS if search.settings.trim and patches else 0):
        versions = _trimmed(search, patches, whole)
        nearest = min(search.promising(versions), key=search.distance, default=None)
        if not nearest or search.distance(nearest) >= search.bound or search.working([nearest]):
            break
        search.only_fit_tests = True
    search.offer(versions, source)


def _trimmed(search: Search, patches: list[Patch], whole: list[str]) -> list[str]:
    """All go through a round together, since a fork costs as much as dozens of versions."""
    width = max(1, search.settings.effort // 8)
    working = search.promising(whole)
    drafts = [
        _Draft(patch, patch.edits, search.distance(code) + 1000 * (code not in working), [], [code])
        for patch, code in zip(patches, whole, strict=True)
    ]
    going = drafts
    for round_ in range(_MOST_ROUNDS):
        search.runtime.check_open()
        options = [_nearer(search, draft, is_first=not round_) for draft in going]
        passed = set(search.promising(code for each in options for code in each))
        moved = [d for d, each in zip(going, options, strict=True) if _advance(d, each, passed)]
        if not (going := sorted(moved, key=_hope)[:width]):
            break
    return [code for draft in drafts for code in draft.history]


def _nearer(search: Search, draft: _Draft, is_first: bool) -> dict[str, tuple[int, Edits]]:
    most_flaws = max(search.own_flaws, flaws(draft.patch.lines(draft.kept)))
    found = {}
    for chosen in dict.fromkeys(_choices(draft, is_first)):
        if flaws(lines := draft.patch.lines(chosen)) <= most_flaws:
            far = search.distance(code := draft.patch.write(lines))
            if (far, len(chosen)) < (draft.distance, len(draft.kept)):
                found[code] = far, chosen
    return found


def _choices(draft: _Draft, is_first: bool) -> Iterator[Edits]:
    groups = draft.patch.groups[:_MOST_GROUPS]
    if len(draft.spare) > 1:
        yield from accumulate(draft.spare, frozenset.difference, initial=draft.kept)
        yield from (draft.kept - group for group in draft.spare)
        return
    yield from (draft.kept - group for group in groups)
    if is_first:
        yield from groups


def _advance(draft: _Draft, options: dict[str, tuple[int, Edits]], passed: set[str]) -> bool:
    """Takes the nearest option that works. False once a whole round has found none."""
    good = sorted((code for code in options if code in passed), key=lambda code: options[code][0])
    if not good:
        was_partial, draft.spare = len(draft.spare) > 1, []
        return was_partial
    before = draft.kept
    draft.distance, draft.kept = options[good[0]]
    draft.history.append(good[0])
    spare = ((before - options[code][1]) & draft.kept for code in good[1:])
    draft.spare = [group for group in dict.fromkeys(spare) if group]
    return True


def _hope(draft: _Draft) -> float:
    """The distance that would be left if all that can go alone could go together."""
    needed = draft.kept.difference(*draft.spare)
    return draft.distance * (len(needed) + 1) / (len(draft.kept) + 1)
