"""From a rule's edit to the text of a program, and the checks that every rewrite passes."""

import ast
import builtins
import re
import tokenize

from unknot.change.comments import FOR_THE_INTERPRETER
from unknot.core.errors import SourceError
from unknot.core.source import parse
from unknot.program.nodes import preamble
from unknot.program.spans import Span, line_range, spliced
from unknot.program.tokens import comments
from unknot.refactor.rules.brackets import grouped, settle
from unknot.refactor.rules.edits import Edit, Import, Replace, Swap
from unknot.refactor.rules.statements import replace_statements
from unknot.refactor.rules.subject import Subject
from unknot.refactor.rules.wrapping import MAX_COLUMNS

_JOINED = re.compile(r"\b(and|or)\b")
_BETTER_NAMES = {
    "sum": ("total", "subtotal"),
    "max": ("largest", "maximum"),
    "min": ("smallest", "minimum"),
    "list": ("items", "values"),
}


def render(program: Subject, edit: Edit) -> str | None:
    """None if the edit cannot be written down here."""
    swaps = [(*_place(program, x), grouped(x.new)) for x in edit if isinstance(x, Swap)]
    code: str | None = settle(spliced(program.code, swaps))
    changes = [change for change in edit if isinstance(change, Replace)]
    try:
        if code and changes:
            parse(code)
            code = replace_statements(program, code, changes)
        for needed in edit:
            if code and isinstance(needed, Import):
                code = _with_import(code, needed.statement)
        return code and _unshadowed(program, code)
    except SourceError:
        return None


def _place(program: Subject, swap: Swap) -> Span:
    """With the brackets around an `or` inside an `and`, which its replacement may not need."""
    start, end = program.spans.of(swap.old)
    is_inner = isinstance(program.parent[swap.old], ast.BoolOp | ast.UnaryOp)
    is_inner = is_inner and isinstance(swap.old, ast.BoolOp) and not _JOINED.search(swap.new)
    is_closed = program.code[start - 2 : start] + program.code[end : end + 1] == " ()"
    return (start - 1, end + 1) if is_inner and is_closed else (start, end)


def presentable(before: str, after: str) -> bool:
    """Whether `after` compiles, has the same comments and has no new overlong or continued line."""
    new_lines = set(after.split("\n")) - set(before.split("\n"))
    continued = {line.strip() for line in before.split("\n") if line.endswith("\\")}
    is_continued = any(line.endswith("\\") and line.strip() not in continued for line in new_lines)
    if is_continued and after.count("\n") != before.count("\n"):
        return False
    if any(len(line.expandtabs(4)) > MAX_COLUMNS for line in new_lines):
        return False
    try:
        parse(after)
        return "#" not in before or sorted(comments(before)) == sorted(comments(after))
    except (SourceError, SyntaxError, tokenize.TokenError):
        return False


def _with_import(code: str, statement: str) -> str:
    """After the imports and docstring that open the program, or else above its first statement."""
    lines, opening = code.split("\n"), 0
    if first := preamble(parse(code)):
        opening = line_range(first[-1])[1]
        return "\n".join([*lines[:opening], statement, *lines[opening:]])
    while opening < 2 and FOR_THE_INTERPRETER.match(lines[opening]):
        opening += 1
    gap = [""] if lines[opening].strip() else []
    return "\n".join([*lines[:opening], statement, *gap, *lines[opening:]])


def _unshadowed(before: Subject, code: str) -> str | None:
    """Where new code calls a built-in that a variable hides, rename the variable or give up."""
    hidden = [name for name in before.bindings if hasattr(builtins, name)]
    for name in hidden:
        after = Subject(code)
        if len(_hidden_calls(after, name)) <= len(_hidden_calls(before, name)):
            continue
        is_variable = all(isinstance(node, ast.Name) for node in before.bindings[name])
        if name not in _BETTER_NAMES or not is_variable or _hidden_calls(before, name):
            return None
        uses = set(_hidden_uses(after, name)) - set(_hidden_calls(after, name))
        code = after.spans.replaced(dict.fromkeys(uses, after.fresh(*_BETTER_NAMES[name])))
        if name in Subject(code).bindings or after.every(ast.Global, ast.Nonlocal):
            return None
    return code


def _hidden_uses(program: Subject, name: str) -> list[ast.Name]:
    return [
        node for node in program.every(ast.Name) if node.id == name and program.is_shadowed(node)
    ]


def _hidden_calls(program: Subject, name: str) -> list[ast.Name]:
    uses = _hidden_uses(program, name)
    return [use for use in uses if getattr(program.parent[use], "func", None) is use]
