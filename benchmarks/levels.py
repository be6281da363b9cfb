"""How far the rules lower mean CC at each level, and whether anything banned comes in.

    python -m benchmarks levels COUNT OUT RESULTS.jsonl...

Each RESULTS comes from `rules -o`, and stands for the level `anything`. They give
equal shares of COUNT accepted programs. OUT/LEVEL.jsonl gets the answers; run again, it goes on.
Exits with 1 if a step or a tip brings in something banned, or a comment is lost.
"""

import ast
import builtins
import json
import random
import re
from dataclasses import asdict, replace
from pathlib import Path

from benchmarks.rules import summary
from benchmarks.support.arguments import parser_for
from benchmarks.support.saved_rows import append, read
from unknot.core.settings import load_settings
from unknot.core.source import Source
from unknot.course.folder import load_assignment
from unknot.course.rules import Level
from unknot.gate.policy.levels import VOCABULARY
from unknot.loop.runtime import Runtime
from unknot.refactor.pipeline import refactor


def used(code: str) -> set[str]:
    """Written apart from the gate's analysis, and blunter: any attribute counts as a method."""
    found = set()
    for node in ast.walk(ast.parse(code)):
        match node:
            case ast.Import():
                found |= {f"import {alias.name}" for alias in node.names}
            case ast.ImportFrom():
                found.add(f"import {node.module}")
            case ast.Call(ast.Name(name)) if hasattr(builtins, name):
                found.add(name)
            case ast.Attribute(value, name) if getattr(value, "id", "") != "math":
                found.add(name)
            case ast.Attribute():
                found.add("import math")
        if isinstance(node, ast.stmt | ast.expr | ast.operator | ast.unaryop):
            found.add(type(node).__name__.replace("FormattedValue", "JoinedStr"))
    return found


def patched(code: str, diff: str) -> str:
    lines = code.split("\n")
    parts = re.split(r"^@@ -(\d+)(?:,\d+)? .*@@\n", diff, flags=re.MULTILINE)
    for start, hunk in reversed(list(zip(parts[1::2], parts[2::2], strict=True))):
        rows, first = hunk.removesuffix("\n").split("\n"), int(start) - 1
        old = sum(row[0] != "+" for row in rows)
        lines[first : first + old] = [row[1:] for row in rows if row[0] != "-"]
    return "\n".join(lines)


def banned(row: dict, level: Level) -> set[str]:
    if level is Level.ANYTHING:
        return set()
    taught = VOCABULARY[level]
    shown = [Source(step["code"]).code for step in row["steps"]]
    shown += [patched(Source(row["code"]).code, tip["diff"]) for tip in row["tips"]]
    allowed = taught.constructs | {f"import {module}" for module in taught.imports}
    return set().union(*map(used, shown)) - used(Source.read(Path(row["file"])).code) - allowed


def chosen(results: list[Path], count: int) -> list[dict]:
    accepted = ([row for row in read(path) if row["status"] != "input_fails"] for path in results)
    share = count // len(results)
    return [row for rows in accepted for row in random.Random(0).sample(rows, share)]


def run(runtime: Runtime, files: list[str], level: Level, results: Path) -> list[dict]:
    done = {row["file"] for row in read(results)}
    for file in (Path(file) for file in files if file not in done):
        task = load_assignment(file.parents[2])
        task = replace(task, settings=task.settings.model_copy(update={"level": level}))
        row = {"file": str(file)} | asdict(refactor(Source.read(file), task, runtime))
        append(results, row)
    return [row for row in read(results) if row["file"] in files]


def main() -> int:
    parser = parser_for(__doc__)
    parser.add_argument("count", type=int)
    parser.add_argument("out", type=Path)
    parser.add_argument("results", type=Path, nargs="+")
    given = parser.parse_args()
    given.out.mkdir(parents=True, exist_ok=True)
    free, faults = chosen(given.results, given.count), 0
    files = [row["file"] for row in free]
    with Runtime(load_settings(refactor={"sources": ["rules"]})) as runtime:
        for level in Level:
            path = given.out / f"{level}.jsonl"
            rows = free if level is Level.ANYTHING else run(runtime, files, level, path)
            broken = {row["file"]: sorted(found) for row in rows if (found := banned(row, level))}
            figures = {"level": level, **summary(rows), "banned": broken}
            figures["beyond_the_lowest"] = sum(bool(banned(r, Level.LOOPS_AND_IFS)) for r in rows)
            print(json.dumps(figures), flush=True)
            faults += len(broken) + figures["comments_lost"]
    return int(faults > 0)
