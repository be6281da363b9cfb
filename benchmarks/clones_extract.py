"""Extracts every duplicate of a real package that can be, and runs its own tests before and after.

    python -m benchmarks clones_extract PROJECT PACKAGE [--every] -- TEST COMMAND...

PROJECT is an unpacked source distribution that you trust: its tests run outside the jail. It is
changed in place, and PACKAGE is the folder within it to change.
"""

import json
import os
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

from benchmarks.support.arguments import parser_for

# Every group that is any shorter as a function is then recommended.
EVERY = "[clones]\nmax_differences = 100\nsize.percentile = 0\n"


def tested(options):
    path = str((options.project / options.package).resolve().parent)
    done = subprocess.run(
        options.test,
        cwd=options.project,
        env=os.environ | {"PYTHONPATH": path, "PYTHONDONTWRITEBYTECODE": "1"},
        capture_output=True,
        text=True,
        check=False,
    )
    return {"status": done.returncode, "summary": (done.stdout or done.stderr).splitlines()[-1]}


def main():
    parser = parser_for(__doc__)
    parser.add_argument("project", type=Path)
    parser.add_argument("package")
    parser.add_argument("test", nargs="+")
    parser.add_argument("--every", action="store_true", help="not only the recommended ones")
    options = parser.parse_args()
    if options.every:
        (options.project / "unknot.toml").write_text(EVERY)
    before = tested(options)
    command = [sys.executable, "-m", "unknot", "clones", options.package, "--json"]
    output = subprocess.check_output([*command, "--extract", "all", "--write"], cwd=options.project)
    rows = list(map(json.loads, output.splitlines()))
    done = [row["extraction"] for row in rows if row["extraction"]]
    reasons = (re.sub(r"`.*?`|\S+\.py\S*", "_", row["declined"]) for row in rows if row["declined"])
    figures = {
        "extracted": len(done),
        "copies": sum(len(each["fragments"]) for each in done),
        "across_files": sum(len(each["files"]) > 1 for each in done),
        "declined": dict(Counter(reasons).most_common()),
    }
    print(json.dumps(figures | {"before": before, "after": (after := tested(options))}, indent=1))
    return after["status"]
