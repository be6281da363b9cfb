"""Replacing statements with libcst, which keeps every other line, indent and comment as it is."""

import ast
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import takewhile
from tokenize import COMMENT
from typing import Any

import libcst as cst

from unknot.program.nodes import nodes_of, walk
from unknot.program.tokens import tokens
from unknot.refactor.rules.edits import Block, Part, Replace
from unknot.refactor.rules.patterns import same
from unknot.refactor.rules.subject import Subject
from unknot.refactor.rules.wrapping import MAX_COLUMNS, settled_line, wrapped

# libcst has a class for each kind of statement, and no type for "has a body and leading lines".
_Node = Any
_Lines = list[cst.EmptyLine]
_Notes = dict[ast.stmt | None, _Lines]
_ROOM_FOR_COMMENT = 72


def replace_statements(program: Subject, code: str, changes: Sequence[Replace]) -> str | None:
    """`code` has the statements of `program`, though their expressions may differ.

    None for the rare layout that libcst cannot read or does not write back as it was.
    """
    # libcst drops blank lines at the end of a file whose last line is only spaces.
    text = code.rstrip()
    end, _, blank = code[len(text) :].partition("\n")
    text += end + "\n"
    try:
        module = cst.parse_module(text)
        if module.code != text:
            return None
        edited = _Editor(program, module, changes).edited().code
    except (cst.ParserSyntaxError, cst.CSTValidationError, RecursionError):
        return None
    return edited + blank if len(code) >= len(text) else edited.removesuffix("\n")


def _clauses(statement: ast.stmt, node: _Node) -> Iterator[tuple[str, list[ast.stmt], _Node]]:
    """Each clause after the first: its field in `node`, its statements and its own node."""
    for field in ("handlers", "cases"):
        for ours, theirs in zip(
            getattr(statement, field, ()), getattr(node, field, ()), strict=True
        ):
            yield field, ours.body, theirs
    for field in ("orelse", "finalbody"):
        if statements := getattr(statement, field, None):
            yield field, statements, getattr(node, field)


def _one_a_line(line: _Node) -> list[_Node]:
    """`a; b`, or the rest of `if x: a`, as lines of their own."""
    simple = isinstance(line, cst.SimpleStatementLine) and len(line.body) > 1
    if not simple and not isinstance(line, cst.SimpleStatementSuite):
        return [line]
    parts = (part.with_changes(semicolon=cst.MaybeSentinel.DEFAULT) for part in line.body)
    lines = [cst.SimpleStatementLine([part]) for part in parts]
    lines[0] = lines[0].with_changes(leading_lines=getattr(line, "leading_lines", ()))
    lines[-1] = lines[-1].with_changes(trailing_whitespace=line.trailing_whitespace)
    return lines


def _kept(pieces: Sequence[Part]) -> Iterator[ast.stmt]:
    for piece in pieces:
        if isinstance(piece, Block):
            yield from _kept([piece.header, *piece.body, *piece.orelse])
        elif isinstance(piece, ast.stmt):
            yield piece


def _descendants(node: cst.CSTNode) -> Iterator[cst.CSTNode]:
    yield node
    for child in node.children:
        yield from _descendants(child)


def _comments(node: cst.CSTNode) -> list[cst.Comment]:
    return [each for each in _descendants(node) if isinstance(each, cst.Comment)]


def _closing_lines(node: _Node) -> list[cst.EmptyLine]:
    """The indented blank lines and comments at the end of a statement's last block."""
    if orelse := getattr(node, "orelse", None):
        return _closing_lines(orelse)
    block = getattr(node, "body", None)
    if not isinstance(block, cst.IndentedBlock) or isinstance(node, cst.Try | cst.TryStar):
        return []
    return [*_closing_lines(block.body[-1]), *block.footer]


def _under(lines: Sequence[cst.EmptyLine], node: _Node) -> _Node:
    return node.with_changes(leading_lines=[*lines, *node.leading_lines]) if lines else node


def _closer(node: _Node, above: _Lines, is_first: bool) -> _Node:
    """The blank lines on both sides of removed code do not add up, or come to open a block."""
    spare = len(node.leading_lines) if is_first else sum(not line.comment for line in above)
    blank = len([*takewhile(lambda line: not line.comment, node.leading_lines)])
    return node.with_changes(leading_lines=node.leading_lines[min(spare, blank) :])


