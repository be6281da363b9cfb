"""Many groups describe each duplicate. This keeps one."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from unknot.clones.groups import CloneKind
from unknot.clones.runs import Copies, Detail, Segment, are_alike, kind_of

_COVERED = 0.7
_MOST_PARTS = 3
_Lines = dict[tuple[str, int], list[int]]
"""For a file's line, the numbers of the kept groups on it."""


def select(groups: Iterable[Copies]) -> list[tuple[Copies, list[Copies]]]:
    """The groups that no better one covers, each with the closer copies that lie within it."""
    kinds = {group: kind_of(group) for group in groups}
    kept: list[tuple[Copies, list[Copies]]] = []
    at: _Lines = defaultdict(list)
    for group in sorted(kinds, key=lambda group: _rank(group, kinds[group])):
        covers = set.intersection(*(_covering(run, at) for run in group))
        if not covers:
            for run in group:
                for line in range(run.head.start, run.tail.end + 1):
                    at[run.source.file, line].append(len(kept))
            kept.append((group, []))
        elif kinds[group] is not CloneKind.EDITED:
            cover, parts = kept[min(covers)]
            if len(parts) < _MOST_PARTS and all(_is_within(run, cover) for run in group):
                parts.append(group)
    return kept


def _rank(group: Copies, kind: CloneKind) -> tuple[float, list[tuple[str, int, int]]]:
    """By the code that is repeated. A looser group must be clearly the larger to win."""
    closeness = (
        0.8 if kind is CloneKind.EDITED else 1 if are_alike(group, Detail.ANCHORED) else 0.85
    )
    repeated = (len(group) - 1) * sum(run.tokens for run in group) / len(group)
    return -closeness * repeated, [run.position for run in group]


def _covering(run: Segment, at: _Lines) -> set[int]:
    """The kept groups that hold most of its lines, in one copy or in several."""
    lines = range(run.head.start, run.tail.end + 1)
    held = Counter(group for line in lines for group in at.get((run.source.file, line), ()))
    return {group for group, count in held.items() if count >= _COVERED * len(lines)}


def _is_within(run: Segment, others: Sequence[Segment]) -> bool:
    return any(
        other.source is run.source
        and other.head.low <= run.head.low
        and run.tail.high <= other.tail.high
        for other in others
    )
