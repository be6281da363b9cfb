"""Whether this Unknot answers as another installation does, and the ratio of their CPU times.

    python -m benchmarks same_answers OTHER refactor COURSE -o ROWS.jsonl [--programs 100]
    python -m benchmarks same_answers OTHER repair COURSE -o ROWS.jsonl [--programs 100]

OTHER is the other installation's `unknot` command. Both get the same seeded sample, spread over
the assignments: accepted programs for `refactor`, failing ones for `repair`. The sources are rules
and classmates, and the cache is off. ROWS keeps both answers; run again, it goes on.
"""

import json
import os
import subprocess
import sys
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryFile

from benchmarks.support.arguments import parser_for
from benchmarks.support.programs import chosen_programs
from benchmarks.support.saved_rows import append, read
from unknot.core.settings import load_settings
from unknot.loop.runtime import Runtime

COMPARED = ("status", "code", "steps", "tips", "hints", "rewrite")
SETTINGS = {
    "UNKNOT_CACHE_SIZE": "0",
    "UNKNOT_SANDBOX__WORKERS": "1",
    # Without these, an answer would depend on the machine's load.
    "UNKNOT_REFACTOR__TIME_BUDGET": "3600",
    "UNKNOT_REPAIR__TIME_BUDGET": "3600",
}


def answers(unknot: str, task: str, folder: Path, files: list[Path]) -> dict:
    """Each file's answer, and the command's CPU seconds with those of its jails."""
    command = [unknot, task, *files, "-a", folder, "--sources", "rules,peers", "--json"]
    with TemporaryFile("w+") as output:
        process = subprocess.Popen(command, stdout=output, env=os.environ | SETTINGS)
        _, process.returncode, usage = os.wait4(process.pid, 0)
        output.seek(0)
        found = {row["file"]: row for row in map(json.loads, output)}
    return {"seconds": usage.ru_utime + usage.ru_stime, "answers": found}


def report(rows: list[dict]) -> None:
    differing: Counter[str] = Counter()
    same = 0
    for row in rows:
        for file in row["files"]:
            ours, theirs = (row[side]["answers"].get(file, {}) for side in ("this", "other"))
            keys = [key for key in COMPARED if ours.get(key) != theirs.get(key)]
            differing.update(keys)
            same += bool(ours) and not keys
            if keys:
                print(file, "differs in", ", ".join(keys))
    print(f"the same answer for {same} of {sum(len(row['files']) for row in rows)} programs")
    print("keys that differ:", dict(differing))
    this, other = (sum(row[side]["seconds"] for row in rows) for side in ("this", "other"))
    print(f"CPU seconds: {this:.0f} against {other:.0f}, {this / other:.2f} times")


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("other")
    parser.add_argument("task", choices=["refactor", "repair"])
    parser.add_argument("course", type=Path)
    parser.add_argument("-o", "--output", type=Path, required=True)
    parser.add_argument("--programs", type=int, default=100)
    given = parser.parse_args()
    by_folder: dict[Path, list[Path]] = defaultdict(list)
    with Runtime(load_settings()) as runtime:
        accepted = given.task == "refactor"
        for file, _, _ in chosen_programs(runtime, given.course, given.programs, accepted=accepted):
            by_folder[file.parents[2]].append(file)
    commands = {"this": str(Path(sys.executable).with_name("unknot")), "other": given.other}
    done = {row["assignment"] for row in read(given.output)}
    with ThreadPoolExecutor(2) as pool:  # side by side, so that both meet the same load
        for folder, files in by_folder.items():
            if folder.name not in done:
                runs = {
                    side: pool.submit(answers, command, given.task, folder, files)
                    for side, command in commands.items()
                }
                row = {"assignment": folder.name, "files": list(map(str, files))}
                append(given.output, row | {side: run.result() for side, run in runs.items()})
    report(read(given.output))
