"""A parsed program, and the questions about its shape that rules ask."""

import ast
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import accumulate, count
from typing import TypeAlias

from unknot.core.source import parse
from unknot.refactor.rules.brackets import grouped
from unknot.refactor.rules.patterns import Holes, fit

Code: TypeAlias = ast.AST | Sequence[ast.AST]
Place: TypeAlias = ast.stmt | ast.expr

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
SCOPES = (*FUNCTIONS, ast.ClassDef, ast.Module)
REACH = 60
"""How many statements, or operands, a rule looks along. It keeps long programs from taking long."""
_ATOMS = (ast.Name, ast.Call, ast.Subscript, ast.Attribute, ast.List, ast.ListComp, ast.Constant)


def walk(code: Code) -> Iterator[ast.AST]:
    for root in [code] if isinstance(code, ast.AST) else code:
        yield from ast.walk(root)


def names(code: Code) -> set[str]:
    return {node.id for node in walk(code) if isinstance(node, ast.Name)}


def contains(code: Code, *kinds: type[ast.AST]) -> bool:
    return any(isinstance(node, kinds) for node in walk(code))


def bound_name(node: ast.AST) -> str | None:
    """The name that this very node gives a value to."""
    match node:
        case ast.Name(id=name, ctx=ast.Store() | ast.Del()) | ast.arg(arg=name):
            return name
        case ast.alias():
            return node.asname or node.name.partition(".")[0]
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef() | ast.ExceptHandler():
            return node.name
        case ast.MatchAs() | ast.MatchStar():
            return node.name
    return None


class Program:
    def __init__(self, code: str) -> None:
        self.code = code
        self.tree = parse(code)
        self.parent: dict[ast.AST, ast.AST] = {}
        self._by_kind: dict[type, list[ast.AST]] = defaultdict(list)
        for node in ast.walk(self.tree):
            self._by_kind[type(node)].append(node)
            self.parent.update(dict.fromkeys(ast.iter_child_nodes(node), node))
        self._lines = code.split("\n")
        self._starts = [0, *accumulate(len(line) + 1 for line in self._lines)]

    def every(self, *kinds: type) -> list[ast.AST]:
        return [node for kind in kinds for node in self._by_kind.get(kind, ())]

    def places(self, kinds: Iterable[type]) -> list[Place]:
        """Nodes in reading order, except where new code would mean something else.

        A comprehension in a class body cannot see the class's names, and quotes end an f-string.
        """
        found = [
            node
            for node in self.every(*kinds)
            if isinstance(node, ast.stmt | ast.expr)
            and not isinstance(self.around(node, *SCOPES, ast.JoinedStr), _CLOSED)
            and not (isinstance(node, ast.BoolOp) and len(node.values) > REACH)
        ]
        return sorted(found, key=lambda node: (node.lineno, node.col_offset))

    def ancestors(self, node: ast.AST) -> Iterator[ast.AST]:
        while node in self.parent:
            node = self.parent[node]
            yield node

    def around(self, node: ast.AST, *kinds: type[ast.AST]) -> ast.AST:
        """The nearest enclosing node of these kinds, or else the module."""
        return next((up for up in self.ancestors(node) if isinstance(up, kinds)), self.tree)

    def block(self, statement: ast.stmt) -> list[ast.stmt]:
        return self._positions[statement][0]

    def before(self, statement: ast.stmt) -> list[ast.stmt]:
        block, index = self._positions[statement]
        return block[:index]

    def after(self, statement: ast.stmt) -> list[ast.stmt]:
        block, index = self._positions[statement]
        return block[index + 1 :]

    @cached_property
    def _positions(self) -> dict[ast.stmt, tuple[list[ast.stmt], int]]:
        fields = ("body", "orelse", "finalbody")
        blocks = (
            getattr(node, field, None) for node in {*self.parent.values()} for field in fields
        )
        return {
            statement: (block, index)
            for block in blocks
            if isinstance(block, list)
            for index, statement in enumerate(block)
        }

    def is_elif(self, statement: ast.stmt) -> bool:
        return isinstance(statement, ast.If) and self.code.startswith(
            "elif", self.span(statement)[0]
        )

    def span(self, node: Place) -> tuple[int, int]:
        end = self._offset(node.end_lineno or node.lineno, node.end_col_offset or 0)
        return self._offset(node.lineno, node.col_offset), end

    def _offset(self, line: int, byte: int) -> int:
        return self._starts[line - 1] + len(
            self._lines[line - 1].encode()[:byte].decode(errors="ignore")
        )

    def written(self, node: Place, swaps: Mapping[ast.expr, str] | None = None) -> str:
        """The student's own text for `node`, with other text for some of its parts."""
        start, end = self.span(node)
        spans = sorted((*self.span(old), new) for old, new in (swaps or {}).items())
        parts = []
        for first, last, new in spans:
            if start <= first and last <= end:
                parts += [self.code[start:first], new]
                start = last
        return "".join(parts) + self.code[start:end]

    def text(self, node: ast.expr, swaps: Mapping[ast.expr, str] | None = None) -> str:
        """As `written`, and safe to paste into any expression."""
        written = self.written(node, swaps)
        return written if isinstance(node, _ATOMS) else grouped(written)

    def match(self, code: Code, *patterns: str) -> Holes | None:
        """The holes of the first pattern that fits. Its other names must be the built-in ones."""
        for pattern in patterns:
            if (holes := fit(pattern, code, self.is_shadowed)) is not None:
                return holes
        return None

    @cached_property
    def bindings(self) -> dict[str, list[ast.AST]]:
        found = defaultdict(list)
        for node in self.parent:
            if name := bound_name(node):
                found[name].append(node)
        return dict(found)

    def is_shadowed(self, name: ast.Name) -> bool:
        """Whether the program has given this name a meaning of its own here."""
        return any(
            self.around(binding, *SCOPES) in self.ancestors(name)
            for binding in self.bindings.get(name.id, ())
        )

    def fresh(self, *wishes: str) -> str:
        """A name that the program does not use."""
        taken = names(self.every(ast.Name)) | self.bindings.keys()
        numbered = (f"{wishes[0]}{number}" for number in count(2))
        free = [wish for wish in wishes if wish not in taken]
        return free[0] if free else next(name for name in numbered if name not in taken)

    def quoted(self, text: str) -> str:
        """A string literal in the quotes that the student uses most."""
        ends = Counter(self.written(node)[-1] for node in self.places([ast.Constant]))
        quote = "'" if ends["'"] > ends['"'] else '"'
        return quote + repr(text)[1:-1] + quote if quote not in text else repr(text)


_CLOSED = (ast.ClassDef, ast.JoinedStr)
