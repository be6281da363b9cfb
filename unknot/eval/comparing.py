"""Two runs side by side, on the programs that they share."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any, Literal, Self

from pydantic import BaseModel, Field, model_validator

from unknot.core.errors import InputError
from unknot.core.files import read_record, validated
from unknot.core.json_lines import read_json_lines
from unknot.eval import stats
from unknot.eval.exports import MANIFEST, RESULTS
from unknot.eval.tables import Table, p_value, shown
from unknot.program.metrics import Metrics
from unknot.refactor.results import Status


@dataclass(frozen=True)
class Difference:
    measure: str
    is_rate: bool
    programs: int
    first: float
    second: float
    difference: stats.Estimate | None
    """Second minus first."""
    wilcoxon_p: float | None


@dataclass(frozen=True)
class RunComparison:
    programs: int
    unpaired: int
    changed: dict[str, tuple[Any, Any]]
    """The settings in which the runs differ."""
    measures: tuple[Difference, ...]

    def table(self, first: str, second: str) -> Table:
        rows = []
        for each in self.measures:
            style = ".1%" if each.is_rate else ".2f"
            means = format(each.first, style), format(each.second, style)
            change = shown(each.difference, f"+{style}"), p_value(each.wilcoxon_p)
            rows.append([each.measure, str(each.programs), *means, *change])
        return Table(["", "Programs", first, second, "Difference", "Wilcoxon p"], rows)


class _Raw(BaseModel):
    n: int = Field(ge=1)
    passed: int
    rewrites: int = Field(ge=0)

    @model_validator(mode="after")
    def _adds_up(self) -> Self:
        if not self.rewrites <= self.passed <= self.n:
            raise ValueError("more samples pass than there are")
        return self


class _Result(BaseModel):
    program: str
    sha256: str
    status: Status
    after: Metrics
    raw: _Raw | None


class _Manifest(BaseModel):
    version: Literal[1]
    run: dict[str, Any]


def compare_runs(first: Path, second: Path) -> RunComparison:
    ours, theirs = _results(first), _results(second)
    pairs = [(ours[key], theirs[key]) for key in ours if key in theirs]
    if not pairs:
        raise InputError(f"{first} and {second} have no program in common")
    old, new = (read_record(_Manifest, run / MANIFEST).run for run in (first, second))
    changed = {n: (old.get(n), new.get(n)) for n in old | new if old.get(n) != new.get(n)}
    measures = [
        _paired("CC of the answer", pairs, lambda r: r.after.cc, is_rate=False),
        _paired("Improved", pairs, lambda r: r.status is Status.IMPROVED),
        _paired("LOC of the answer", pairs, lambda r: r.after.loc, is_rate=False),
        *_pass_rates([(a.raw, b.raw) for a, b in pairs if a.raw and b.raw]),
    ]
    return RunComparison(len(pairs), len(ours.keys() ^ theirs.keys()), changed, tuple(measures))


def _pass_rates(pairs: list[tuple[_Raw, _Raw]]) -> list[Difference]:
    def at(k: int, label: str, count: str) -> Difference:
        name = f"pass@{k}{label}"
        return _paired(name, pairs, lambda raw: stats.pass_at_k(raw.n, getattr(raw, count), k))

    ks = sorted({1, min(10, *(raw.n for pair in pairs for raw in pair))}) if pairs else []
    counts = (("", "passed"), (" without copies", "rewrites"))
    return [at(k, label, count) for label, count in counts for k in ks]


def _paired(
    name: str, pairs: list[Any], value: Callable[[Any], float], is_rate: bool = True
) -> Difference:
    first, second = ([float(value(pair[side])) for pair in pairs] for side in (0, 1))
    change = stats.mean([b - a for a, b in zip(first, second, strict=True)])
    p = stats.wilcoxon(first, second)
    return Difference(name, is_rate, len(pairs), fmean(first), fmean(second), change, p)


def _results(folder: Path) -> dict[tuple[str, str], _Result]:
    """A program is paired only with the same text at the same place in the course."""
    path, found = folder / RESULTS, {}
    for number, row in read_json_lines(path):
        if isinstance(row, dict) and "relative_patch_size" in row:
            raise InputError(f"{folder} is a run of --repair; only refactoring runs are compared")
        result = validated(_Result, row, f"{path}, line {number}")
        found[result.program, result.sha256] = result
    return found
