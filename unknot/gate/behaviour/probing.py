"""Puts probes in a program. The functions that they call are in `inside/probes.py`.

A probe's site is the number of its node in `ast.walk`. A mark is a site and a sign: `>` for code
that ran, `+` and `-` for a condition's outcomes, `=` with a comparison's distance from its
boundary, `:` with the types of its sides, and `L`, `E` or `G` for a left side that was less, equal
or greater.
"""

import ast
from typing import Any

from unknot.program.nodes import FUNCTIONS, LOOPS, is_prose


def code_marks(marks: str) -> frozenset[str]:
    """Those that tell which way the program went, and not with which values."""
    return frozenset(mark for mark in marks.split() if mark[-1] in ">+-")


def _call(name: str, *arguments: int | ast.expr) -> ast.Call:
    values = [ast.Constant(each) if isinstance(each, int) else each for each in arguments]
    return ast.Call(ast.Name(name, ast.Load()), values, [])


class ProbeInserter(ast.NodeTransformer):
    """Changes the tree in place. Sites are numbers, since quotes cannot nest in an f-string."""

    def __init__(self, tree: ast.Module) -> None:
        self._sites = {node: site for site, node in enumerate(ast.walk(tree))}
        self.runs: set[int] = set()
        """The statements, expressions and caught types that report having run."""
        self.conditions: set[int] = set()
        """Those that report being true or false. A comparison does so link by link."""
        self._tests: set[ast.AST] = set()
        self._optional: set[ast.AST] = set()

    def visit(self, node: ast.AST) -> Any:
        self._plan(node)
        self.generic_visit(node)
        for name in ("body", "orelse", "finalbody"):
            if isinstance(block := getattr(node, name, None), list):
                counts = name == "body" and isinstance(node, (*LOOPS, *FUNCTIONS))
                setattr(node, name, self._block(block, counts))
        if isinstance(node, ast.Try):
            for handler in node.handlers:
                handler.body[:0] = self._caught(handler)
        return self._expression(node) if isinstance(node, ast.expr) else node

    def _plan(self, node: ast.AST) -> None:
        """Notes which children decide a branch, and which may not be evaluated."""
        match node:
            case ast.If(test) | ast.While(test) | ast.match_case(guard=ast.expr() as test):
                self._tests.add(test)
            case ast.Assert(test, message):
                self._tests.add(test)
                self._optional.update(filter(None, [message]))
            case ast.IfExp(test, body, orelse):
                self._tests.add(test)
                self._optional.update((body, orelse))
            case ast.BoolOp(values=[*earlier, last]):
                self._tests.update(earlier)
                (self._tests if node in self._tests else self._optional).add(last)
            case ast.UnaryOp(ast.Not(), operand) if node in self._tests:
                self._tests.add(operand)
            case ast.comprehension(ifs=tests):
                self._tests.update(tests)
            case ast.Lambda(body=item) | ast.DictComp(key=item):
                self._optional.add(item)
            case ast.ListComp(item) | ast.SetComp(item) | ast.GeneratorExp(item):
                self._optional.add(item)

    def _expression(self, node: ast.expr) -> ast.expr:
        site, probed = self._sites[node], node
        is_negation = isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not)
        if isinstance(node, ast.Compare):
            probed = self._comparison(node)
        elif node in self._tests and not (
            is_negation or isinstance(node, ast.BoolOp | ast.Constant)
        ):
            self.conditions.add(site)
            probed = _call("__branch__", site, node)
        if node in self._optional:
            self.runs.add(site)
            probed = ast.BoolOp(ast.And(), [_call("__step__", site), probed])
        self._sites[probed] = site
        return probed

    def _comparison(self, node: ast.Compare) -> ast.expr:
        """A link's site is that of its right side."""
        sites = [self._sites[right] for right in node.comparators]
        self.conditions.update(sites)
        node.left = _call("__operand__", node.left)
        node.comparators = [
            _call("__operand__", right, site, earlier)
            for right, site, earlier in zip(node.comparators, sites, [0, *sites], strict=False)
        ]
        return _call("__compared__", node)

    def _block(self, block: list[ast.stmt], counts: bool) -> list[ast.stmt]:
        """With `counts`, entering the block is a step."""
        probed: list[ast.stmt] = []
        for statement in block:
            if not is_prose(statement) and getattr(statement, "module", "") != "__future__":
                self.runs.add(site := self._sites[statement])
                place = ast.Subscript(ast.Name("__ran__"), ast.Constant(site), ast.Store())
                noted = ast.Assign([place], ast.Constant(1), lineno=statement.lineno)
                probed.append(ast.Expr(_call("__step__", site)) if counts else noted)
                counts = False
            probed.append(statement)
        return probed

    def _caught(self, handler: ast.ExceptHandler) -> list[ast.stmt]:
        """Where a handler names several types, each is a branch."""
        kinds = handler.type.elts if isinstance(handler.type, ast.Tuple) else []
        named = [kind for kind in kinds if isinstance(kind, ast.Name | ast.Attribute)]
        self.runs.update(self._sites[kind] for kind in named)
        return [ast.Expr(_call("__caught__", self._sites[kind], kind)) for kind in named]
