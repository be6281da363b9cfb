"""Ruff's fixes for a program, each on its own, from one run."""

import json
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import accumulate
from typing import Any

from ruff import find_ruff_bin  # type: ignore[import-untyped]

from unknot.core.errors import UnknotError

_OPTIONS = (
    *("check", "--isolated", "--no-cache", "--preview", "--unsafe-fixes", "--ignore-noqa"),
    *("--exit-zero", "--output-format=json", "--line-length=100", "--target-version=py311"),
    "--stdin-filename=program.py",
)
_binary = cache(find_ruff_bin)


@dataclass(frozen=True)
class Fix:
    ruff_code: str
    code: str
    line: int


def ruff_fixes(code: str, ruff_codes: tuple[str, ...]) -> Iterator[Fix]:
    """In the order of `ruff_codes`, then of lines."""
    command = [_binary(), *_OPTIONS, "--select", ",".join(ruff_codes), "-"]
    # An empty environment, since RUFF_OUTPUT_FILE and its like would redirect the answer.
    run = subprocess.run(command, input=code.encode(), capture_output=True, env={}, check=False)
    if run.returncode:
        raise UnknotError(f"ruff failed: {run.stderr.decode(errors='replace').strip()}")
    fixes = [
        Fix(found["code"], _applied(code, found["fix"]["edits"]), found["location"]["row"])
        for found in json.loads(run.stdout)
        if found["fix"] and found["code"] in ruff_codes
    ]
    yield from sorted(fixes, key=lambda fix: (ruff_codes.index(fix.ruff_code), fix.line))


def _applied(code: str, edits: list[dict[str, Any]]) -> str:
    starts = [0, *accumulate(len(line) + 1 for line in code.split("\n"))]

    def offset(place: dict[str, int]) -> int:
        return starts[place["row"] - 1] + place["column"] - 1

    for edit in sorted(edits, key=lambda edit: offset(edit["location"]))[::-1]:
        code = (
            code[: offset(edit["location"])]
            + edit["content"]
            + code[offset(edit["end_location"]) :]
        )
    return code
