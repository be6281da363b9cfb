"""Installs a bundle where there is only loopback, then serves and refactors with its model.

unknot bundle -o BUNDLE --model HuggingFaceTB/SmolLM2-360M-Instruct
python -m benchmarks offline BUNDLE
"""

import argparse
import json
import os
import socket
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from benchmarks.support.arguments import parser_for

URL = "http://127.0.0.1:8080"
PROGRAM = (
    "def is_even(n):\n    if n % 2 == 0:\n        return True\n    else:\n        return False\n"
)
TESTS = {"is_even(4)": "True", "is_even(7)": "False"}


def run(label: str, *command: object, typed: str = "") -> str:
    before = sum(os.times()[2:4])
    words = list(map(str, command))
    output = subprocess.run(words, input=typed, stdout=subprocess.PIPE, text=True, check=True)
    print(f"{label}: {sum(os.times()[2:4]) - before:.0f} s of CPU time", flush=True)
    return output.stdout


def write_course(folder: Path) -> Path:
    (tests := folder / "even" / "tests").mkdir(parents=True)
    for number, (call, value) in enumerate(TESTS.items()):
        (tests / f"{number}.call").write_text(call)
        (tests / f"{number}.out").write_text(value)
    return folder


def listening() -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", 8080)) == 0


def trial(bundle: Path, home: Path, samples: int) -> None:
    """As the administrator, then as a student who has nothing but Python."""
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    links = json.loads(subprocess.check_output(["ip", "-json", "link", "show", "up"]))
    print("network interfaces:", *(link["ifname"] for link in links))
    os.environ.clear()
    os.environ.update(HOME=str(home), PATH="/usr/bin:/bin", PIP_CONFIG_FILE=os.devnull)
    python, unknot = Path(sys.executable).resolve(), home / "unknot/bin/unknot"
    print(run("install", python, "-I", bundle / "install.py", home / "unknot"), end="")
    key = run("key", unknot, "admin", "key", "alex", "--administrator")
    (program := home / "even.py").write_text(PROGRAM)
    with subprocess.Popen([unknot, "serve", "--course", write_course(home / "cs1")]) as server:
        try:
            while server.poll() is None and not listening():
                time.sleep(0.5)
            student = home / "student/bin"
            run("student's environment", python, "-m", "venv", student.parent)
            offer = ("--no-index", "--find-links", f"{URL}/client/", "unknot-client")
            run("client", student / "pip", "install", *offer)
            run("login", student / "unknot-client", "login", URL, typed=key)
            asked = (program, "-a", "even", "--sources", "model", "-n", samples, "--json")
            answer = json.loads(run("refactor", student / "unknot-client", "refactor", *asked))
        finally:
            server.terminate()
    print(answer["status"], f"by the {answer['source']}:", end=" ")
    print(f"CC {answer['before']['cc']} -> {answer['after']['cc']}\n{answer['code']}")
    print("candidates:", dict(Counter(each["fate"] for each in answer["candidates"])))
    sys.exit(answer["status"] != "improved")


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("bundle", type=Path)
    parser.add_argument("-n", type=int, default=10)
    parser.add_argument("--inside", action="store_true", help=argparse.SUPPRESS)
    given = parser.parse_args()
    if not given.inside:
        user = ["--map-current-user", "--keep-caps"] if os.geteuid() else []
        again = [sys.executable, "-m", "benchmarks", "offline", *sys.argv[1:], "--inside"]
        os.execvp("unshare", ["unshare", "--net", *user, *again])
    with tempfile.TemporaryDirectory() as home:
        Path(home).chmod(0o755)  # under root, the jail runs as another user
        trial(given.bundle.resolve(), Path(home), given.n)
