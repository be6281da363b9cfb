"""How the time and memory of `unknot import` grow with the number of submissions.

    python -m benchmarks importing COURSE [--sizes 3000 30000] [--layouts canvas] [--zip]

Exports are made from COURSE's programs, three attempts a student, each with a name in its header.
"""

import argparse
import json
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path

from benchmarks.support.arguments import parser_for
from unknot.course.folder import assignment_folders, submissions
from unknot.importers.run import ImportOptions, import_export

LAYOUTS = ("canvas", "moodle", "gradescope", "codenet", "progsnap2", "plain")
HEADERS = {
    "metadata/p00001.csv": "submission_id,user_id,date\n",
    "MainTable.csv": "Order,SubjectID,EventType,CodeStateID\n",
}


def pieces(layout: str, number: int, code: str) -> Iterator[tuple[str, str]]:
    """What one submission appends to which files."""
    user = 100_000 + number // 3
    name = "Zq" + "".join("abcdefghij"[int(digit)] for digit in str(user))
    code = f"# {name} Vexley, attempt {number % 3}\n{code}"
    if layout == "canvas":
        yield f"vexley{name.lower()}_{user}_{number}_hw-{number % 3}.py", code
    elif layout == "moodle":  # it exports one attempt a student
        yield f"{name} Vexley_{number}_assignsubmission_file/hw.py", code
    elif layout == "gradescope":
        yield f"submission_{number}/hw.py", code
        entry = f"submission_{number}:\n  :submitters:\n  - :name: {name} Vexley\n"
        entry += f"    :sid: '{user}'\n  :created_at: 2024-03-0{number % 3 + 1} 10:00:00 Z\n"
        yield "submission_metadata.yml", entry
    elif layout == "codenet":
        yield f"data/p00001/Python/s{number}.py", code
        yield "metadata/p00001.csv", f"s{number},{name} Vexley,{number}\n"
    elif layout == "progsnap2":
        yield f"CodeStates/{number}/main.py", code
        yield "MainTable.csv", f"{number},{name} Vexley,Submit,{number}\n"
    else:
        yield f"{name} Vexley/{number % 3}.py", code


def write_export(folder: Path, layout: str, programs: list[str], size: int) -> None:
    for number, code in enumerate(islice(cycle(programs), size)):
        for name, text in pieces(layout, number, code):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            with (folder / name).open("a", encoding="utf-8") as file:
                file.write(text if file.tell() else HEADERS.get(name, "") + text)


def measure(export: Path, course: Path) -> dict[str, float]:
    """Runs in a process of its own, so that the peak is the import's."""
    start = time.perf_counter()
    summary = import_export(export, course, ImportOptions(), lambda _: None)
    usage = resource.getrusage(resource.RUSAGE_SELF)
    # ru_maxrss would carry over the parent's peak.
    peak = Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]
    return {
        "added": sum(result.added for result in summary.assignments),
        "wall_s": round(time.perf_counter() - start, 1),
        "cpu_s": round(usage.ru_utime + usage.ru_stime, 1),
        "peak_mib": round(int(peak) / 1024, 1),
    }


def trial(layout: str, programs: list[str], size: int, zipped: bool) -> dict[str, object]:
    with tempfile.TemporaryDirectory() as scratch:
        export, course = Path(scratch, "export"), Path(scratch, "course")
        write_export(export, layout, programs, size)
        if zipped:
            export = Path(shutil.make_archive(str(export), "zip", export))
        command = [sys.executable, "-m", "benchmarks", "importing", course, "--measure", export]
        first, again = (json.loads(subprocess.check_output(command)) for _ in range(2))
        named = sum(b"Vexley" in path.read_bytes() for path in course.rglob("*.py"))
    row = {"layout": layout, "zip": zipped, "size": size, **first}
    return row | {"added_again": again["added"], "files_with_names": named}


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("course", type=Path)
    parser.add_argument("--sizes", type=int, nargs="+", default=[3000, 10_000, 30_000])
    parser.add_argument("--layouts", nargs="+", choices=LAYOUTS, default=LAYOUTS)
    parser.add_argument("--zip", action="store_true")
    parser.add_argument("--measure", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.measure:
        print(json.dumps(measure(options.measure, options.course)))
        return
    paths = (path for folder in assignment_folders(options.course) for path in submissions(folder))
    programs = [path.read_text("utf-8-sig", "replace") for path in paths]
    for layout in options.layouts:
        for size in options.sizes:
            print(json.dumps(trial(layout, programs, size, options.zip)), flush=True)
