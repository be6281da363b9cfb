"""A program as a flat list of simple statements and block headers, each with its exact text."""

import ast
import re
import tokenize
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from unknot.core.source import parse
from unknot.program.nodes import BLOCK_FIELDS, DEFINITIONS, IMPORTS, field_items, is_prose, walk
from unknot.program.spans import Spans, has_elif
from unknot.program.tokens import BRACKETS, tokens

CLAUSES = frozenset({"elif", "else", "except", "finally"})
"""Headers that continue the statement above them."""

_BETWEEN = {tokenize.NL, tokenize.INDENT, tokenize.DEDENT, tokenize.COMMENT, tokenize.NEWLINE}
_LAMBDA = {"lambda": 1, ":": -1}
_WORD = re.compile(r"\w+|[-+*/%<>=!]+")
_NOT_HEADER = frozenset({*BLOCK_FIELDS, "decorator_list"})


@dataclass(frozen=True, eq=False)
class Piece:
    node: ast.AST
    keyword: str
    """A header's keyword, `@` for a decorator, and empty for a simple statement."""
    depth: int
    scope: tuple[str, ...]
    """The names of the definitions around it. A definition's header counts as inside."""
    text: str
    indent: str = ""
    above: tuple[str, ...] = ()
    """The blank lines and comments before it, with their line ends."""
    trail: str = ""
    """The rest of its last line, when no piece follows on that line."""
    packed: bool = False
    """It is on one logical line with the piece before."""
    glue: str = ""
    """What then stands between the two, which may be nothing."""
    rows: range = range(0)
    """Its lines, counted from 0."""
    inner: tuple[tuple[int, str], ...] = ()
    """Comments between its brackets, each with its row within `text`."""
    quoted: frozenset[int] = frozenset()
    """Rows of `text` that start inside a string, and so must never be indented."""

    @property
    def is_header(self) -> bool:
        return self.keyword not in ("", "@")

    @property
    def is_prose(self) -> bool:
        return not self.keyword and is_prose(self.node)

    @property
    def is_import(self) -> bool:
        return isinstance(self.node, IMPORTS)

    @property
    def trailing_comment(self) -> str:
        return self.trail[self.trail.index("#") :] if "#" in self.trail else ""

    @property
    def comments(self) -> list[str]:
        found = [*self.above, *(text for _, text in self.inner), self.trailing_comment]
        return [line.strip() for line in found if is_comment(line)]

    @cached_property
    def parts(self) -> tuple[ast.AST, ...]:
        """Its own syntax trees, which leave out the block under a header."""
        if not self.is_header:
            return (self.node,)
        if self.keyword in ("else", "finally"):
            return ()
        own = (item for name, item in field_items(self.node) if name not in _NOT_HEADER)
        return tuple(item for item in own if isinstance(item, ast.AST))

    @cached_property
    def key(self) -> str:
        """Equal for pieces that mean the same. `if` and `elif` are not told apart."""
        kind = "if" if self.keyword == "elif" else self.keyword
        if kind == "else":
            return kind
        name = getattr(self.node, "name", "")
        return f"{kind} {type(self.node).__name__} {name} {[ast.dump(p) for p in self.parts]}"

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(_WORD.findall(self.text))

    def nodes(self) -> Iterator[ast.AST]:
        return walk(self.parts)


@dataclass(frozen=True)
class ProgramText:
    tree: ast.Module
    pieces: tuple[Piece, ...]
    ending: tuple[str, ...]
    """The lines after the last piece."""

    @property
    def comments(self) -> list[str]:
        last = [line.strip() for line in self.ending if is_comment(line)]
        return [comment for piece in self.pieces for comment in piece.comments] + last


def is_comment(line: str) -> bool:
    return line.lstrip().startswith("#")


def ended(code: str) -> str:
    return code if not code or code.endswith("\n") else code + "\n"


