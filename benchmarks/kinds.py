"""Whether each test of two published samples gets, in the jail, the result that it gets outside.

python -m benchmarks kinds AUTOGRADER_SAMPLES GRADESCOPE_UTILS CODERUNNER

The arguments are clones of gradescope/autograder_samples, gradescope/gradescope-utils and
trampgeek/moodle-qtype_coderunner. To compare, this runs their sample programs without a jail.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

from benchmarks.support.arguments import parser_for
from unknot.core.settings import load_settings
from unknot.course.folder import load_assignment
from unknot.importers.run import ImportOptions, import_export
from unknot.loop.runtime import Runtime

# The sample's own runner, but for the two absolute paths, and with tests named by their ids.
RUNNER = """
import unittest
from gradescope_utils.autograder_utils import files
from gradescope_utils.autograder_utils.json_test_runner import JSONTestResult, JSONTestRunner
files.check_submitted_files.__defaults__ = (".",)
JSONTestResult.getDescription = lambda _, test: test.id()
JSONTestResult.getLeaderboardData = lambda _, test: (None, None, None)
with open("results.json", "w") as file:
    JSONTestRunner(stream=file).run(unittest.defaultTestLoader.discover("tests"))
"""
MISTAKES = [("", ""), (" * ", " + "), ("n + 1", "n"), (".lower()", ""), ("* n", "* abs(n)")]

Results = dict[str, bool]


def jailed(runtime: Runtime, folder: Path, code: str) -> Results:
    marks = runtime.judge_for(load_assignment(folder)).report(code).tests
    return {mark.name.removesuffix("-hidden"): mark.verdict == "accepted" for mark in marks}


def gradescope(
    runtime: Runtime, samples: Path, library: Path, scratch: Path
) -> Iterator[tuple[str, Results, Results]]:
    source = samples / "python/src"
    import_export(source, scratch / "course", ImportOptions("calculator"), lambda _: None)
    for program in sorted(source.glob("*/calculator.py")):
        folder = shutil.copytree(source / "tests", scratch / program.parent.name / "tests").parent
        shutil.copy(program, folder)
        env = {"PYTHONPATH": str(library), "PATH": os.environ["PATH"]}
        subprocess.run([sys.executable, "-c", RUNNER], cwd=folder, env=env, capture_output=True)
        outside = {
            "{}.py::{}::{}".format(*row["name"].split(".")): "Test Failed"
            not in row.get("output", "")
            for row in json.loads((folder / "results.json").read_text())["tests"]
        }
        inside = jailed(runtime, scratch / "course/calculator", program.read_text())
        yield program.parent.name, outside, inside


def coderunner(
    runtime: Runtime, repository: Path, scratch: Path
) -> Iterator[tuple[str, Results, Results]]:
    bank = repository / "samples/simpledemoquestions.xml"
    summary = import_export(bank, scratch / "bank", ImportOptions(), lambda _: None)
    questions = {one.findtext("name/text"): one for one in ElementTree.parse(bank).getroot()}
    for folder in (scratch / "bank" / result.assignment for result in summary.assignments):
        question = questions[load_assignment(folder).settings.title]
        answer = question.findtext("answer")
        for code in dict.fromkeys(answer.replace(*mistake) for mistake in MISTAKES):
            tests = enumerate(question.iter("testcase"), 1)
            outside = {f"{number:02}": passes(code, test) for number, test in tests}
            label = folder.name + " with a mistake" * (code != answer)
            yield label, outside, jailed(runtime, folder, code)


def passes(code: str, test: ElementTree.Element) -> bool:
    """As the python3 template and EqualityGrader have it."""
    snippet, stdin, expected = (
        test.findtext(f"{t}/text") for t in ("testcode", "stdin", "expected")
    )
    command = [sys.executable, "-c", f"{code}\n{snippet}"]
    done = subprocess.run(command, input=stdin, capture_output=True, text=True)
    ours, theirs = ([x.rstrip() for x in t.rstrip().split("\n")] for t in (expected, done.stdout))
    return not done.returncode and ours == theirs


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("clones", type=Path, nargs=3)
    samples, library, repository = (path.resolve() for path in parser.parse_args().clones)
    with Runtime(load_settings(cache_size=0)) as runtime, tempfile.TemporaryDirectory() as name:
        for rows in (
            gradescope(runtime, samples, library, Path(name)),
            coderunner(runtime, repository, Path(name)),
        ):
            for label, outside, inside in rows:
                same = sum(inside.get(test) == passed for test, passed in outside.items())
                failing = list(outside.values()).count(False)
                print(f"{label}: {same} of {len(outside | inside)} agree; {failing} fail outside")
