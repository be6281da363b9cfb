"""`report.html`: one file, with no script and nothing to fetch."""

import base64
import json
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

from jinja2 import Environment, StrictUndefined

from unknot.eval import tables
from unknot.eval.ledger import Ledger
from unknot.eval.summary import Summary

_LINE_KINDS = {"+": "new", "-": "old", "@": "gap"}


def render(ledger: Ledger, summary: Summary, manifest: dict[str, Any]) -> Iterator[str]:
    """In pieces, so that the diffs of a large course are never all in memory."""
    from unknot.eval.plots import plots  # matplotlib is slow to import

    jinja = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    jinja.filters |= {"base64": lambda data: base64.b64encode(data).decode(), "lines": _diff_lines}
    template = jinja.from_string(Path(__file__).with_suffix(".html.j2").read_text("utf-8"))
    return template.generate(
        course=ledger.course.root.resolve().name,
        summary=summary,
        tables=tables,
        plots=plots(ledger, summary),
        answers=groupby(ledger.answers(), lambda answer: answer[0].assignment),
        run=manifest["run"],
        shard=manifest["shard"],
        manifest=json.dumps(manifest, indent=1),
    )


def _diff_lines(diff: str) -> Iterator[tuple[str, str]]:
    for line in diff.removesuffix("\n").split("\n")[2:]:
        yield _LINE_KINDS.get(line[:1], "same"), line
