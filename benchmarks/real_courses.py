"""A course's repository as it stands, judged by Unknot and by the course's own tool.

    unknot packages COURSE
    python -m benchmarks real_courses COURSE TOOLS OUT.jsonl [--programs FOLDER] [--suggest]

TOOLS is a virtual environment with the course's tool and packages. Each exercise has three
programs: the learner's, an empty one, and the learner's with a seeded slip. The tool gets the last
two only if Unknot accepts them. Run again, it goes on from OUT.jsonl.
"""

import ast
import random
import re
from collections.abc import Iterator
from pathlib import Path

from benchmarks.support import course_tools
from benchmarks.support.arguments import parser_for
from benchmarks.support.saved_rows import append, read
from unknot.authoring.surveying import exercises
from unknot.core.cache import Cache, digest
from unknot.core.errors import InputError
from unknot.core.settings import load_settings
from unknot.core.source import Source, compiles, parse
from unknot.course.assignment import Assignment
from unknot.course.folder import load_assignment
from unknot.course.left_out import OUTSIDE
from unknot.course.project import under_test
from unknot.course.submission import fitted
from unknot.loop.runtime import Runtime
from unknot.program.nodes import nodes_of
from unknot.program.spans import Spans, spliced
from unknot.refactor.pipeline import refactor


def programs_for(folder: Path, task: Assignment, elsewhere: Path | None) -> Iterator[Path]:
    """The folder's own copy, or those under `elsewhere` with the program's name and no other's."""
    for path in {task.program_path, *(m.path for m in under_test(task.tests) if elsewhere)}:
        stem = Path(path).stem
        if elsewhere:
            named = sorted(p for p in elsewhere.rglob(f"{stem}.*") if p.suffix in (".py", ".ipynb"))
            own = [
                each for each in named if each.parent.name in (folder.name, f"test_{folder.name}")
            ]
            wanted = path == task.program_path or any(each.suffix == ".ipynb" for each in own)
            yield from [each for each in own if each.parent.name in (folder.name, stem)] * wanted
        else:
            yield from filter(Path.is_file, (folder / path, folder / f"{stem}.ipynb"))


def with_slip(code: str) -> str | None:
    """One value that is returned or printed becomes None."""
    tree = parse(code) if compiles(code) else ast.Module([], [])
    values = [node.value for node in nodes_of(tree, ast.Return) if node.value]
    values += [
        c.args[0] for c in nodes_of(tree, ast.Call) if c.args and ast.unparse(c.func) == "print"
    ]
    if not values:
        return None
    return spliced(code, [(*Spans(code).of(random.Random(code).choice(values)), "None")])


def measured(given, runtime: Runtime, folder: Path, task: Assignment, file: Path) -> dict:
    if any(each.endswith(OUTSIDE) for each in task.left_out):  # as the message says
        task = load_assignment(folder := folder.parent)
    source, own = Source.read(file), fitted(task, file)
    judge, kept = runtime.judge_for(own), Cache(given.results.with_name("tool-verdicts"), 64)

    def by_tool(code: str) -> tuple[bool, str]:
        text = source.as_file(code)
        if not (verdict := kept.get(key := digest(str(folder), str(file), text))):
            kept.put(key, verdict := course_tools.accepts(given.tools, folder, own, file, text))
        return verdict

    ours, (theirs, said) = judge.judge(source.code), by_tool(source.code)
    row = {"file": str(file), "ours": ours.accepted, "theirs": theirs, "said": said}
    row |= {"message": f"{ours.failure} {ours.message}", "left_out": ours.left_out}
    markers = "".join(re.findall(r'(?m)^"Notebook cell .*\n', source.code))
    for name, code in {"empty": markers, "wrong": with_slip(source.code)}.items():
        if code is not None and theirs:
            is_let_in = judge.judge(code).accepted
            row[name] = (
                "rejected" if not is_let_in else "both pass" if by_tool(code)[0] else "let in"
            )
    if ours.accepted and given.suggest:
        row["loop"] = bool(nodes_of(parse(source.code), ast.For, ast.While))
        answer = refactor(source, own, runtime)
        row |= {"steps": [step.name for step in answer.steps], "tips": len(answer.tips)}
    return row


def report(rows: list[dict]) -> None:
    unread = [row for row in rows if "error" in row]
    judged = [row for row in rows if "ours" in row]
    for row in unread:
        print(f"not read: {row['file']}: {row['error'][-300:]}")
    for row in judged:
        if row["ours"] != row["theirs"] or "let in" in (row.get("empty"), row.get("wrong")):
            print(
                f"differs: {row['file']}: {row['message'][-400:]}\n  the tool: {row['said'][-300:]}"
            )
    same = sum(row["ours"] == row["theirs"] for row in judged)
    print(
        f"{same} of {len(judged)} as the tool judges; it accepts {sum(r['theirs'] for r in judged)}"
    )
    print(
        f"{len(unread)} exercises not read; {len(rows) - len(judged) - len(unread)} with no program"
    )
    for name in ("empty", "wrong"):
        fates = [row[name] for row in judged if name in row]
        print(f"{name}: { ({fate: fates.count(fate) for fate in sorted(set(fates))}) }")
    tried = [row for row in judged if "steps" in row]
    for title, part in {"accepted": tried, "with a loop": [r for r in tried if r["loop"]]}.items():
        steps = sum(bool(row["steps"]) for row in part)
        tips = sum(bool(row["steps"] or row["tips"]) for row in part)
        print(f"{title}: {len(part)}; with a step: {steps}; or a tip: {tips}")


def main() -> None:
    parser = parser_for(__doc__)
    for name in ("course", "tools", "results"):
        parser.add_argument(name, type=lambda text: Path(text).resolve())
    parser.add_argument("--programs", type=lambda text: Path(text).resolve(), help="the learner's")
    parser.add_argument("--suggest", action="store_true", help="also run the rules")
    parser.add_argument("--only", default="", help="a regular expression for exercises")
    parser.add_argument("--sample", type=int, help="how many exercises to draw")
    given = parser.parse_args()
    found = [each for each in exercises(given.course) if re.search(given.only, str(each))]
    drawn = sorted(found, key=lambda each: digest(each.name))[: given.sample]
    done = {row["exercise"] for row in read(given.results)}
    with Runtime(load_settings(cache_size=0, refactor={"sources": "rules"})) as runtime:
        for folder in sorted(drawn):
            if str(folder) in done:
                continue
            try:
                task = runtime.judge_for(load_assignment(folder)).assignment
                files = [*programs_for(folder, task, given.programs)]
                rows = [measured(given, runtime, folder, task, file) for file in files]
            except InputError as error:
                rows = [{"file": str(folder), "error": str(error)}]
            for row in rows or [{"file": str(folder)}]:
                append(given.results, row | {"exercise": str(folder)})
    report(read(given.results))
