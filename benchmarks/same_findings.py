"""Whether `explain` and `clones` print what another installation does, and their CPU times.

    python -m benchmarks same_findings OTHER oracle RefactoringMiner/src/test/resources/oracle
    python -m benchmarks same_findings OTHER cpp RefactoringMinerPP
    python -m benchmarks same_findings OTHER pairs COURSE...
    python -m benchmarks same_findings OTHER clones FOLDER...

OTHER is the other installation's `python`. The first three run `explain`; `pairs` takes 100 seeded
programs, each with a classmate's and with its first rewrite by a rule. `clones` lists and extracts
the duplicates of a package, or those of each assignment of a course. No file is changed.
A virtual machine's cores can differ in speed by half, so run short ones under `taskset -c 0`.
"""

import json
import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.explain_oracle import commits
from benchmarks.support.arguments import parser_for
from unknot.core.errors import InputError
from unknot.core.source import Source
from unknot.core.writing import write_file
from unknot.course.folder import assignment_folders, submissions
from unknot.refactor.rules import rewrites

# All commands share one process, or Python's start would hide the time of the work itself.
DRIVER = """
import gc, json, sys, time
from typer.testing import CliRunner
from unknot.cli import app

answers = []
for command in json.load(sys.stdin):
    done = CliRunner().invoke(app, command)
    answers.append([done.exit_code, done.stdout, done.stderr, str(done.exception)])
    gc.enable()
json.dump({"answers": answers, "seconds": time.process_time()}, sys.stdout)
"""


def oracle(folder: Path, scratch: Path):
    for sha, sides, _ in commits(folder, "01234567"):
        versions = scratch / sha / "before", scratch / sha / "after"
        for version, files in zip(versions, sides, strict=True):
            version.mkdir(parents=True, exist_ok=True)
            for name, text in files.items():
                write_file(version / name, text)
        yield "explain", *versions


def cpp(folder: Path, _: Path):
    for pair in sorted(folder.glob("testdata/*/Cpp")):
        yield "explain", pair / "parent", pair / "current"
    yield "explain", folder / "demo/Parent.cpp", folder / "demo/Current.cpp"


def pairs(course: Path, scratch: Path):
    chance = random.Random(0)
    classes = [list(submissions(each)) for each in assignment_folders(course)]
    every = [(file, files) for files in classes if len(files) > 1 for file in files]
    for number, (file, files) in enumerate(chance.sample(every, min(100, len(every)))):
        yield "explain", file, chance.choice([other for other in files if other != file])
        with suppress(InputError):
            for rewrite in islice(rewrites(Source.read(file).code), 1):
                write_file(scratch / f"{number}.py", rewrite.code)
                yield "explain", file, scratch / f"{number}.py"


def clones(folder: Path, _: Path):
    for each in sorted(folder.glob("*/submissions")) or [folder]:
        yield "clones", each
        yield "clones", each, "--extract", "all"


def run(python: str, commands: list[list[str]], folder: Path) -> dict:
    driver = [python, "-c", DRIVER]
    return json.loads(
        subprocess.check_output(driver, input=json.dumps(commands).encode(), cwd=folder)
    )


def main() -> None:
    tasks = {each.__name__: each for each in (oracle, cpp, pairs, clones)}
    parser = parser_for(__doc__)
    parser.add_argument("other", type=Path)
    parser.add_argument("task", choices=tasks)
    parser.add_argument("folders", type=Path, nargs="+")
    given = parser.parse_args()
    for folder in given.folders:
        with TemporaryDirectory() as scratch, ThreadPoolExecutor(2) as pool:
            listed = tasks[given.task](folder.resolve(), Path(scratch))
            commands = [[*map(str, each), "--json"] for each in listed]
            pythons = sys.executable, given.other.absolute()
            runs = [pool.submit(run, each, commands, scratch) for each in pythons]  # at one load
            this, other = (each.result() for each in runs)
        answers = zip(commands, this["answers"], other["answers"], strict=True)
        differing = [command for command, ours, theirs in answers if ours != theirs]
        for command in differing:
            print("differs:", *command)
        printed = sum(bool(output) for _, output, _, _ in this["answers"])
        print(
            f"{folder}: the same for {len(commands) - len(differing)} of {len(commands)} commands, "
            f"of which {printed} print JSON; CPU seconds: {this['seconds']:.1f} against "
            f"{other['seconds']:.1f}, {this['seconds'] / other['seconds']:.2f} times"
        )
