"""This code only supplies a value for a key that is missing. A dictionary's `get` does that in one
step, and `setdefault` also stores the value.
"""

import ast
from collections.abc import Iterator
from itertools import pairwise

from unknot.program.effects import failure_points
from unknot.program.nodes import names, root_name
from unknot.refactor.rules.branches import choices, two_branches
from unknot.refactor.rules.conditions import with_run
from unknot.refactor.rules.edits import Edit, Replace, Safety, Swap
from unknot.refactor.rules.patterns import same
from unknot.refactor.rules.preconditions import eager, of_kind, proven_if, skippable, unless
from unknot.refactor.rules.ranking import arguments
from unknot.refactor.rules.subject import Subject

_PRESENT, _ABSENT = ("K in D.keys()", "K in D"), ("K not in D.keys()", "K not in D")
_STARTS = {"[]": "append", "list()": "append", "set()": "add"}


def find(program: Subject, node: ast.If | ast.IfExp | ast.BoolOp | ast.Try) -> Iterator[Edit]:
    if isinstance(node, ast.BoolOp):
        return _tested(program, node)
    return _tried(program, node) if isinstance(node, ast.Try) else _chosen(program, node)


def _tested(program: Subject, test: ast.BoolOp) -> Iterator[Edit]:
    """`key in table and table[key] == 1`. A missing key's None equals no number and no string."""
    for index, (first, second) in enumerate(pairwise(test.values)):
        found = program.match(first, *_PRESENT) if isinstance(test.op, ast.And) else None
        if found and (rest := program.match(second, "D[K] == V", "D[K]", **found)):
            is_same = (
                program.kind(rest["V"]) in (int, str) if "V" in rest else program.is_tested(test)
            )
            got = f"{program.text(found['D'])}.get({program.text(found['K'])})"
            new = f"{got} == {program.text(rest['V'])}" if "V" in rest else got
            yield [
                Swap(test, with_run(program, test, index, index + 2, new)),
                min(unless(not is_same), of_kind(program, found["D"], dict)),
                min(skippable(program, first), eager(program, [rest["V"]] if "V" in rest else [])),
            ]


def _tried(program: Subject, attempt: ast.Try) -> Iterator[Edit]:
    match attempt:
        case ast.Try([usual], [ast.ExceptHandler(ast.Name("KeyError"), None, [other])], [], []):
            found = program.match([usual, other], "return D[K]\nreturn V", "T = D[K]\nT = V")
            if found and not failure_points([*found.values()]) and program.is_pure(usual):
                given = arguments(program.text(found["K"]), _default(program, found["V"]))
                got = {vars(usual)["value"]: f"{program.text(found['D'])}.get({given})"}
                safety = of_kind(program, found["D"], dict), eager(program, [found["V"]])
                yield [Replace([attempt], [program.written(usual, got)]), *safety]


def _default(program: Subject, value: ast.expr) -> str:
    return "" if program.fits(value, "None") else program.text(value)


def _chosen(program: Subject, branch: ast.If | ast.IfExp) -> Iterator[Edit]:
    found = program.match(branch.test, *_ABSENT, *_PRESENT)
    if not found:
        return
    entry = ast.Subscript(found["D"], found["K"], ast.Load())
    table, key = program.text(found["D"]), program.text(found["K"])
    safety = of_kind(program, found["D"], dict), skippable(program, branch.test)
    for choice in choices(program, branch):
        is_absent = program.fits(choice.test, *_ABSENT)
        present, absent = (choice.no, choice.yes) if is_absent else (choice.yes, choice.no)
        if same(present, entry):
            new = choice.edit(f"{table}.get({arguments(key, _default(program, absent))})")
            yield [*new, *safety, eager(program, [absent], branch.test)]
    if isinstance(branch, ast.If):
        for old, start, update in _updates(program, branch, entry):
            for line, extra in _in_one_line(program, entry, start, update):
                yield [Replace(old, [line]), *safety, extra]


def _updates(
    program: Subject, branch: ast.If, entry: ast.Subscript
) -> Iterator[tuple[list[ast.stmt], str, ast.stmt]]:
    """The statements, what a new entry starts as, and the line that updates an entry."""
    is_absent = program.fits(branch.test, *_ABSENT)
    following = program.after(branch)[:1]
    if is_absent and not branch.orelse and (found := program.match(branch.body, "T = S", T=entry)):
        if following and not names(found["S"]) - {"list", "set"}:
            yield [branch, *following], program.text(found["S"]), following[0]
    elif (both := two_branches(program, branch)) and branch.orelse:
        old, new = (both.no, both.yes) if is_absent else (both.yes, both.no)
        if program.fits([old, new], "T.append(V)\nT = [V]", T=entry):
            yield [branch], "[]", old
        elif program.fits([old, new], "T.add(V)\nT = {V}", T=entry):
            yield [branch], "set()", old
        found = program.match([old, new], "T += V\nT = V", T=entry)
        if found and program.kind(found["V"]) in (int, None):
            yield [branch], "0", old


def _in_one_line(
    program: Subject, entry: ast.Subscript, start: str, update: ast.stmt
) -> Iterator[tuple[str, Safety]]:
    table, key = program.text(entry.value), program.text(entry.slice)
    is_list = start in _STARTS
    found = program.match(update, f"T.{_STARTS[start]}(V)" if is_list else "T += V", T=entry)
    if not found or names(found["V"]) & root_name(entry.value) - {"self"}:
        return
    value = found["V"]
    safety = min(skippable(program, value), proven_if(is_list or program.kind(value) is int))
    if is_list:
        yield f"{table}.setdefault({key}, {start}).{_STARTS[start]}({program.text(value)})", safety
    else:
        yield f"{table}[{key}] = {table}.get({key}, {start}) + {program.text(value)}", safety
