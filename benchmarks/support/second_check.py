"""A check that two programs behave the same, which shares no code with the behaviour gate.

Valid inputs come from `valid_inputs`, or are a test file's cases with other values of the same
types. Bad ones have a token, line or argument spoilt. A difference is of one of these kinds:

valid     on a valid input
handled   on a bad input for which the original raises, exits, catches, or runs lines of its own
survived  on a bad input that the original only happens to get through
allowed   only in what the assignment ignores: spaces that end a line, or digits past its tolerance
"""

import ast
import copy
import json
import random
import re
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

from benchmarks.support.valid_inputs import valid_inputs
from unknot.course.assignment import Assignment, Case, Kind
from unknot.sandbox.sandbox import Sandbox

VALID, BAD = 200, 150
RUNNER = Path(__file__).with_name("twin_runner.py").read_text()
BAD_WORDS = ("abc", "", "3.7", "-4", "0", "?", "1e3", "99999")
BAD_VALUES = (None, "abc", "", 3.7, -4, 0, False, [], [None], ["abc"], [[1]], {}, ())


def spoilt(text: str, rng: random.Random) -> str:
    lines, words = text.splitlines(keepends=True), list(re.finditer(r"\S+", text))
    at = rng.randrange(len(lines) or 1)
    match rng.randrange(5) if words else 0:
        case 0:
            return "".join([*lines[:at], rng.choice(BAD_WORDS) + "\n", *lines[at:]])
        case 1:
            return "".join(lines[:at] + rng.choice(([], lines[at + 1 :])))
    word = rng.choice(words)
    return text[: word.start()] + rng.choice(BAD_WORDS) + text[word.end() :]


def another(node: ast.expr, texts: Sequence[str], rng: random.Random) -> object:
    """A value of the same type."""
    value = ast.literal_eval(node)
    if isinstance(value, str):
        at, end = sorted(rng.randint(0, len(value)) for _ in range(2))
        letter = rng.choice(rng.choice((value, rng.choice(texts), "aZ09 -.,'ñ")) or "q")
        edits = (value[:at] + letter + value[at:], value[:at] + letter + value[at + 1 :])
        others = (value[at:end], value[:at] + value[end:], value.swapcase(), rng.choice(texts), "")
        return rng.choice((*edits, *edits, *others))
    if isinstance(value, list):
        return rng.choice((value[1:], value[:-1], value + value[:1], rng.sample(value, len(value))))
    if type(value) in (int, float):
        near = (
            value + 1,
            value - 1,
            -value,
            0,
            value * 2,
            rng.randint(-3, 12),
            rng.randint(0, 120),
        )
        return type(value)(rng.choice(near))
    return not value if isinstance(value, bool) else value


def literals(node: ast.AST) -> Iterator[ast.expr]:
    """Those that may be input. What an assertion expects is none."""
    if isinstance(node, ast.Call) and getattr(node.func, "attr", "").startswith("assert"):
        children: list[ast.AST] = [*node.args[:1]]
    else:
        children = [] if isinstance(node, ast.JoinedStr) else list(ast.iter_child_nodes(node))
    for child in children:
        if isinstance(child, ast.Constant | ast.List) and is_literal(child):
            yield child
        yield from literals(child)


def is_literal(node: ast.expr) -> bool:
    try:
        ast.literal_eval(node)
    except ValueError:
        return False
    return True


class Rewriter(ast.NodeTransformer):
    """Puts in new values, and hands every list and dict that is an argument to `keep`."""

    def __init__(self, values: dict[ast.AST, object]) -> None:
        self.values = values

    def visit(self, node: ast.AST) -> ast.AST:
        if node in self.values:
            return ast.parse(repr(self.values[node]), mode="eval").body
        self.generic_visit(node)
        if isinstance(node, ast.Call):
            node.args = [
                ast.Call(ast.Name("keep"), [one], []) if type(one) in (ast.List, ast.Dict) else one
                for one in node.args
            ]
        return node


