"""A program's functions one at a time, and putting a new version of one in its place."""

import ast
import builtins
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from unknot.change.comments import FOR_THE_INTERPRETER
from unknot.core.errors import SourceError
from unknot.core.source import lines, parse
from unknot.core.unparsing import unparse
from unknot.program.layout import reindent, usual_step
from unknot.program.metrics import cyclomatic
from unknot.program.nodes import FUNCTIONS, IMPORTS, nodes_of, preamble
from unknot.program.pieces import Piece, ProgramText, block_end, ended, indent_of, read
from unknot.program.scopes import Names, bound_name
from unknot.program.spans import line_range


@dataclass(frozen=True)
class FunctionText:
    name: str
    """`area`, or `Circle.area` for a method. A name defined again is `area#2`, `area#3`..."""
    code: str
    cc: int


@dataclass(frozen=True)
class _Definition:
    node: ast.AST
    pieces: Sequence[Piece]
    rows: range
    lines: Sequence[str]
    """The text of those rows."""

    def dedented(self) -> str:
        quoted = {piece.rows.start + row for piece in self.pieces for row in piece.quoted}
        indent, numbered = self.pieces[0].indent, zip(self.rows, self.lines, strict=True)
        return "".join(ln if row in quoted else ln.removeprefix(indent) for row, ln in numbered)

    def indented(self, indent: str, step: str) -> str:
        """Its own lines, if they are already indented that way."""
        if self.pieces[0].indent == indent and usual_step(self.pieces) in ("", step):
            return "".join(self.lines)
        closing = self.lines[self.pieces[-1].rows.stop - self.rows.start :]
        notes = [indent + step + line.lstrip() if line.strip() else line for line in closing]
        return reindent(self.pieces, indent, step) + "".join(notes)


def functions(code: str) -> list[FunctionText]:
    """Top-level functions and methods, in source order. Raises `SourceError`."""
    return [
        FunctionText(name, found.dedented(), cyclomatic(found.node))
        for name, found in _definitions(code).items()
    ]


def splice(program: str, name: str, answer: str) -> str | None:
    """`program` with `answer`'s version of a function, and the imports and helpers that it needs.

    None when either lacks the function, or when the two cannot be made into one program.
    """
    try:
        answer = _flush_left(answer)
        target, source = _definitions(program).get(name), _find(_definitions(answer), name)
        if target is None or source is None:
            return None
        spliced = _assemble(program, target, read(answer), source)
        parse(spliced)
    except SourceError:
        return None
    return spliced if program.endswith("\n") else spliced.removesuffix("\n")


def _definitions(code: str) -> dict[str, _Definition]:
    program, source = read(code), lines(ended(code))
    wanted = set(_function_nodes(program.tree.body))
    found: dict[str, _Definition] = {}
    for place, piece in enumerate(program.pieces):
        if piece.node in wanted:
            name = ".".join(piece.scope)
            repeats = sum(other.partition("#")[0] == name for other in found)
            name += f"#{repeats + 1}" if repeats else ""
            found[name] = _definition(program.pieces, place, source)
    return found


def _function_nodes(body: list[ast.stmt]) -> Iterator[ast.AST]:
    for node in body:
        if isinstance(node, FUNCTIONS):
            yield node
        elif isinstance(node, ast.ClassDef):
            yield from _function_nodes(node.body)


def _definition(pieces: Sequence[Piece], place: int, source: Sequence[str]) -> _Definition:
    """It runs from its decorators to the last comment that is indented as part of its body."""
    header, own = pieces[place], _whole(pieces, place)
    start, stop = own[0].rows.start, own[-1].rows.stop
    for row in range(stop, len(source)):
        if line := source[row].strip():
            if not line.startswith("#") or len(indent_of(source[row])) <= len(header.indent):
                break
            stop = row + 1
    return _Definition(header.node, own, range(start, stop), source[start:stop])


def _flush_left(answer: str) -> str:
    """A method may come indented as it was in its class."""
    first = next((ln for ln in lines(answer) if ln.strip() and not ln.lstrip().startswith("#")), "")
    if not indent_of(first):
        return answer
    pieces = read("if 1:\n" + answer).pieces[1:]
    inside = [piece for piece in pieces if piece.depth]
    return reindent(inside, "", usual_step(inside) or "    ")


def _find(definitions: dict[str, _Definition], name: str) -> _Definition | None:
    plain = name.partition("#")[0]
    return definitions.get(name) or definitions.get(plain) or definitions.get(plain.split(".")[-1])


