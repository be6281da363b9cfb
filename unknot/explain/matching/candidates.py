"""Choosing pairs without comparing everything with everything."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import TypeVar

T = TypeVar("T")

_CANDIDATES = 6
_REACH = 12  # of the holders of a common feature, only the nearest are counted


def likely_pairs(
    old: Sequence[T], new: Sequence[T], features: Callable[[T], Iterable[Hashable]]
) -> Iterator[tuple[T, T]]:
    """For each old item, the few new ones that share most with it. The time is linear."""
    if min(len(old), len(new)) <= _CANDIDATES:
        yield from ((a, b) for a in old for b in new)
        return
    holders: dict[Hashable, list[int]] = defaultdict(list)
    for at, item in enumerate(new):
        for feature in dict.fromkeys(features(item)):
            holders[feature].append(at)
    for at, item in enumerate(old):
        here, shared = at * len(new) // len(old), defaultdict[int, float](float)
        for feature in dict.fromkeys(features(item)):
            found = holders.get(feature, [])
            middle = bisect_left(found, here)
            for other in found[max(0, middle - _REACH) : middle + _REACH]:
                shared[other] += 1 / len(found)
        ranked = sorted(shared, key=lambda other: (-shared[other], abs(other - here)))
        yield from ((item, new[other]) for other in ranked[:_CANDIDATES])


def best_pairs(scored: Iterable[tuple[float, T, T]]) -> dict[T, T]:
    """One to one, the highest score first. A score of zero is a refusal."""
    pairs: dict[T, T] = {}
    taken = set()
    for score, old, new in sorted(scored, key=lambda each: -each[0]):
        if score and old not in pairs and new not in taken:
            pairs[old] = new
            taken.add(new)
    return pairs


def equal_pairs(old: Iterable[T], new: Iterable[T], key: Callable[[T], Hashable]) -> dict[T, T]:
    """Pairs the first with the first, and so on, of the items that have one key."""
    waiting: dict[Hashable, list[T]] = defaultdict(list)
    for item in reversed(list(new)):
        waiting[key(item)].append(item)
    return {item: found.pop() for item in old if (found := waiting.get(key(item)))}


def overlap(old: Iterable[Hashable], new: Iterable[Hashable]) -> float:
    """The share that two collections have in common."""
    a, b = Counter(old), Counter(new)
    return 2 * (a & b).total() / (a.total() + b.total() or 1)


def in_order(positions: Sequence[int]) -> set[int]:
    """The longest rising subsequence of distinct numbers."""
    ends: list[int] = []
    previous: dict[int, int | None] = {}
    for position in positions:
        at = bisect_left(ends, position)
        previous[position] = ends[at - 1] if at else None
        ends[at : at + 1] = [position]
    kept, last = set(), ends[-1] if ends else None
    while last is not None:
        kept.add(last)
        last = previous[last]
    return kept
