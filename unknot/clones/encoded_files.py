"""What the index keeps of a file: its encoding, and where each statement lies in that."""

import ast
import re
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate

from unknot.clones.encoding import UNIT, Encoder, Encoding, character, plain
from unknot.core.errors import SourceError
from unknot.core.source import parse
from unknot.program.nodes import BLOCK_FIELDS, FUNCTIONS, IMPORTS, is_prose, last_name
from unknot.program.spans import has_elif, line_range

_OPENING, _ELSE, _END = plain(UNIT), plain(":"), plain("}")
_KEEP = re.compile(r"#\s*unknot:\s*keep\b", re.IGNORECASE)


@dataclass(eq=False, slots=True)
class EncodedStatement:
    block: "list[EncodedStatement]"
    place: int
    parent: "EncodedStatement | None"
    start: int
    """Its first line, from 1; `end` is its last."""
    end: int
    low: int
    """`low:high` is its slice of the encoding, and `first:last` of the variables."""
    first: int
    high: int = 0
    last: int = 0


@dataclass(eq=False)
class EncodedFile:
    file: str
    code: str
    encoding: Encoding = field(default_factory=lambda: plain(""))
    variables: str = ""
    statements: list[EncodedStatement] = field(default_factory=list)
    """In source order, a header before what is under it."""
    functions: list[list[EncodedStatement]] = field(default_factory=list)
    """Their bodies."""
    rows: list[str] = field(default_factory=list)
    """Its lines, with those that hold no code made empty."""
    counted: list[int] = field(default_factory=list)
    """How many lines of code there are up to each line."""
    fields: set[str] = field(default_factory=set)
    """The attributes and module-level variables that it assigns, as they are encoded."""
    methods: set[str] = field(default_factory=set)

    @cached_property
    def kept(self) -> list[int]:
        """The lines with `# unknot: keep`."""
        return [self.code.count("\n", 0, mark.start()) + 1 for mark in _KEEP.finditer(self.code)]


def encode_file(file: str, code: str) -> EncodedFile:
    """Raises `SourceError`."""
    reader = _FileEncoder(EncodedFile(file, code))
    try:
        reader.definitions(parse(code, grammar_only=True).body, runs=True)
    except RecursionError as error:
        raise SourceError("it is nested too deeply") from error
    return reader.finish()


def _is_ignored(node: ast.AST) -> bool:
    """Copies may differ in these."""
    return type(node) in (ast.Global, ast.Nonlocal) or (type(node) is ast.Expr and is_prose(node))


def _only_imports(node: ast.stmt) -> bool:
    if isinstance(node, ast.If):
        return all(map(_only_imports, (*node.body, *node.orelse)))
    return isinstance(node, IMPORTS)


class _FileEncoder(Encoder):
    def __init__(self, found: EncodedFile) -> None:
        super().__init__()
        self.found = found
        rows = found.code.split("\n")
        found.rows = [row if row.lstrip()[:1] not in "#" else "" for row in rows]

    def finish(self) -> EncodedFile:
        found = self.found
        if self.marks:
            found.encoding = Encoding(*map("".join, zip(*self.marks, strict=True)))
        found.variables = "".join(self.variables)
        found.counted = [0, *accumulate(map(bool, found.rows))]
        return found

    def definitions(self, body: list[ast.stmt], runs: bool) -> None:
        """A run never crosses a definition or an import here, and a class's fields are no run."""
        block: list[EncodedStatement] = []
        for node in body:
            if isinstance(node, FUNCTIONS):
                self._function(node, None)
            elif isinstance(node, ast.ClassDef):
                self.definitions(node.body, runs=False)
            elif not _only_imports(node):
                self._fields_of(node, ast.Name)
                if runs:
                    self._statement(node, block, None)
                else:  # methods may stand under `if` or `try`
                    for name in BLOCK_FIELDS:
                        self.definitions(getattr(node, name, []), runs=False)
                continue
            block = []

    def _function(
        self, node: ast.FunctionDef | ast.AsyncFunctionDef, parent: EncodedStatement | None
    ) -> None:
        self.found.methods.add(character(node.name))
        if body := self._block(node.body, parent):
            self.found.functions.append(body)

    def _block(
        self, body: list[ast.stmt], parent: EncodedStatement | None
    ) -> list[EncodedStatement]:
        block: list[EncodedStatement] = []
        for node in body:
            self._statement(node, block, parent)
        self.marks += (_OPENING, _END)
        return block

    def _statement(
        self, node: ast.stmt, block: list[EncodedStatement], parent: EncodedStatement | None
    ) -> None:
        start, end = line_range(node)
        if _is_ignored(node):
            self.found.rows[start - 1 : end] = [""] * (end - start + 1)
            return
        new = EncodedStatement(
            block, len(block), parent, start, end, len(self.marks), len(self.variables)
        )
        block.append(new)
        self.found.statements.append(new)
        self._fields_of(node, ast.Attribute)
        self._clause(node, new)
        new.high, new.last = len(self.marks), len(self.variables)

    def _clause(self, node: ast.AST, owner: EncodedStatement) -> None:
        self.marks.append(_OPENING)
        self.encode(node)
        if isinstance(node, FUNCTIONS):
            self._function(node, owner)
        elif hasattr(node, "body") or hasattr(node, "cases"):
            for name in BLOCK_FIELDS:
                if items := getattr(node, name, None):
                    self._branch(node, name, items, owner)

    def _branch(
        self, node: ast.AST, name: str, items: list[ast.stmt], owner: EncodedStatement
    ) -> None:
        if name in ("orelse", "finalbody"):
            self.marks += (_OPENING, _ELSE)
        if name in ("handlers", "cases") or (name == "orelse" and has_elif(node)):
            for clause in items:
                self._clause(clause, owner)
        else:
            self._block(items, owner)

    def _fields_of(self, node: ast.stmt, kind: type[ast.Name | ast.Attribute]) -> None:
        if isinstance(node, ast.Assign | ast.AnnAssign):
            for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
                if isinstance(target, kind):
                    self.found.fields.add(character(last_name(target)))
