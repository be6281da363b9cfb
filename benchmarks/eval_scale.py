"""How the time and memory of `unknot eval --sources rules` grow with the number of programs.

    python -m benchmarks eval_scale COURSE [--sizes 300 3000]

Each course is drawn evenly from COURSE's programs, so that all sizes hold the same mix. A numbered
comment makes every copy a program of its own, and the shared cache is off.
"""

import json
import random
import shutil
import tempfile
import time
from contextlib import suppress
from itertools import cycle, islice
from pathlib import Path

import psutil

from benchmarks.support import eval_runs
from benchmarks.support.arguments import parser_for
from unknot.course.folder import assignment_folders, submissions
from unknot.eval.tables import Table

HEADER = ["Programs", "Accepted", "Seconds", "Seconds a program", "Peak MiB: main", "with workers"]


def write_course(programs: list[Path], size: int, target: Path) -> None:
    for number, path in enumerate(islice(cycle(programs), size)):
        assignment = target / path.parents[2].name
        if not assignment.exists():
            shutil.copytree(
                path.parents[2], assignment, ignore=shutil.ignore_patterns("submissions")
            )
        (folder := assignment / "submissions" / str(number)).mkdir(parents=True)
        (folder / "01.py").write_bytes(path.read_bytes() + b"\n# copy %d\n" % number)


def measure(course: Path, output: Path, size: int) -> list[str]:
    began, own, everyone = time.monotonic(), 0, 0
    run = eval_runs.start(course, "-o", output, "--sources", "rules")
    main = psutil.Process(run.pid)
    while run.poll() is None:
        with suppress(psutil.NoSuchProcess):
            sizes = [each.memory_info().rss >> 20 for each in (main, *main.children())]
            own, everyone = max(own, sizes[0]), max(everyone, sum(sizes))
        time.sleep(0.1)
    seconds = time.monotonic() - began
    summary = json.loads((output / "summary.json").read_text())
    assert run.returncode == 0 and not summary["errors"], (output / "skipped.csv").read_text()
    accepted = summary["answers"]["programs"]
    return [*map(str, (size, accepted, round(seconds), f"{seconds / size:.3f}", own, everyone))]


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("course", type=Path)
    parser.add_argument("--sizes", type=int, nargs="+", default=[300, 3000])
    given = parser.parse_args()
    programs = [path for folder in assignment_folders(given.course) for path in submissions(folder)]
    random.Random(0).shuffle(programs)
    rows = []
    for size in given.sizes:
        with tempfile.TemporaryDirectory() as scratch:
            write_course(programs[: min(given.sizes)], size, Path(scratch, "course"))
            rows.append(measure(Path(scratch, "course"), Path(scratch, "run"), size))
        print(Table(HEADER, rows).markdown(), end="\n\n", flush=True)