def changed(code: ast.AST, count: int, bad: bool, texts: Sequence[str], rng: random.Random) -> str:
    places = list(literals(code := copy.deepcopy(code)))
    chosen = rng.sample(places, min(count, len(places)))
    values = {one: rng.choice(BAD_VALUES) if bad else another(one, texts, rng) for one in chosen}
    return ast.unparse(Rewriter(values).visit(code))


def given(stdin: str = "", script: str = "", bad: bool = False) -> dict:
    return {"stdin": stdin, "script": script, "bad": bad}


def for_calls(calls: list[str], rng: random.Random) -> Iterator[dict]:
    trees = [ast.parse(f"log({call})") for call in calls]
    plain = [changed(tree, 0, False, (), rng) for tree in trees]
    yield from (given(script=script) for script in plain)
    for _ in range(VALID // 4):
        first, second = rng.choices(plain, k=2)
        yield given(script=f"{first}\n{second}\n{first}")
    for _ in range(BAD):
        yield given(script=changed(rng.choice(trees), 1, True, (), rng), bad=True)


def for_test_file(text: str, rng: random.Random) -> Iterator[dict]:
    """Each input is the file with one or two of its cases. Their variables are looked at too."""
    tree = ast.parse(text.replace("unittest.TestCase", "Tester"))
    texts = [n.value for n in ast.walk(tree) if isinstance(getattr(n, "value", None), str)] or ["a"]
    suite = next(node for node in tree.body if isinstance(node, ast.ClassDef))
    cases = [node for node in suite.body if getattr(node, "name", "").startswith("test")]
    suite.body = [node for node in suite.body if node not in cases] or [ast.Pass()]
    head = ast.unparse(tree) + f"\nself = {suite.name}()\nself.setUp()\n"
    for case in cases:
        case.name, case.decorator_list = "case", []
        case.body += ast.parse(
            "log([v for v in locals().values() if not isinstance(v, Tester)])"
        ).body

    def script(case: ast.AST, count: int, bad: bool = False) -> str:
        return changed(case, count, bad, texts, rng) + "\ncase(self)\n"

    yield from (given(script=head + script(case, 0)) for case in cases)
    for turn in range(VALID + VALID // 2):
        chosen = rng.choices(cases, k=1 + (turn % 5 == 0))
        yield given(script=head + "".join(script(case, rng.randint(1, 3)) for case in chosen))
    for _ in range(BAD):
        yield given(script=head + script(rng.choice(cases), 1, True), bad=True)


@cache
def inputs_for(assignment: Assignment) -> list[dict]:
    rng, test = random.Random(assignment.name), assignment.tests[0]
    if test.kind is Kind.SUITE:
        return list(for_test_file(test.given, rng))
    valid = valid_inputs(assignment.name, VALID)
    if test.kind is Kind.CALL:
        return list(for_calls(valid, rng))
    short = sorted(valid, key=len)[: VALID // 2]
    bad = dict.fromkeys(spoilt(rng.choice(short), rng) for _ in range(BAD))
    return [*map(given, valid), *(given(text, bad=True) for text in bad)]


def differences(
    sandbox: Sandbox, assignment: Assignment, before: str, after: Sequence[str]
) -> list[dict[str, dict]] | None:
    """For each of `after`, an example of each kind of difference. None if nothing could be run."""
    task = {
        "before": before,
        "after": list(after),
        "module": assignment.settings.module,
        "prelude": assignment.prelude,
        "tolerances": assignment.settings.tolerances,
        "inputs": inputs_for(assignment),
    }
    plain = Assignment((Case("1", Kind.INPUT, "", ""),))
    with sandbox.session(RUNNER, plain) as session:
        run = session.run("input", json.dumps(task).encode(), cpu=60)
    answer = json.loads(run.stdout) if run.exit_code == 0 and run.stdout else {}
    return answer["found"] if answer.get("compared") else None
