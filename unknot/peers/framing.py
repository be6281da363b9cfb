"""Starts a classmate's script as the student starts theirs: bare, guarded, or from a function."""

import ast
from dataclasses import dataclass

from unknot.core.source import parse
from unknot.core.unparsing import unparse
from unknot.program.interface import is_main_guard
from unknot.program.nodes import is_prose

_DECLARATIONS = (ast.Import, ast.ImportFrom, ast.FunctionDef, ast.ClassDef)
_ONLY_IN_A_FUNCTION = (ast.Return, ast.Yield, ast.YieldFrom, ast.Global, ast.Nonlocal)


@dataclass
class _Script:
    declared: list[ast.stmt]
    steps: list[ast.stmt]
    main: ast.FunctionDef | None
    """The function that holds the steps, if the program does nothing but call it."""
    guard: ast.If | None


def in_frame_of(student: str, classmate: str) -> str:
    """`classmate` comes back if it starts the same way, or if its steps cannot be moved."""
    ours, theirs = _script(student), _script(classmate)
    is_alike = (not ours.main, not ours.guard) == (not theirs.main, not theirs.guard)
    if is_alike or not (ours.steps and theirs.steps):
        return classmate
    declared, steps = theirs.declared, theirs.steps
    if ours.main:
        ours.main.body = steps
        declared, steps = [*declared, ours.main], parse(f"{ours.main.name}()").body
    elif any(isinstance(node, _ONLY_IN_A_FUNCTION) for step in steps for node in ast.walk(step)):
        return classmate
    if ours.guard:
        steps = [ast.If(ours.guard.test, steps, [])]
    return unparse(ast.Module([*declared, *steps], [])) + "\n"


def _script(code: str) -> _Script:
    body = parse(code).body
    declared: list[ast.stmt] = [each for each in body if isinstance(each, _DECLARATIONS)]
    steps = [each for each in body if each not in declared and not is_prose(each)]
    guard = steps[-1] if steps and isinstance(steps[-1], ast.If) else None
    if guard and is_main_guard(guard) and not guard.orelse:
        steps[-1:] = guard.body
    else:
        guard = None
    for main in declared:
        if isinstance(main, ast.FunctionDef) and _only_calls(steps, main):
            declared.remove(main)
            return _Script(declared, main.body, main, guard)
    return _Script(declared, steps, None, guard)


def _only_calls(steps: list[ast.stmt], function: ast.FunctionDef) -> bool:
    is_plain = not function.decorator_list and not unparse(function.args)
    return is_plain and [unparse(step) for step in steps] == [f"{function.name}()"]
