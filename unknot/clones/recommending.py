"""Whether a duplicate is worth extracting, and why."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from unknot.clones.encoding import LITERAL
from unknot.clones.measures import MEASURES, Values, measure
from unknot.clones.runs import Copies, Detail, Segment
from unknot.clones.settings import CloneSettings, Metric, Use

_OF_FUNCTION = "function_"


@dataclass(frozen=True)
class Recommendation:
    passed: bool
    reasons: tuple[str, ...]


class Recommender:
    def __init__(self, settings: CloneSettings, functions: Callable[[], list[Values]]) -> None:
        """`functions` gives the measures of the project's functions, which set the thresholds."""
        self._settings, self._functions = settings, functions
        self._threshold = cache(self._find_threshold)

    def judge(self, group: Copies) -> Recommendation:
        copies = [run for run in group if not _is_kept(run)]
        if len(copies) < self._settings.min_copies:
            return Recommendation(False, ("It is marked `# unknot: keep`.",))
        smallest = min(copies, key=lambda run: run.lines)
        differences, most = _differences(copies), self._settings.max_differences
        if differences > most:
            why = f"The copies differ in {differences} places; `max_differences` is {most}."
            return Recommendation(False, (why,))
        if (saved := _lines_saved(smallest, len(copies), differences)) <= 0:
            return Recommendation(
                False, ("A function and its calls would be little or no shorter.",)
            )
        names = ("size", "complexity", "keywords", "coupling")
        metrics = {name: getattr(self._settings, name) for name in names}
        own = measure(smallest, self._settings.keywords.words)
        advice = _combined(
            (metric.use, self._metric(name, metric, smallest, own))
            for name, metric in metrics.items()
            if metric.use is not Use.OFF
        )
        saving = f"One function would save about {saved} {'lines' if saved > 1 else 'line'}."
        return Recommendation(True, (saving, *advice.reasons)) if advice.passed else advice

    def _metric(self, name: str, metric: Metric[Any], run: Segment, own: Values) -> Recommendation:
        def one(key: str) -> Recommendation:
            plain = key.removeprefix(_OF_FUNCTION)
            values = own if key == plain else measure(_function(run), ())
            threshold, basis = self._threshold(name, plain, metric.percentile)
            passed = (value := values[name, plain]) > threshold
            what = MEASURES[name, plain].unit + ("" if key == plain else " in its function")
            compared = f"{'' if passed else 'not '}above {round(threshold, 2):g}{basis}"
            return Recommendation(
                passed, (f"{name.title()}: {round(value, 2):g} {what}, {compared}.",)
            )

        return _combined((use, one(key)) for key, use in metric.measures.items() if use != Use.OFF)

    def _find_threshold(self, name: str, key: str, percentile: float | None) -> tuple[float, str]:
        ceiling = MEASURES[name, key].ceiling
        if values := sorted(function[name, key] for function in self._functions()):
            rank = 50 if percentile is None else percentile
            own = _percentile(values, rank)
            if percentile is not None or own < ceiling:
                return own, f" (percentile {rank:g} of the project's functions)"
        return ceiling, ""


def _combined(parts: Iterable[tuple[Use, Recommendation]]) -> Recommendation:
    """The paper's rule: one that is enabled passes, and so does each that is required."""
    listed = list(parts)
    missed = [each for use, each in listed if use is Use.REQUIRED and not each.passed]
    passed = [each for _, each in listed if each.passed]
    deciding = missed or passed or [each for _, each in listed]
    reasons = tuple(reason for each in deciding for reason in each.reasons)
    return Recommendation(
        bool(passed) and not missed, reasons or ("Nothing is enabled to measure it.",)
    )


def _percentile(ordered: Sequence[float], rank: float) -> float:
    place, share = divmod(rank * (len(ordered) - 1) / 100, 1)
    below, above = ordered[int(place)], ordered[min(int(place) + 1, len(ordered) - 1)]
    return below + share * (above - below)


def _lines_saved(run: Segment, copies: int, differences: int) -> int:
    """A line that continues a statement counts a quarter, and a parameter costs half a line."""
    statements = min(len(run.units(Detail.SHAPE)), run.lines)
    size = statements + (run.lines - statements) / 4
    return math.ceil((copies - 1) * size - copies - 2 - differences / 2)


def _is_kept(run: Segment) -> bool:
    """The mark is on one of its lines, or on the line above."""
    return any(run.head.start - 1 <= line <= run.tail.end for line in run.source.kept)


def _differences(copies: Sequence[Segment]) -> int:
    """The literals, called names and statements that one function would have to be told."""
    first = copies[0]
    if len({run.text(Detail.SHAPE) for run in copies}) > 1:
        own = set(first.units(Detail.ANCHORED))
        others = (set(run.units(Detail.ANCHORED)) for run in copies)
        return max(max(len(own - other), len(other - own)) for other in others)
    texts = (run.text(Detail.EXACT) for run in copies)
    columns = zip(first.text(Detail.ANCHORED), zip(*texts, strict=True), strict=True)
    told = {values for mark, values in columns if mark in (LITERAL, values[0])}
    return sum(len(set(values)) > 1 for values in told)


def _function(run: Segment) -> Segment:
    """The body of the innermost function around it. For a script, the block that it is in."""
    bodies = {id(body) for body in run.source.functions}
    statement = run.head
    while statement.parent and id(statement.block) not in bodies:
        statement = statement.parent
    return Segment(run.source, statement.block[0], statement.block[-1])
