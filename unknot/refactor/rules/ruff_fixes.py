"""Ruff's fixes for a program, each on its own, from one run."""

import json
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

from ruff import find_ruff_bin  # type: ignore[import-untyped]

from unknot.core.errors import UnknotError
from unknot.program.spans import Spans, spliced

_OPTIONS = (
    *("check", "--isolated", "--no-cache", "--preview", "--unsafe-fixes", "--ignore-noqa"),
    *("--exit-zero", "--output-format=json", "--line-length=100", "--target-version=py311"),
    "--stdin-filename=program.py",
)
_binary = cache(find_ruff_bin)


@dataclass(frozen=True)
class RuffFix:
    ruff_code: str
    code: str
    line: int


def ruff_fixes(code: str, ruff_codes: tuple[str, ...]) -> Iterator[RuffFix]:
    """In the order of `ruff_codes`, then of lines."""
    command = [_binary(), *_OPTIONS, "--select", ",".join(ruff_codes), "-"]
    # An empty environment, since RUFF_OUTPUT_FILE and its like would redirect the answer.
    run = subprocess.run(command, input=code.encode(), capture_output=True, env={}, check=False)
    if run.returncode:
        raise UnknotError(f"ruff failed: {run.stderr.decode(errors='replace').strip()}")
    spans = Spans(code)
    fixes = [
        RuffFix(found["code"], _applied(spans, found["fix"]["edits"]), found["location"]["row"])
        for found in json.loads(run.stdout)
        if found["fix"] and found["code"] in ruff_codes
    ]
    yield from sorted(fixes, key=lambda fix: (ruff_codes.index(fix.ruff_code), fix.line))


def _applied(spans: Spans, edits: list[dict[str, Any]]) -> str:
    def offset(place: dict[str, int]) -> int:
        return spans.offset(place["row"], place["column"] - 1)

    splices = ((offset(e["location"]), offset(e["end_location"]), e["content"]) for e in edits)
    return spliced(spans.code, splices)
