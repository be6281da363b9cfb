"""A course of one assignment, and a way to evaluate it within the test's process."""

from unittest.mock import patch

from unknot.core.settings import load_settings
from unknot.eval import batch
from unknot.eval.options import Options
from unknot.eval.run import run_batch
from unknot.eval.worker import BatchWorker

CLUMSY = (
    "a, b = map(int, input().split())  # two numbers\nif a > b:\n    m = a\nelse:\n    m = b\n"
    "print(m)\n"
)
PLAIN = "x, y = map(int, input().split())\nprint(x if x > y else y)\n"
BEST = "a, b = map(int, input().split())\nprint(max(a, b))\n"
WRONG = "print(0)\n"


def write_course(root, programs, assignment="larger"):
    folder = root / assignment
    (folder / "tests").mkdir(parents=True, exist_ok=True)
    for name, given, expected in (("1", "3 8\n", "8\n"), ("2", "9 4\n", "9\n")):
        (folder / "tests" / f"{name}.in").write_text(given)
        (folder / "tests" / f"{name}.out").write_text(expected)
    for author, code in programs.items():
        (folder / "submissions" / author).mkdir(parents=True, exist_ok=True)
        data = code if isinstance(code, bytes) else code.encode()
        (folder / "submissions" / author / "01.py").write_bytes(data)
    return root


def run(course, output, *servers, refactor=None, peers=None, **options):
    """In this process, which starts faster than the worker processes that other tests cover."""
    asked = {"sources": "model" if servers else "rules", "n": 4} | (refactor or {})
    task = "repair" if options.get("repair") else "refactor"
    asked |= {"rounds": 1} if task == "refactor" else {}
    cache = str(course.parent / "cache")
    settings = load_settings(
        cache_dir=cache, engine={"retries": 0}, peers={"folder": peers}, **{task: asked}
    )
    urls = tuple(server.url for server in servers)
    with patch.object(batch, "ProcessExecutor", lambda settings, _: BatchWorker(settings)):
        return run_batch(Options(course, output, engine_urls=urls, **options), settings)
