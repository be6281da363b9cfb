"""CPU time of `unknot clones` beside pylint's duplicate-code check, and how it grows.

    python -m benchmarks clones_speed FOLDER... --pylint PATH [--lines 100000]

Takes the folders' files in order until there are enough lines, and times whole commands.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.support.arguments import parser_for


def copy(folders, lines, into):
    count = 0
    for folder in folders:
        for path in sorted(folder.rglob("*.py")):
            if count >= lines:
                return count
            (into / f"m{count}.py").write_bytes(data := path.read_bytes() + b"\n")
            count += data.count(b"\n")
    return count


def seconds(command, folder, statuses):
    before = os.times()
    done = subprocess.run(command, cwd=folder, stdout=subprocess.DEVNULL, check=False)
    if done.returncode not in statuses:
        sys.exit(f"{command[0]} ended with {done.returncode}")
    return round(sum(os.times()[2:4]) - sum(before[2:4]), 2)


def main():
    parser = parser_for(__doc__)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--pylint", help="its command; install it in an environment of its own")
    parser.add_argument("--lines", type=int, default=100_000)
    options = parser.parse_args()
    for share in (0.25, 0.5, 1, 2, 4):
        with tempfile.TemporaryDirectory() as folder:
            row = {"lines": copy(options.folders, options.lines * share, Path(folder))}
            ours = [sys.executable, "-m", "unknot", "clones", ".", "--json"]
            row["unknot"] = seconds(ours, folder, {0})
            if options.pylint and share == 1:
                check = ["--disable=all", "--enable=duplicate-code", "--persistent=n"]
                files = sorted(path.name for path in Path(folder).iterdir())
                row["pylint"] = seconds([options.pylint, *check, *files], folder, {0, 8})
                row["ratio"] = round(row["unknot"] / row["pylint"], 3)
        print(json.dumps(row), flush=True)
