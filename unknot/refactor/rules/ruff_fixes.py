"""Ruff's fixes for a program, each on its own, from one run."""

import json
import subprocess
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any

from ruff import find_ruff_bin  # type: ignore[import-untyped]

from unknot.core.errors import UnknotError
from unknot.program.spans import Spans, spliced
from unknot.refactor.rules.catalog import Rewrite, Rule

_OPTIONS = (
    *("check", "--isolated", "--no-cache", "--preview", "--unsafe-fixes", "--ignore-noqa"),
    *("--exit-zero", "--output-format=json", "--line-length=100", "--target-version=py311"),
    "--stdin-filename=program.py",
)
_binary = cache(find_ruff_bin)


def ruff_fixes(code: str, rules: Iterable[Rule]) -> Iterator[Rewrite]:
    """In the order of the rules and their ruff codes, then of lines."""
    ruff_codes = {each: rule for rule in rules for each in rule.ruff_codes}
    command = [_binary(), *_OPTIONS, "--select", ",".join(ruff_codes), "-"]
    # An empty environment, since RUFF_OUTPUT_FILE and its like would redirect the answer.
    run = subprocess.run(command, input=code.encode(), capture_output=True, env={}, check=False)
    if run.returncode:
        raise UnknotError(f"ruff failed: {run.stderr.decode(errors='replace').strip()}")
    spans, findings = Spans(code), json.loads(run.stdout)
    findings.sort(key=lambda found: found["location"]["row"])
    for ruff_code, rule in ruff_codes.items():
        for found in findings:
            if found["code"] == ruff_code and found["fix"]:
                yield Rewrite(
                    rule, _applied(spans, found["fix"]["edits"]), found["location"]["row"]
                )


def _applied(spans: Spans, edits: list[dict[str, Any]]) -> str:
    def offset(place: dict[str, int]) -> int:
        return spans.offset(place["row"], place["column"] - 1)

    splices = ((offset(e["location"]), offset(e["end_location"]), e["content"]) for e in edits)
    return spliced(spans.code, splices)
