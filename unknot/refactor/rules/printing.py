"""Reading and writing calls of `print`."""

import ast
from collections.abc import Sequence
from dataclasses import dataclass

from unknot.refactor.rules.edits import Edit, Replace
from unknot.refactor.rules.subject import Subject


@dataclass(frozen=True)
class Print:
    values: list[ast.expr]
    end: str


def printed(program: Subject, body: Sequence[ast.stmt]) -> Print | None:
    """What `body` prints, if it is one `print` with no option but a literal `end`."""
    match body:
        case [ast.Expr(ast.Call(ast.Name("print") as function, values, options))]:
            if program.is_shadowed(function) or any(isinstance(v, ast.Starred) for v in values):
                return None
            match options:
                case []:
                    return Print(values, "\n")
                case [ast.keyword("end", ast.Constant(str(end)))]:
                    return Print(values, end)
    return None


def then_newline(program: Subject, loop: ast.stmt, arguments: str) -> Edit:
    """One `print` for a loop that leaves its line open, and for the `print()` that ends it."""
    following = program.after(loop)[:1]
    if program.fits(following, "print()", "print('')", r"print('\n', end='')"):
        return [Replace([loop, *following], [f"print({arguments})"])]
    return [Replace([loop], [f"print({arguments}, end={program.quoted('')})"])]
