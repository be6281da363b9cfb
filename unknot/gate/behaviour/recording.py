"""Where tests are code: the calls that they make into a program, as inputs that can be varied."""

import ast
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from unknot.core.errors import InputError, SourceError
from unknot.core.source import parse, parse_fragment
from unknot.core.unparsing import unparse
from unknot.course.assignment import Assignment, File, Kind
from unknot.course.imports import modules_for
from unknot.gate.behaviour.samples import GivenInput
from unknot.sandbox.jail import inside_file
from unknot.sandbox.jobs import is_secret, run_case
from unknot.sandbox.public import public_test
from unknot.sandbox.sandbox import Sandbox

RECORDED = (Kind.SNIPPET, Kind.DOCTEST, Kind.SUITE)
IMPORT_ONLY = "pass"
"""What the program does on being imported is behaviour too."""
_MODULE, _NAME = "_unknot_recorder", "__recorder__"
_OBJECT = re.compile(r"\b(my_\w+?)__\d+_\d+__\b")
_MOST_STEPS, _MOST_SAMPLES = 25, 300


def recorded(sandbox: Sandbox, assignment: Assignment, code: str) -> list[GivenInput]:
    """A call is no secret if a test makes it with nothing hidden in the jail."""
    tests = [test for test in assignment.tests if test.kind in RECORDED]
    if not tests:
        return []
    runs = [(public_test(sandbox, assignment, test), False) for test in tests if not test.hidden]
    runs += [(test, True) for test in tests if is_secret(assignment, test)]
    samples = {GivenInput(Kind.DOCTEST, IMPORT_ONLY): False}
    recorder = File(f"{_MODULE}.py", inside_file("recorder.py"))
    watched = replace(assignment, files=(*assignment.files, recorder))
    with (
        suppress(SourceError, RecursionError),
        sandbox.session(_with_hooks(code), watched, True) as jail,
    ):
        for test, secret in runs:
            for sample in _samples(_events(run_case(jail, test, private=secret).rows)):
                samples.setdefault(sample, secret)
    modules = modules_for(code, assignment)
    needs_private = any(file.private for file in modules)
    found = [
        replace(sample, files=(*sample.files, *modules), secret=secret or needs_private)
        for sample, secret in samples.items()
    ]
    return found[:: len(found) // _MOST_SAMPLES + 1]


def _hook(name: str, *arguments: ast.expr) -> ast.Call:
    return ast.Call(ast.Attribute(ast.Name(_NAME), name), list(arguments), [])


class _HookInserter(ast.NodeTransformer):
    def visit(self, node: ast.AST) -> Any:
        self.generic_visit(node)
        match node:
            case ast.FunctionDef():
                node.body.insert(ast.get_docstring(node) is not None, ast.Expr(_hook("entered")))
            case ast.Return(ast.expr() as value):
                node.value = _hook("returned", value)
            case ast.Call(ast.Name("input")):
                return _hook("asked", node)
            case ast.Attribute(attr="stdin", ctx=ast.Load()) | ast.Name("stdin", ast.Load()):
                return _hook("Stream", node)
        return node


def _with_hooks(code: str) -> str:
    tree = _HookInserter().visit(parse(code))
    futures = [node for node in tree.body if getattr(node, "module", "") == "__future__"]
    at = len(futures) + (ast.get_docstring(tree) is not None)
    tree.body[at:at] = parse_fragment(f"import {_MODULE} as {_NAME}\n{_NAME}.started()").body
    return unparse(tree)


@dataclass
class _Event:
    """A start of the program, or one call, with what it took in."""

    is_start: bool
    text: str
    stdin: str = ""
    args: list[str] = field(default_factory=list)
    files: dict[str, File] = field(default_factory=dict)


def _events(rows: Iterable[Sequence[str]]) -> list[_Event]:
    """The rows are the program's word, so they only ever go back into its jail."""
    events = [_Event(False, "")]
    for event, first, second in rows:
        match event.partition(" "):
            case "recorded", _, "start" | "call" as what:
                events.append(_Event(what == "start", first))
            case "recorded", _, "made" if events[-1].text and not events[-1].is_start:
                events[-1].text = f"{first} = {events[-1].text}"
            case "recorded", _, "read":
                events[-1].stdin += first
            case "recorded", _, "argument":
                events[-1].args.append(first)
            case "recorded", _, "file":
                with suppress(InputError):
                    file = File(first, second.encode("latin-1", "replace"))
                    events[-1].files.setdefault(first, file)
    return [event for event in events if event.text]


def _samples(events: Sequence[_Event]) -> Iterator[GivenInput]:
    for event in events:
        if event.is_start and (event.text == "__main__" or event.stdin):
            yield GivenInput(
                Kind.INPUT, event.stdin, "", tuple(event.args), (*event.files.values(),)
            )
    for script in _scripts([event for event in events if not event.is_start]):
        steps = script[:_MOST_STEPS]
        files = {name: file for step in reversed(steps) for name, file in step.files.items()}
        stdin = "".join(step.stdin for step in steps)
        with suppress(SourceError):
            parse(text := _named("\n".join(step.text for step in steps)))
            yield GivenInput(Kind.DOCTEST, text, stdin, tuple(steps[0].args), (*files.values(),))


def _scripts(calls: Sequence[_Event]) -> list[list[_Event]]:
    """Calls that share an object stay together, in order."""
    scripts: list[tuple[set[str], list[int]]] = []
    for at, call in enumerate(calls):
        objects, steps = {found[0] for found in _OBJECT.finditer(call.text)}, [at]
        for joined in [script for script in scripts if script[0] & objects] if objects else ():
            scripts.remove(joined)
            objects, steps = objects | joined[0], joined[1] + steps
        scripts.append((objects, steps))
    return [[calls[at] for at in sorted(steps)] for _, steps in scripts]


def _named(text: str) -> str:
    """Objects get plain names, and are looked at in the end: tests read their attributes."""
    names: dict[str, str] = {}

    def plain(found: re.Match[str]) -> str:
        namesakes = sum(other.startswith(f"{found[1]}__") for other in names)
        return names.setdefault(found[0], f"{found[1]}{namesakes + 1 if namesakes else ''}")

    return "\n".join([_OBJECT.sub(plain, text), *names.values()])
