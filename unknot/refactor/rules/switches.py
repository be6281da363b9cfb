"""Code that does one line for each value of a subject: `elif`s, a row of `if`s, or a `match`."""

import ast
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile

from unknot.program.nodes import is_literal
from unknot.refactor.rules.branches import differences, ladder, statements_of
from unknot.refactor.rules.conditions import comparison
from unknot.refactor.rules.edits import Safety
from unknot.refactor.rules.patterns import same
from unknot.refactor.rules.preconditions import skippable, undisturbed
from unknot.refactor.rules.subject import REACH, Subject


@dataclass(frozen=True)
class KeyedLine:
    keys: list[ast.expr]
    line: ast.stmt
    link: ast.If | None = None


@dataclass(frozen=True)
class Switch:
    subject: ast.expr
    cases: list[KeyedLine]
    otherwise: list[ast.stmt]
    statements: list[ast.stmt]
    safety: Safety


def switch_of(program: Subject, node: ast.If | ast.Match) -> Switch | None:
    """None if a key occurs twice, or if `node` is not the first of its cases."""
    switch = _from_match(node) if isinstance(node, ast.Match) else _from_ifs(program, node)
    keys = [key for case in switch.cases for key in case.keys] if switch else []
    values = [program.origin(key) for key in keys]
    if not switch or not all(map(is_literal, values)) or not program.is_pure(switch.subject):
        return None
    return switch if len({*map(ast.literal_eval, values)}) == len(keys) else None


def alike_runs(program: Subject, switch: Switch) -> Iterator[Switch]:
    """The longest stretches of `if`s whose lines differ in one value, beside cases that do not."""
    runs: list[list[KeyedLine]] = []
    for case in switch.cases:
        if runs and varying([each.line for each in (*runs[-1], case)]):
            runs[-1].append(case)
        else:
            runs.append([case])
    for run in runs if runs[1:] else ():
        if links := [case.link for case in run if case.link]:
            statements = statements_of(program, links)
            yield Switch(switch.subject, run, links[-1].orelse, statements, switch.safety)


def _from_match(node: ast.Match) -> Switch | None:
    cases, otherwise = [], []
    for case in node.cases:
        options = case.pattern.patterns if isinstance(case.pattern, ast.MatchOr) else [case.pattern]
        keys = [option.value for option in options if isinstance(option, ast.MatchValue)]
        if case.guard:
            return None
        if same(case.pattern, ast.MatchAs(None, None)):
            otherwise = case.body
        elif len(keys) == len(options) and _is_one_line(case.body):
            cases.append(KeyedLine(keys, case.body[0]))
        else:
            return None
    return Switch(node.subject, cases, otherwise, [node], Safety.SAFE) if cases else None


def _from_ifs(program: Subject, first: ast.If) -> Switch | None:
    found = comparison(first.test)
    if not found:
        return None
    subject = found.right if is_literal(found.left) else found.left
    beside = [
        program.parent[first] if program.is_elif(first) else None,
        *program.before(first)[-1:],
    ]
    if any(_case(each, subject, first) for each in beside):
        return None
    links, safety = ladder(program, first), skippable(program, subject)
    if len(links) == 1 and not first.orelse:
        rest = takewhile(
            lambda line: not getattr(line, "orelse", True), program.after(first)[:REACH]
        )
        links += [
            line
            for line in takewhile(lambda line: isinstance(line, ast.If), rest)
            if isinstance(line, ast.If)
        ]
    links = list(takewhile(lambda link: _case(link, subject, first), links))
    if not 0 < len(links) < REACH:  # a longer one would be left half converted
        return None
    if len(ladder(program, first)) == 1:
        # Separate `if` statements are as good as a ladder while none changes what the next tests.
        safety = min(safety, undisturbed(program, subject, [link.body[0] for link in links]))
    cases = [case for link in links if (case := _case(link, subject, first))]
    return Switch(subject, cases, links[-1].orelse, statements_of(program, links), safety)


def _case(link: ast.AST | None, subject: ast.expr, first: ast.If) -> KeyedLine | None:
    if not isinstance(link, ast.If) or not _is_one_line(link.body):
        return None
    found = comparison(link.test) if type(link.body[0]) is type(first.body[0]) else None
    for side in found.sides() if found else ():
        if same(side.left, subject) and side.sign == "==":
            return KeyedLine([side.right], link.body[0], link)
    return None


def _is_one_line(body: list[ast.stmt]) -> bool:
    return len(body) == 1 and not hasattr(body[0], "body") and not isinstance(body[0], ast.Match)


def varying(lines: Sequence[ast.AST]) -> list[ast.expr] | None:
    """For each line, the one expression in which it differs from the others."""
    found = [
        differences(lines[0], line, lambda a, b: is_literal(a) and is_literal(b)) for line in lines
    ]
    spots = {one for pairs in found for one, _ in pairs or ()}
    if None in found or len(spots) != 1:
        return None
    spot = spots.pop()
    return [pairs[0][1] if pairs else spot for pairs in found]
