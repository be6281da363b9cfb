"""How good the tests are that `unknot record` makes from a solution and one sample.

    python -m benchmarks recording COURSE ASSIGNMENTS STUDENTS

For a seeded choice of assignments, the sample is the first test, and the solution is reference.py
or else an accepted program. The course's own tests say which programs are right.
"""

import json
import random
import tempfile
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from benchmarks.support.arguments import parser_for
from unknot.authoring.recording import record
from unknot.authoring.starting import add_keys
from unknot.core.errors import InputError
from unknot.core.settings import load_settings
from unknot.core.source import Source
from unknot.course.folder import assignment_folders, load_assignment, submissions
from unknot.loop.runtime import Runtime


def programs(folder: Path, count: int) -> list[str]:
    files, codes = list(submissions(folder)), []
    for file in random.Random(0).sample(files, min(count, len(files))):
        with suppress(InputError):
            codes.append(Source.read(file).code)
    return codes


def measure(runtime: Runtime, folder: Path, students: int, scratch: Path) -> Counter[str]:
    task = load_assignment(folder)
    task = replace(task, settings=task.settings.model_copy(update={"time_limit": 0.3}))
    is_right = {c: runtime.judge_for(task).judge(c).accepted for c in programs(folder, students)}
    (scratch / "reference.py").write_text(task.reference or next(filter(is_right.get, is_right)))
    (scratch / "prelude.py").write_text(task.prelude)
    keys = {"compare", "float_tolerance", "time_limit"}
    add_keys(scratch, task.settings.model_dump(include=keys, exclude_none=True))
    done = record(scratch, task.tests[:1], runtime)
    counts = Counter(assignments=1, tests=done.tests, covered=int(not done.uncovered))
    recorded = load_assignment(scratch)
    for name, tests in ("sample", recorded.tests[:1]), ("recorded", recorded.tests):
        judge = runtime.judge_for(replace(recorded, tests=tests))
        for code, right in is_right.items():
            kind = "right" if right else "wrong"
            counts[f"{kind} that fail {name}"] += not judge.judge(code).accepted
    return counts + Counter("right" if right else "wrong" for right in is_right.values())


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("course", type=Path)
    parser.add_argument("assignments", type=int)
    parser.add_argument("students", type=int)
    given = parser.parse_args()
    total: Counter[str] = Counter()
    with Runtime(load_settings()) as runtime:
        for folder in random.Random(0).sample(assignment_folders(given.course), given.assignments):
            with tempfile.TemporaryDirectory() as scratch:
                total += (counts := measure(runtime, folder, given.students, Path(scratch)))
            print(folder.name, json.dumps(counts), flush=True)
    print(json.dumps(total))
