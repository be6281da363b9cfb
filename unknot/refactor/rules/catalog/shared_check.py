"""Several functions make the same check and raise the same error. Give the check a function of its
own, so that it is written once and cannot come to differ.
"""

import ast
from collections.abc import Iterator

from unknot.program.effects import is_movable
from unknot.program.nodes import SCOPES, last_name, nodes_of, walk
from unknot.program.scopes import parameters
from unknot.program.spans import position
from unknot.refactor.rules.edits import Block, Edit, Replace
from unknot.refactor.rules.patterns import same
from unknot.refactor.rules.preconditions import eager, unless
from unknot.refactor.rules.subject import Subject

_WORTH_IT = 3


def find(program: Subject, check: ast.If) -> Iterator[Edit]:
    if not _is_check(program, check):
        return
    first = _function(program, check)
    home = program.parent.get(first)
    copies = [
        each
        for each in program.places(ast.If)
        if same(each, check) and _is_check(program, each)
        if program.parent.get(_function(program, each)) is home
    ]
    given = _parameters(program, check)
    if len(copies) < _WORTH_IT or copies[0] is not check or not isinstance(first, ast.FunctionDef):
        return
    if any(_parameters(program, each) != given for each in copies) or not given:
        return
    is_method = isinstance(home, ast.ClassDef)
    if is_method and not all(_has_self(_function(program, each)) for each in copies):
        return
    name, others = _name(program, check, is_method), [each for each in given if each != "self"]
    call = f"self.{name}({', '.join(others)})" if is_method else f"{name}({', '.join(given)})"
    header = f"def {name}({', '.join(['self', *others] if is_method else given)})"
    helper = Block(header, [Block(f"if {program.text(check.test)}", check.body)])
    yield [
        *(Replace([each], [call]) for each in copies),
        Replace([first], [first, helper]),
        unless(program.inference.is_own_member(name) or program.fresh(name) != name),
        unless(any(program.has_comments(each) for each in copies) or program.sees_variables),
        eager(program, [local for each in copies for local in _locals(program, each)]),
    ]


def _is_check(program: Subject, branch: ast.If) -> bool:
    match branch:
        case ast.If(_, [ast.Raise(ast.expr(), None)], []):
            return not program.is_elif(branch) and is_movable(branch)
    return False


def _function(program: Subject, check: ast.If) -> ast.AST:
    return program.around(check, *SCOPES)


def _has_self(method: ast.AST) -> bool:
    return [each.arg for each in parameters(method)[:1]] == ["self"]


def _locals(program: Subject, check: ast.If) -> list[ast.Name]:
    scope = program.scope_of(check)
    found = nodes_of(check, ast.Name)
    return sorted((x for x in found if program.names.variable_at[x][0] is scope), key=position)


def _parameters(program: Subject, check: ast.If) -> list[str]:
    return list(dict.fromkeys(name.id for name in _locals(program, check)))


def _name(program: Subject, check: ast.If, is_method: bool) -> str:
    """After the first variable or attribute that the test looks at."""
    own = [node for node in _locals(program, check) if node in walk(check.test)]
    subject: ast.AST = own[0] if own else check.test
    if last_name(subject) == "self":
        subject = program.parent[subject]
    prefix = "_check" if is_method else "check"
    return f"{prefix}_{last_name(subject).strip('_') or 'arguments'}"