def _assemble(code: str, target: _Definition, answer: ProgramText, source: _Definition) -> str:
    program, out = read(code), lines(ended(code))
    step = usual_step(target.pieces) or usual_step(program.pieces) or "    "
    indent = target.pieces[0].indent
    needed = _needs(program, answer, source)
    text = source.indented(indent, step)
    if not getattr(source.node, "decorator_list", None):
        header = next(piece for piece in target.pieces if piece.keyword == "def")
        text = "".join(out[target.rows.start : header.rows.start]) + text
    for method in _new_methods(program, target, answer, source):
        text += "\n" + reindent(_pieces_of(answer, method), indent, step)
    out[target.rows.start : target.rows.stop] = [text]
    helpers = [
        reindent(_pieces_of(answer, n), "", step) for n in needed if not isinstance(n, IMPORTS)
    ]
    out.insert(_row_above(program, target), "".join(helper + "\n" for helper in helpers))
    imports = [unparse(node) + "\n" for node in needed if isinstance(node, IMPORTS)]
    out.insert(_import_row(program), "".join(imports))
    return "".join(out)


def _pieces_of(program: ProgramText, node: ast.stmt) -> Sequence[Piece]:
    place = next(place for place, piece in enumerate(program.pieces) if piece.node is node)
    return _whole(program.pieces, place)


def _whole(pieces: Sequence[Piece], place: int) -> Sequence[Piece]:
    """The statement at `place`, from its decorators to the end of its block."""
    first = place - len(getattr(pieces[place].node, "decorator_list", ()))
    return pieces[first : block_end(pieces, place, pieces[place].depth)]


def _needs(program: ProgramText, answer: ProgramText, source: _Definition) -> list[ast.stmt]:
    """The answer's top-level statements that define what the function uses and `program` lacks."""
    names, have = Names(answer.tree), Names(program.tree).module.bound
    present = {ast.dump(node) for node in program.tree.body if isinstance(node, IMPORTS)}
    others = [node for node in answer.tree.body if node is not source.node]
    offered = [
        node for node in others if not (isinstance(node, IMPORTS) and ast.dump(node) in present)
    ]
    needed: dict[ast.stmt, ast.stmt] = {}
    wanted: set[str] = set()
    queue = [source.node]
    while queue:
        wanted |= _outer_names(queue.pop(), names) - have
        parts = {node: part for node in offered if (part := _providing(node, wanted))}
        queue += [part for node, part in parts.items() if node not in needed]
        needed = parts
    return list(needed.values())


def _outer_names(node: ast.AST, names: Names) -> set[str]:
    """The module's names that it uses, and `*` when one can only have come from a star import."""
    variables = [names.variable_at[n] for n in ast.walk(node) if n in names.variable_at]
    unknown = any(scope is None and not hasattr(builtins, name) for scope, name in variables)
    found = {name for scope, name in variables if scope is names.module}
    return found | {"*"} if unknown else found


def _providing(node: ast.stmt, wanted: set[str]) -> ast.stmt | None:
    match node:
        case ast.Import() | ast.ImportFrom():
            aliases = [a for a in node.names if (bound_name(a) or "*") in wanted]
            return type(node)(**{**vars(node), "names": aliases}) if aliases else None
        case ast.Assign() | ast.AnnAssign():
            return node if wanted & set(map(bound_name, ast.walk(node))) else None
    return node if bound_name(node) in wanted else None


def _new_methods(
    program: ProgramText, target: _Definition, answer: ProgramText, source: _Definition
) -> list[ast.stmt]:
    """Methods beside the answer's version that it calls and that the program's class lacks."""
    owner, place = target.pieces[0].scope[:-1], source.pieces[0].scope[:-1]
    have = {piece.scope[-1] for piece in program.pieces if piece.scope[:-1] == owner and owner}
    offered = {
        piece.node.name: piece.node
        for piece in answer.pieces
        if isinstance(piece.node, FUNCTIONS) and piece.scope[:-1] == place and owner
    }
    methods: list[ast.stmt] = []
    queue = [source.node]
    while queue:
        for node in nodes_of(queue.pop(), ast.Attribute):
            if node.attr not in have and node.attr in offered:
                methods.append(offered.pop(node.attr))
                queue.append(methods[-1])
    return methods


def _row_above(program: ProgramText, target: _Definition) -> int:
    """The row above the top-level statement that holds the function, and above its comments."""
    outer = target.pieces[0].scope[:1]
    tops = [p for p in program.pieces if not p.depth and p.rows.start <= target.rows.start]
    while len(tops) > 1 and tops[-2].keyword == "@" and tops[-2].scope == outer:
        tops.pop()
    return _row_before(tops[-1])


def _row_before(piece: Piece) -> int:
    """Above the comments that touch it, but below a shebang and a coding line."""
    row = piece.rows.start
    for line in reversed(piece.above):
        if not line.startswith("#") or (row <= 2 and FOR_THE_INTERPRETER.match(line)):
            break
        row -= 1
    return row


def _import_row(program: ProgramText) -> int:
    """After the docstring and the imports that open the program."""
    opening = preamble(program.tree)
    return line_range(opening[-1])[1] if opening else _row_before(program.pieces[0])
