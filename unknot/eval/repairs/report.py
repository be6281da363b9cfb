"""The figures of a run of repairs, as a table and as `report.html`."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from statistics import median
from typing import Any

from unknot.eval.results import Row
from unknot.eval.stats import Estimate, mean
from unknot.eval.tables import NONE, Table, shown
from unknot.repair.results import CheckedAgainst, RepairStatus

_HEADER = (
    *("", "Failing", "Compile", "Repaired", "Rewrites", "Tests only"),
    *("Token distance", "Relative patch size", "Median seconds"),
)


@dataclass(frozen=True)
class RepairSummary:
    programs: int
    compiles: int
    repaired: Estimate | None
    rewrites: int
    tests_only: int
    """Repairs that nothing but the tests could check."""
    distance: Estimate | None
    """Over the repairs, rewrites included, as is `relative_patch_size`."""
    relative_patch_size: Estimate | None
    median_seconds: float | None
    sources: dict[str, int]
    errors: int


def summarise(rows: Sequence[Row], errors: int = 0) -> RepairSummary:
    fixed = [row for row in rows if row["status"] == RepairStatus.REPAIRED]
    sizes = [size for row in fixed if (size := row["relative_patch_size"]) is not None]
    return RepairSummary(
        programs=len(rows),
        compiles=sum(row["compiles"] for row in rows),
        repaired=mean([row["status"] == RepairStatus.REPAIRED for row in rows]),
        rewrites=sum(row["rewrite"] for row in fixed),
        tests_only=sum(row["checked_against"] == CheckedAgainst.TESTS for row in fixed),
        distance=mean([row["distance"] for row in fixed]),
        relative_patch_size=mean(sizes),
        median_seconds=median(row["seconds"] for row in rows) if rows else None,
        sources=dict(Counter(row["source"] for row in fixed).most_common()),
        errors=errors,
    )


def table(summaries: Mapping[str, RepairSummary]) -> Table:
    rows = [
        (
            *(name, str(of.programs), str(of.compiles), shown(of.repaired)),
            *(str(of.rewrites), str(of.tests_only)),
            *(shown(of.distance, ".1f"), shown(of.relative_patch_size, ".2f")),
            NONE if of.median_seconds is None else f"{of.median_seconds:.2f}",
        )
        for name, of in summaries.items()
    ]
    return Table(_HEADER, rows)


def report_values(rows: Sequence[Row]) -> dict[str, Any]:
    """What `report.html.j2` shows."""
    groups = {name: list(each) for name, each in groupby(rows, lambda row: row["assignment"])}
    summaries = {name: summarise(each) for name, each in groups.items()}
    fixed = (row for row in rows if row["status"] == RepairStatus.REPAIRED)
    mistakes = Counter(m for row in fixed for m in {hint["mistake"] for hint in row["hints"]})
    ranked = sorted(mistakes.items(), key=lambda item: (-item[1], item[0]))
    return {
        "figures": table({"All programs": summarise(rows)} | summaries),
        "mistakes": Table(["Kind", "Programs"], [(m.replace("_", " "), str(n)) for m, n in ranked]),
        "groups": groups,
    }
