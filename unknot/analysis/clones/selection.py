"""Many groups describe each duplicate. This keeps one."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from unknot.analysis.clones.findings import Kind
from unknot.analysis.clones.runs import Group, Level, Run, are_alike, kind_of

_COVERED = 0.7
_MOST_PARTS = 3
_Lines = dict[tuple[str, int], list[tuple[int, Run]]]
"""For a file's line, the kept runs on it, each with its group's number."""


def select(groups: Iterable[Group]) -> list[tuple[Group, list[Group]]]:
    """The groups that no better one covers, each with the closer copies that lie within it."""
    kinds = {group: kind_of(group) for group in groups}
    kept: list[tuple[Group, list[Group]]] = []
    at: _Lines = defaultdict(list)
    for group in sorted(kinds, key=lambda group: _rank(group, kinds[group])):
        covers = set.intersection(*(_covering(run, at) for run in group))
        if not covers:
            for run in group:
                for line in range(run.head.start, run.tail.end + 1):
                    at[run.outline.file, line].append((len(kept), run))
            kept.append((group, []))
        elif kinds[group] is not Kind.EDITED:
            cover, parts = kept[min(covers)]
            if len(parts) < _MOST_PARTS and all(_is_within(run, cover) for run in group):
                parts.append(group)
    return kept


def _rank(group: Group, kind: Kind) -> tuple[float, list[tuple[str, int, int]]]:
    """By the code that is repeated. A looser group must be clearly the larger to win."""
    closeness = 0.8 if kind is Kind.EDITED else 1 if are_alike(group, Level.ANCHORED) else 0.85
    repeated = (len(group) - 1) * sum(run.tokens for run in group) / len(group)
    return -closeness * repeated, [run.position for run in group]


def _covering(run: Run, at: _Lines) -> set[int]:
    """Whatever covers most of a run holds its middle line."""
    start, end = run.head.start, run.tail.end
    return {
        group
        for group, other in at.get((run.outline.file, (start + end) // 2), ())
        if min(end, other.tail.end) - max(start, other.head.start) + 1
        >= _COVERED * (end - start + 1)
    }


def _is_within(run: Run, others: Sequence[Run]) -> bool:
    return any(
        other.outline is run.outline
        and other.head.low <= run.head.low
        and run.tail.high <= other.tail.high
        for other in others
    )
