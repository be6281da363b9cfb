"""Rewrites a program to report the branches it takes, and a call to report on its arguments.

The functions that the rewritten code calls are in `inside/probes.py`.
"""

import ast
from typing import Any

from unknot.core.source import parse, parse_fragment
from unknot.core.unparsing import unparse

INTENDED = "L"
"""Starts a mark that shows a case that the author wrote code, or a range check, for."""
_ORDERINGS = (ast.Lt, ast.LtE, ast.Gt, ast.GtE)
_GUARD = """\
try: pass
except Exception as __fault__:
    if not __raised__(__fault__): raise
"""


def _call(name: str, *arguments: str | ast.expr) -> ast.Call:
    values = [ast.Constant(a) if isinstance(a, str) else a for a in arguments]
    return ast.Call(ast.Name(name, ast.Load()), values, [])


def entry_mark(node: ast.FunctionDef | ast.AsyncFunctionDef | ast.If) -> str:
    """The mark that shows that this statement's body has run."""
    return f"{INTENDED}{node.lineno}+"


class _Instrumenter(ast.NodeTransformer):
    def __init__(self) -> None:
        self._sites = 0

    def _site(self, intended: bool = False) -> str:
        self._sites += 1
        return f"{INTENDED if intended else ''}s{self._sites}"

    def _condition(self, test: ast.expr, intended: bool) -> ast.expr:
        if isinstance(test, ast.BoolOp):
            test.values = [self._condition(value, intended) for value in test.values]
            return test
        ordering = isinstance(test, ast.Compare) and isinstance(test.ops[0], _ORDERINGS)
        return _call("__branch__", self._site(intended or ordering), test)

    def visit(self, node: ast.AST) -> Any:
        if isinstance(node, ast.JoinedStr):  # before Python 3.12, quotes in one cannot nest
            return node
        self.generic_visit(node)
        if isinstance(node, ast.If | ast.While | ast.IfExp):
            node.test = self._condition(node.test, isinstance(node, ast.IfExp))
        if isinstance(node, ast.comprehension):
            node.ifs = [self._condition(test, False) for test in node.ifs or [ast.Constant(True)]]
        if isinstance(node, ast.Compare):
            node.left = _call("__operand__", "", node.left)
            node.comparators = [_call("__operand__", self._site(), c) for c in node.comparators]
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.If):
            self._mark(node.body, entry_mark(node).removesuffix("+"))
        if isinstance(node, ast.For | ast.ExceptHandler | ast.match_case):
            self._mark(node.body, self._site(intended=True))
        if isinstance(node, ast.If) and node.orelse and not isinstance(node.orelse[0], ast.If):
            self._mark(node.orelse, self._site(intended=True))
        return node

    def _mark(self, body: list[ast.stmt], site: str) -> None:
        docstring = isinstance(body[0], ast.Expr) and isinstance(body[0].value, ast.Constant)
        body.insert(docstring, ast.Expr(_call("__branch__", site)))


def instrument(code: str) -> str:
    return unparse(_Instrumenter().visit(parse(code)))


def watch_steps(code: str) -> str:
    """The statements, with each one's value, or what the program raises, handed to the probes."""
    steps: list[ast.stmt] = []
    for step in parse_fragment(watch_arguments(code, "exec")).body:
        if isinstance(step, ast.Expr):
            step.value = _call("__value__", step.value)
        guarded = parse_fragment(_GUARD).body[0]
        vars(guarded)["body"] = [step]
        steps.append(guarded)
    return unparse(ast.Module(steps, []))


def watch_arguments(call: str, mode: str = "eval") -> str:
    """The call, with every argument that may be changed in place handed to the probes first."""
    tree = parse_fragment(call, mode=mode)

    def watched(value: ast.expr) -> ast.expr:
        mutable = ast.List | ast.Dict | ast.Set | ast.Name
        plain = isinstance(value, mutable | ast.Tuple)
        if plain and any(isinstance(node, mutable) for node in ast.walk(value)):
            return _call("__argument__", value)
        return value

    for node in [node for node in ast.walk(tree) if isinstance(node, ast.Call)]:
        node.args = [watched(value) for value in node.args]
        for keyword in node.keywords:
            keyword.value = watched(keyword.value)
    return unparse(tree)
