"""AntiCopyPaster's four metrics, for a run of statements or a function's body."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from unknot.clones.runs import Detail, Segment
from unknot.program.tokens import STRING

_WORDS = re.compile(
    rf"{STRING}|#[^\n]*"
    r"|^[ \t]*(match|case)\b(?=[^\n]*:[ \t]*$)|(?:\.|(?=(?:match|case)\b))\w+|(\w+)",
    re.MULTILINE,
)


@dataclass(frozen=True)
class Measure:
    unit: str
    ceiling: float
    """The highest threshold that it has while no percentile is set."""


MEASURES = {
    ("keywords", "total"): Measure("keywords", 3),
    ("keywords", "density"): Measure("keywords a line", 0.7),
    ("coupling", "total"): Measure("fields and methods used", 3),
    ("coupling", "density"): Measure("fields and methods a line", 0.5),
    ("coupling", "fields"): Measure("fields used", 2),
    ("coupling", "field_density"): Measure("fields a line", 0.3),
    ("coupling", "methods"): Measure("methods used", 1),
    ("coupling", "method_density"): Measure("methods a line", 0.2),
    ("complexity", "area"): Measure("nesting area", 8),
    ("complexity", "density"): Measure("nesting a line", 1.3),
    ("size", "lines"): Measure("lines", 5),
    ("size", "symbols"): Measure("characters", 150),
    ("size", "density"): Measure("characters a line", 30),
}
Values = dict[tuple[str, str], float]


def measure(run: Segment, keywords: Collection[str]) -> Values:
    """By the keys of `MEASURES`."""
    rows = [row for row in run.source.rows[run.head.start - 1 : run.tail.end] if row]
    lines = max(len(rows), 1)
    words = sum((soft or word) in keywords for soft, word in _WORDS.findall("\n".join(rows)))
    names = set(run.text(Detail.EXACT))
    fields, methods = len(names & run.source.fields), len(names & run.source.methods)
    totals = [
        ("keywords", "total", "density", words),
        ("coupling", "total", "density", fields + methods),
        ("coupling", "fields", "field_density", fields),
        ("coupling", "methods", "method_density", methods),
        ("complexity", "area", "density", sum(_depths(rows))),
        ("size", "symbols", "density", sum(len(row.strip()) for row in rows)),
    ]
    values: Values = {("size", "lines"): lines}
    for metric, total, density, value in totals:
        values[metric, total], values[metric, density] = value, value / lines
    return values


def _depths(rows: list[str]) -> Iterator[int]:
    """How many levels of indentation each line is in, the first being 1."""
    open_: list[int] = []
    for row in rows:
        indent = len(row) - len(row.lstrip())
        while open_ and open_[-1] >= indent:
            open_.pop()
        open_.append(indent)
        yield len(open_)