class _Editor:
    def __init__(self, program: Subject, module: cst.Module, changes: Sequence[Replace]) -> None:
        self._program, self._module = program, module
        self._changes = {old: change for change in changes for old in change.old}
        self._touched = {up for old in self._changes for up in (old, *program.ancestors(old))}
        self._nodes: dict[ast.stmt, _Node] = {}
        self._lines: dict[ast.stmt, _Node] = {}
        self._closing: set[cst.EmptyLine] = set()
        self._pair(program.tree.body, module)

    def edited(self) -> cst.Module:
        body, left = self._block(self._program.tree.body)
        return self._module.with_changes(body=body, footer=[*left, *self._module.footer])

    def _pair(self, statements: list[ast.stmt], suite: _Node) -> None:
        lines = suite.body if isinstance(suite, cst.IndentedBlock | cst.Module) else [suite]
        units = [(line, node) for line in lines for node in _one_a_line(line)]
        for statement, (line, node) in zip(statements, units, strict=True):
            self._lines[statement], self._nodes[statement] = line, node
            if body := getattr(statement, "body", None):
                self._pair(body, node.body)
            for _, block, clause in _clauses(statement, node):
                self._pair(block, clause if isinstance(clause, cst.If) else clause.body)

    def _block(self, statements: list[ast.stmt]) -> tuple[list[_Node], list[cst.EmptyLine]]:
        """The edited lines, and the comments of removed statements that no line follows."""
        opened = {self._lines[each] for each in statements if each in self._touched}
        done: list[_Node] = []
        waiting: list[cst.EmptyLine] = []
        previous = None
        for statement in statements:
            line = self._lines[statement]
            new: list[_Node] = []
            above: _Lines = []
            below: _Lines = []
            if change := self._changes.get(statement):
                if statement is change.old[0]:
                    new, above, below = self._replaced(change)
            elif line in opened:
                new = [self._rebuilt(statement)]
            elif line is not previous:
                new = [line]
            waiting += above
            if new:
                is_first = not done and statement is not statements[0] and statement.col_offset > 0
                done += [_under(waiting, _closer(new[0], waiting, is_first)), *new[1:]]
                waiting = []
            waiting += below
            previous = line
        return done, waiting

    def _replaced(self, change: Replace) -> tuple[list[_Node], _Lines, _Lines]:
        """The new statements, and the blank lines and comments that go above and below them."""
        first = self._nodes[change.old[0]]
        above = [] if change.old[0] in _kept(change.new) else list(first.leading_lines)
        new = self._pieces(change.new, change, {})
        below = _closing_lines(self._nodes[change.old[-1]])
        if not below and "#" not in self._program.code:
            return new, above, below
        others = (other for other in self._changes.values() if other is not change)
        moved = [self._nodes[kept] for other in others for kept in _kept(other.new)]
        placed = {each for node in (*new, *above, *moved) for each in _descendants(node)}
        below = [line for line in below if line not in placed]
        self._closing.update(below)
        placed |= {line.comment for line in below if line.comment}
        lost = [c for old in change.old for c in _comments(self._nodes[old]) if c not in placed]
        new, unplaced = self._with_comments(change, new, lost)
        return new, [*above, *unplaced], below

    def _with_comments(
        self, change: Replace, new: list[_Node], lost: list[cst.Comment]
    ) -> tuple[list[_Node], _Lines]:
        """`new` with the comments whose lines are gone, and those that have to go above it."""
        if len(lost) == 1 and len(new) == 1 and self._takes_trailing(new[0], lost[0]):
            end = cst.TrailingWhitespace(cst.SimpleWhitespace("  "), lost[0])
            return [new[0].with_changes(trailing_whitespace=end)], []
        notes: _Notes = defaultdict(list)
        for comment in lost:
            notes[self._statement_below(comment, change)].append(cst.EmptyLine(comment=comment))
        return self._pieces(change.new, change, notes), notes[None]

    @cached_property
    def _rows(self) -> dict[cst.Comment, int]:
        rows = (token.start[0] for token in tokens(self._program.code) if token.type == COMMENT)
        return dict(zip(_comments(self._module), rows, strict=False))

    def _statement_below(self, comment: cst.Comment, change: Replace) -> ast.stmt | None:
        """The kept statement that a comment from among kept ones goes above: the next, or last."""
        row = self._rows.get(comment, 0)
        kept = sorted(_kept(change.new), key=lambda statement: statement.lineno)
        if not kept or row < kept[0].lineno or self._is_on_a_lost_line(comment, change):
            return None
        return next((statement for statement in kept if statement.lineno >= row), kept[-1])

    def _is_on_a_lost_line(self, comment: cst.Comment, change: Replace) -> bool:
        """It describes work that the new code now does, and no line that is kept."""
        inner, kept = nodes_of(change.old, ast.Assign, ast.AugAssign), [*_kept(change.new)]
        lost = (node for node in inner if not any(same(node, each) for each in walk(kept)))
        return any(comment in _comments(self._nodes[node]) for node in lost)

    def _takes_trailing(self, node: _Node, comment: cst.Comment) -> bool:
        if not isinstance(node, cst.SimpleStatementLine) or node.trailing_whitespace.comment:
            return False
        line = self._module.code_for_node(node)
        return len(line) + len(comment.value) < _ROOM_FOR_COMMENT

    def _pieces(self, pieces: Sequence[Part], change: Replace, notes: _Notes) -> list[_Node]:
        new: list[_Node] = []
        for piece in pieces:
            if isinstance(piece, str):
                new.append(self._statement(piece, change))
            elif isinstance(piece, Block):
                new.append(self._compound(piece, change, notes))
            else:
                new.append(_under(notes.get(piece, []), self._rebuilt(piece)))
        return new

    def _statement(self, text: str, change: Replace) -> _Node:
        indent = self._module.default_indent
        column = len(self._program.spans.before(change.old[0]))
        room = MAX_COLUMNS - column * len(indent[0].expandtabs(4))
        return cst.parse_statement(wrapped(settled_line(text), room, indent))

    def _compound(self, block: Block, change: Replace, notes: _Notes) -> _Node:
        header = block.header
        node: _Node
        if isinstance(header, str):
            node = cst.parse_statement(settled_line(f"{header}: pass"))
        else:
            node = _under(notes.get(header, []), self._nodes[header])
        if isinstance(header, str) or block.body != header.body:
            node = node.with_changes(
                body=cst.IndentedBlock(self._pieces(block.body, change, notes))
            )
        if isinstance(node, cst.FunctionDef):
            gap = 2 if self._program.parent[change.old[0]] is self._program.tree else 1
            return _under([cst.EmptyLine(indent=False) for _ in range(gap)], node)
        return node.with_changes(orelse=self._else(self._pieces(block.orelse, change, notes), node))

    @staticmethod
    def _else(lines: list[_Node], owner: _Node) -> _Node:
        if len(lines) == 1 and isinstance(lines[0], cst.If) and isinstance(owner, cst.If):
            return lines[0]
        return cst.Else(cst.IndentedBlock(lines)) if lines else None

    def _rebuilt(self, statement: ast.stmt) -> _Node:
        node = self._nodes[statement]
        if statement not in self._touched:
            return node
        fields: dict[str, _Node] = {}
        if body := getattr(statement, "body", None):
            fields["body"] = self._suite(body, node.body)
        for field, block, clause in _clauses(statement, node):
            if isinstance(clause, cst.If):
                fields[field] = self._elif(block, node)
            elif field in ("handlers", "cases"):
                fields.setdefault(field, []).append(self._clause(block, clause))
            else:
                fields[field] = self._clause(block, clause)
        return node.with_changes(**fields)

    def _elif(self, block: list[ast.stmt], owner: _Node) -> _Node:
        lines, left = self._block(block)
        if remarks := [line for line in left if line.comment]:
            return cst.Else(cst.IndentedBlock(lines, footer=remarks))
        return self._else(lines, owner)

    def _clause(self, block: list[ast.stmt], clause: _Node) -> _Node:
        suite = self._suite(block, clause.body)
        edited = clause.with_changes(body=suite)
        is_empty = isinstance(clause, cst.Else) and not suite.body and not any(_comments(edited))
        return None if is_empty else edited

    def _suite(self, statements: list[ast.stmt], suite: _Node) -> _Node:
        if self._touched.isdisjoint(statements):
            return suite
        body, left = self._block(statements)
        if not isinstance(suite, cst.IndentedBlock):
            suite = cst.IndentedBlock([])
        remarks = [line for line in left if line.comment or line in self._closing]
        return suite.with_changes(body=body, footer=[*remarks, *suite.footer])
