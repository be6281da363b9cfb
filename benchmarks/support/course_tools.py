"""A course's own testing tool, run on one program in a jail that has a shell and a terminal."""

import json
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from unknot.course.assignment import Assignment
from unknot.course.imports import home_of
from unknot.sandbox.command import nsjail_command
from unknot.sandbox.interpreter import Interpreter

_SECONDS = 90
_NBGRADER = """
mkdir -p c/source c/submitted/s && mv tests c/source/a && mv work c/submitted/s/a && cd c
echo 'c = get_config(); c.CourseDirectory.course_id = "c"' > nbgrader_config.py
nbgrader generate_assignment a --force && nbgrader autograde a --notebook "$NAME" &&
python - <<END
import json
cells = json.load(open("autograded/s/a/$NAME.ipynb"))["cells"]
marks = [(c["metadata"].get("nbgrader", {}), c.get("outputs", [])) for c in cells]
tests = [shown for mark, shown in marks if mark.get("grade") and not mark.get("solution")]
exit(any(output["output_type"] == "error" for shown in tests for output in shown))
END"""
_OTTER = """
cd work && python - <<END
from otter.execute import grade_notebook
import glob
results = grade_notebook("$FILE", tests_glob=glob.glob("tests/*.py"), script="$FILE"[-3:] == ".py")
exit(not all(each.passed_all for each in results.results.values()))
END"""
COMMANDS = {
    "tmc": "cd work && python -m tmc",
    "ok": "cd work && python ok --local --no-update",
    "check50": "cd work && check50 --dev --offline ../tests -o json",
    "nbgrader": _NBGRADER,
    "otter": _OTTER,
    "pytest": "cd work/$HERE && python -m pytest -q -x $TESTS",
}


def tool_of(folder: Path, task: Assignment) -> str:
    first = task.tests[0].given
    marks = {
        "tmc": (folder / "tmc").is_dir(),
        "ok": (folder / "ok").is_file(),
        "check50": "import check50" in first,
        "otter": first.startswith(("[otter]", "[ok]")),
        "nbgrader": first.startswith("[nbgrader]"),
    }
    return next(filter(marks.get, marks), "pytest")


def accepts(tools: Path, folder: Path, task: Assignment, file: Path, text: str) -> tuple[bool, str]:
    """Whether the tool passes `text` in the place of `file`, and the end of what it said.

    `tools` is a virtual environment with the tools and the course's packages.
    """
    tool, is_inside = tool_of(folder, task), file.is_relative_to(folder)
    with tempfile.TemporaryDirectory() as scratch:
        shutil.copytree(folder, f"{scratch}/tests")
        shutil.copytree(folder if is_inside else file.parent, f"{scratch}/work")
        name = file.relative_to(folder) if is_inside else file.name
        Path(scratch, "work", name).write_text(text)
        subprocess.run(["chmod", "-R", "a+rwX", scratch], check=True)
        names = {"NAME": file.stem, "FILE": name, "HERE": home_of(task.tests[0].path)}
        names["TESTS"] = " ".join({f"/tmp/work/{test.path}" for test in task.tests})
        done = _in_jail(tools, Path(scratch), COMMANDS[tool], names)
    said = done.stdout + done.stderr
    if tool == "check50":
        results = json.loads(done.stdout or "{}").get("results", [{"passed": False}])
        return all(each["passed"] for each in results), str(
            [r for r in results if not r["passed"]][:1]
        )
    if tool == "ok":
        return "No cases failed" in said and not re.search(
            r"Locked: [1-9]|still locked", said
        ), said[-600:]
    return not done.returncode, said[-600:]


def _in_jail(tools: Path, work: Path, script: str, names: dict) -> subprocess.CompletedProcess:
    """The machine is there to read, with no network. Only `work` can be written."""
    nsjail, *usual = nsjail_command(None, Interpreter.find(None))
    users = [word for word in usual if word.startswith(("--user", "--group"))]
    path = f"{tools}/bin{os.pathsep}/usr/bin{os.pathsep}/bin"
    names |= {"PATH": path, "HOME": "/tmp", "LC_ALL": "C.UTF-8", "MPLBACKEND": "Agg"}
    names |= {"OMP_NUM_THREADS": 1, "OPENBLAS_NUM_THREADS": 1}
    mounts = [
        "-B",
        f"{work}:/tmp",
        "-m",
        "none:/dev:tmpfs:mode=755",
        "-m",
        "devpts:/dev/pts:devpts:ptmxmode=666",
    ]
    mounts += [
        "-s",
        "pts/ptmx:/dev/ptmx",
        "-T",
        "/dev/shm",
        "-B",
        "/dev/null",
        "-R",
        "/dev/urandom",
    ]
    command = [nsjail, "-Mo", "-Q", "--chroot", "/", *mounts, *users, "--cwd", "/tmp"]
    command += ["--disable_rlimits", "-t", str(_SECONDS), "--skip_setsid"]
    command += [f"--env={name}={value}" for name, value in names.items()]
    return subprocess.run(
        [*command, "--", "/bin/bash", "-c", script],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
        start_new_session=True,
    )