def indent_of(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t\f"))]


def block_end(pieces: Sequence[Piece], index: int, depth: int) -> int:
    """The first place after `index` that is no deeper than `depth`."""
    later = range(index + 1, len(pieces))
    return next((place for place in later if pieces[place].depth <= depth), len(pieces))


@lru_cache(maxsize=64)
def read(code: str) -> ProgramText:
    """Raises `SourceError`. The result is shared between callers, so leave its tree as it is."""
    tree = parse(code)
    reader = _PieceReader(ended(code))
    pieces = tuple(reader.take(*outline) for outline in _outline(tree.body, 0, ()))
    return ProgramText(tree, pieces, tuple(reader.lines[reader.row :]))


_Outline = tuple[ast.AST, bool, int, tuple[str, ...]]
"""A piece's node, whether it is a header, its depth and its scope."""


def _outline(body: Sequence[ast.AST], depth: int, outer: tuple[str, ...]) -> Iterator[_Outline]:
    for node in body:
        scope = (*outer, node.name) if isinstance(node, DEFINITIONS) else outer
        fields = vars(node)
        for decorator in fields.get("decorator_list", ()):
            yield decorator, False, depth, scope
        inner = fields.get("body") or fields.get("cases", ())
        yield node, bool(inner), depth, scope
        yield from _outline(inner, depth + 1, scope)
        yield from _outline(fields.get("handlers", ()), depth, scope)
        for block in filter(None, (fields.get("orelse"), fields.get("finalbody"))):
            if has_elif(node):
                yield from _outline(block, depth, scope)
            else:
                yield node, True, depth, scope
                yield from _outline(block, depth + 1, scope)


class _PieceReader:
    """Cuts the text into the pieces that the syntax tree says come next."""

    def __init__(self, code: str) -> None:
        self._spans = Spans(code)
        self.lines = self._spans.lines
        self.row = 0
        self._code = code
        self._tokens = list(tokens(code))
        self._at = 0
        self._end = 0
        self._indent = ""

    def take(self, node: ast.AST, is_header: bool, depth: int, scope: tuple[str, ...]) -> Piece:
        own = self._own_tokens(is_header)
        word = next(token.string for token in own if token.string != "async")
        keyword = word if is_header or word == "@" else ""
        top, bottom = own[0].start[0] - 1, own[-1].end[0]
        start, end = self._spans.offset(*own[0].start), self._spans.offset(*own[-1].end)
        packed = self._end > self._spans.offset(self.row + 1)
        glue = self._code[self._end : start] if packed else ""
        above = () if packed else tuple(self.lines[self.row : top])
        self._indent = self._indent if packed else indent_of(self.lines[top])
        self._end = end
        trail = self._trail()
        return Piece(
            node,
            keyword,
            depth,
            scope,
            self._code[start:end],
            self._indent,
            above,
            trail,
            packed,
            glue,
            range(top, max(bottom, self.row)),
            tuple((t.start[0] - 1 - top, t.string) for t in own if t.type == tokenize.COMMENT),
            frozenset(row - top for t in own for row in range(t.start[0], t.end[0])),
        )

    def _own_tokens(self, header: bool) -> list[tokenize.TokenInfo]:
        while self._tokens[self._at].type in _BETWEEN:
            self._at += 1
        first, brackets, lambdas = self._at, 0, 0
        while (token := self._tokens[self._at]).type != tokenize.NEWLINE:
            symbol = token.string if token.type in (tokenize.OP, tokenize.NAME) else ""
            if symbol == ";" and not brackets:
                break
            self._at += 1
            brackets += BRACKETS.get(symbol, 0)
            lambdas += 0 if brackets else _LAMBDA.get(symbol, 0)
            if header and lambdas < 0:
                break
        own = self._tokens[first : self._at]
        while own[-1].type == tokenize.COMMENT:
            own.pop()
        return own

    def _trail(self) -> str:
        for optional in (tokenize.SEMI, tokenize.COMMENT):
            if self._tokens[self._at].exact_type == optional:
                self._at += 1
        token = self._tokens[self._at]
        if token.type != tokenize.NEWLINE:
            return ""
        self.row = token.start[0]
        return self._code[self._end : self._spans.offset(self.row + 1) - 1]
