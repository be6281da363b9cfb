"""Runs ruff on one program."""

import json
import subprocess
from collections.abc import Iterable
from functools import cache
from typing import Any

from ruff import find_ruff_bin  # type: ignore[import-untyped]

from unknot.core.errors import UnknotError

_OPTIONS = (
    *("check", "--isolated", "--no-cache", "--preview", "--unsafe-fixes", "--ignore-noqa"),
    *("--exit-zero", "--output-format=json", "--line-length=100", "--target-version=py311"),
    "--stdin-filename=program.py",
)
_binary = cache(find_ruff_bin)


def ruff_findings(code: str, ruff_codes: Iterable[str]) -> list[dict[str, Any]]:
    """As ruff writes them in JSON, in the order of their lines."""
    command = [_binary(), *_OPTIONS, "--select", ",".join(ruff_codes), "-"]
    # An empty environment, since RUFF_OUTPUT_FILE and its like would redirect the answer.
    run = subprocess.run(command, input=code.encode(), capture_output=True, env={}, check=False)
    if run.returncode:
        raise UnknotError(f"ruff failed: {run.stderr.decode(errors='replace').strip()}")
    return sorted(json.loads(run.stdout), key=lambda found: found["location"]["row"])
