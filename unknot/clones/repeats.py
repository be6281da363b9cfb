"""Exact and renamed copies: equal short runs, grown for as long as they stay equal."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from unknot.clones.encoded_files import EncodedFile
from unknot.clones.runs import Copies, Detail, Segment, are_alike, in_order, weight
from unknot.clones.settings import CloneSettings

_FEWEST_UNITS = 3


def windows(source: EncodedFile, settings: CloneSettings) -> dict[int, list[Segment]]:
    """The shortest run from each statement that is long enough to report, by its shape."""
    found = defaultdict(list)
    shape = source.encoding.shape
    for head in source.statements:
        block, enough = head.block, head.low + settings.min_tokens
        if block[-1].high >= enough:
            place = head.place
            while block[place].high < enough:
                place += 1
            tail = block[place]
            found[hash(shape[head.low : tail.high])].append(Segment(source, head, tail))
    return found


def repeats(seeds: Sequence[Segment], settings: CloneSettings) -> Iterator[Copies]:
    """The longest groups that start with these runs of one shape."""
    for detail in Detail:
        for start in _split(seeds, detail):
            if _earlier(start, detail) is None:  # otherwise an earlier seed grows into the same
                for group in _grown(start, detail):
                    if _is_substantial(group, detail, settings):
                        yield group


def _split(runs: Sequence[Segment], detail: Detail) -> list[Copies]:
    alike = defaultdict(list)
    for run in runs:
        alike[run.text(detail)].append(run)
    renamed = defaultdict(list)
    for text, same in alike.items():
        for run in same if len(same) > 1 else ():
            renamed[text, run.pattern()].append(run)
    groups = (_apart(in_order(same)) for same in renamed.values())
    return [group for group in groups if len(group) > 1]


def _apart(runs: Copies) -> Copies:
    """A copy may not grow into the next one, so four copies in a row stay four."""
    return (*(run for run, after in pairwise(runs) if not run.overlaps(after)), runs[-1])


def _grown(start: Copies, detail: Detail) -> Iterator[Copies]:
    waiting = [start]
    while waiting:
        group = _together(waiting.pop(), detail)
        longer = _split([run for run in map(Segment.longer, group) if run], detail)
        waiting += longer
        if all(len(part) < len(group) for part in longer):
            while wider := _earlier(group, detail):
                group = wider
            yield group


def _together(group: Copies, detail: Detail) -> Copies:
    """Grown for as long as all of it grows, in doubling strides since each compares it whole."""
    stride = 1
    while stride:
        runs = tuple(filter(None, (run.longer(stride) for run in group)))
        if _is_whole(runs, group, detail):
            group, stride = runs, stride * 2
        else:
            stride //= 2
    return group


def _is_whole(runs: Copies, group: Copies, detail: Detail) -> bool:
    return len(runs) == len(group) and _apart(runs) == runs and are_alike(runs, detail)


def _earlier(group: Copies, detail: Detail) -> Copies | None:
    runs = tuple(run for run in map(Segment.earlier, group) if run)
    return runs if _is_whole(runs, group, detail) else None


def _is_substantial(group: Copies, detail: Detail, settings: CloneSettings) -> bool:
    """A list of like statements resembles any other, so each different one counts once."""
    if min(run.lines for run in group) < settings.min_lines:
        return False
    if detail is Detail.EXACT:
        return True
    units = set(group[0].units(detail))
    needed = settings.min_tokens * (2 if detail is Detail.SHAPE else 0.75)
    return len(units) >= min(_FEWEST_UNITS, settings.min_lines) and weight(units) >= needed
