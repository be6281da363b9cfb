"""`report.html`: one file, with no script and nothing to fetch."""

import base64
import json
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined

from unknot.eval import tables
from unknot.eval.repairs.report import RepairSummary, report_values
from unknot.eval.results import RunResults
from unknot.eval.summary import Summary
from unknot.eval.works import teaching_of

_LINE_KINDS = {"+": "new", "-": "old", "@": "gap"}


def render(
    results: RunResults, summary: Summary | RepairSummary, manifest: dict[str, Any]
) -> Iterator[str]:
    """In pieces, so that the diffs of a large course are never all in memory."""
    jinja, course = environment(), Path(results.plan.root).resolve().name
    jinja.globals |= {"course": course, "summary": summary, "run": manifest["run"]}
    jinja.globals["teaching"] = teaching_of(results)
    if isinstance(summary, RepairSummary):
        values = report_values([results.line(*answer) for answer in results.answers()])
        template = jinja.get_template("repairs/report.html.j2")
        return template.generate(values, skipped=dict(results.left_out()))
    from unknot.eval.plots import plots  # matplotlib is slow to import

    return jinja.get_template("report.html.j2").generate(
        tables=tables,
        plots=plots(results, summary),
        answers=groupby(results.answers(), lambda answer: answer[0].assignment),
        shard=manifest["shard"],
        manifest=json.dumps(manifest, indent=1),
    )


def environment(package: str = "unknot.eval") -> Environment:
    """For the HTML templates in a package. They may include those of the report."""
    jinja = Environment(
        loader=ChoiceLoader([PackageLoader(name, "") for name in (package, "unknot.eval")]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
    )
    jinja.filters |= {"base64": lambda data: base64.b64encode(data).decode(), "lines": _diff_lines}
    return jinja


def _diff_lines(diff: str) -> Iterator[tuple[str, str]]:
    for line in diff.removesuffix("\n").split("\n")[2:]:
        yield _LINE_KINDS.get(line[:1], "same"), line
