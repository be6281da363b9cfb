"""Exact and renamed copies: equal short runs, grown for as long as they stay equal."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from unknot.clones.outline import Outline
from unknot.clones.runs import Group, Level, Run, are_alike, in_order, weight
from unknot.clones.settings import CloneSettings

_FEWEST_UNITS = 3


def windows(outline: Outline, settings: CloneSettings) -> dict[int, list[Run]]:
    """The shortest run from each statement that is long enough to report, by its shape."""
    found = defaultdict(list)
    shape = outline.spelling.shape
    for head in outline.statements:
        block, enough = head.block, head.low + settings.min_tokens
        if block[-1].high >= enough:
            place = head.place
            while block[place].high < enough:
                place += 1
            tail = block[place]
            found[hash(shape[head.low : tail.high])].append(Run(outline, head, tail))
    return found


def repeats(seeds: Sequence[Run], settings: CloneSettings) -> Iterator[Group]:
    """The longest groups that start with these runs of one shape."""
    for level in Level:
        for start in _split(seeds, level):
            if _earlier(start, level) is None:  # otherwise an earlier seed grows into the same
                for group in _grown(start, level):
                    if _is_substantial(group, level, settings):
                        yield group


def _split(runs: Sequence[Run], level: Level) -> list[Group]:
    alike = defaultdict(list)
    for run in runs:
        alike[run.text(level)].append(run)
    renamed = defaultdict(list)
    for text, same in alike.items():
        for run in same if len(same) > 1 else ():
            renamed[text, run.pattern()].append(run)
    groups = (_apart(in_order(same)) for same in renamed.values())
    return [group for group in groups if len(group) > 1]


def _apart(runs: Group) -> Group:
    """A copy may not grow into the next one, so four copies in a row stay four."""
    return (*(run for run, after in pairwise(runs) if not run.overlaps(after)), runs[-1])


def _grown(start: Group, level: Level) -> Iterator[Group]:
    waiting = [start]
    while waiting:
        group = _together(waiting.pop(), level)
        longer = _split([run for run in map(Run.longer, group) if run], level)
        waiting += longer
        if all(len(part) < len(group) for part in longer):
            while wider := _earlier(group, level):
                group = wider
            yield group


def _together(group: Group, level: Level) -> Group:
    """Grown for as long as all of it grows, in doubling strides since each compares it whole."""
    stride = 1
    while stride:
        runs = tuple(filter(None, (run.longer(stride) for run in group)))
        if _is_whole(runs, group, level):
            group, stride = runs, stride * 2
        else:
            stride //= 2
    return group


def _is_whole(runs: Group, group: Group, level: Level) -> bool:
    return len(runs) == len(group) and _apart(runs) == runs and are_alike(runs, level)


def _earlier(group: Group, level: Level) -> Group | None:
    runs = tuple(run for run in map(Run.earlier, group) if run)
    return runs if _is_whole(runs, group, level) else None


def _is_substantial(group: Group, level: Level, settings: CloneSettings) -> bool:
    """A list of like statements resembles any other, so each different one counts once."""
    if min(run.lines for run in group) < settings.min_lines:
        return False
    if level is Level.EXACT:
        return True
    units = set(group[0].units(level))
    needed = settings.min_tokens * (2 if level is Level.SHAPE else 0.75)
    return len(units) >= min(_FEWEST_UNITS, settings.min_lines) and weight(units) >= needed
