"""Whether feedback on a whole class reaches every student, by each course system's own rules.

    python -m benchmarks feedback [--students 200] [--systems moodle canvas] [--teams]

It makes each system's export, with namesakes, late work, underscores and names in four scripts.
It then runs `unknot import` and `unknot feedback`, and hands the result to a stand-in for the
system. All systems share one cache, so only the time of the first is that of a cold run.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.support.arguments import parser_for
from benchmarks.support.course_systems import SYSTEMS, TESTS, Moodle, class_of, faults
from unknot.core.writing import write_files

PREFIX = "参加者"
HEADER = ("識別子", "フルネーム", "メールアドレス", "グループ", "評点", "最終更新日時", "コメント")


def unknot(*arguments: object) -> float:
    started = time.monotonic()
    command = [sys.executable, "-m", "unknot", *map(str, arguments)]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return time.monotonic() - started


def measure(name: str, size: int, teams: bool, folder: Path) -> list[str]:
    students = class_of(size, teams)
    system, course, output = SYSTEMS[name](students), folder / "cs1", folder / "feedback"
    write_files({folder / "tests" / file: text for file, text in TESTS.items()})
    given = "--assignment", "lab", "--tests", folder / "tests"
    importing = unknot("import", system.export(folder), "-o", course, *given)
    options: list[object] = ["--format", name, "--sources", "rules"]
    if isinstance(system, Moodle):
        options += ["--worksheet", system.worksheet(folder / "grades.csv", PREFIX, HEADER)]
    writing = unknot("feedback", course, "-o", output, *options)
    received = system.deliver(output)
    found = list(faults(students, received))
    if isinstance(system, Moodle):
        comments = system.comments(output / "lab-worksheet.csv", PREFIX, HEADER)
        added = {at: [text.removeprefix(f"Seen {at}.").encode()] for at, text in comments.items()}
        found += [f"worksheet: {fault}" for fault in faults(students, added)]
    print(f"| {name} | {size} | {len(found)} | {importing:.1f} | {writing:.1f} |", flush=True)
    return found


def main() -> str | None:
    parser = parser_for(__doc__)
    parser.add_argument("--students", type=int, default=200)
    parser.add_argument("--systems", nargs="+", choices=SYSTEMS, default=list(SYSTEMS))
    parser.add_argument("--teams", action="store_true", help="Students work in pairs.")
    given, found = parser.parse_args(), []
    print("| System | Students | Faults | Import, s | Feedback, s |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.setdefault("UNKNOT_CACHE_DIR", f"{scratch}/cache")
        for name in given.systems:
            found += measure(name, given.students, given.teams, Path(scratch, name))
    return "\n".join(found) or None
