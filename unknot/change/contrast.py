"""What one version of a program has more or less of than another."""

import ast
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from itertools import pairwise

from unknot.core.unparsing import unparse
from unknot.program.metrics import cyclomatic
from unknot.program.nodes import COMPREHENSIONS, JUMPS, nodes_of, string_value
from unknot.program.pieces import Piece, block_end, read
from unknot.program.references import References

Identity = tuple[tuple[str, ...], str]


def identity(piece: Piece) -> Identity:
    return piece.scope, piece.key


class ProgramFacts:
    def __init__(self, code: str) -> None:
        program = read(code)
        self.pieces = [piece for piece in program.pieces if not piece.is_prose]
        self.references = References(program.tree)
        self.keys = Counter(map(identity, self.pieces))
        self.cc = cyclomatic(program.tree)

    @cached_property
    def features(self) -> Counter[str]:
        found = Counter(type(node).__name__ for node in self.references.nodes)
        found.update(piece.keyword for piece in self.pieces)
        for node in self.references.nodes:
            found.update(_statement_features(node) + _expression_features(node))
        found["depth"] = sum(piece.depth for piece in self.pieces)
        found["variable"] = sum(scope is not None for scope, _ in self.references.names.variables)
        return found

    @cached_property
    def calls(self) -> Counter[str]:
        return self.calls_in(self.pieces)

    def calls_in(self, pieces: Iterable[Piece]) -> Counter[str]:
        """Of built-ins, library functions and methods: `sum`, `math.sqrt`, `.count`."""
        called = [call.func for piece in pieces for call in nodes_of(piece.parts, ast.Call)]
        return Counter(min(n, key=len) for n in map(self.references.dotted, called) if n)

    @cached_property
    def imported(self) -> set[str]:
        aliases = [n for n in self.references.nodes if isinstance(n, ast.alias) and n.name != "*"]
        return {name.partition(".")[0] for a in aliases for name in self.references.dotted(a)}

    @cached_property
    def unreachable(self) -> Counter[Identity]:
        dead: set[Piece] = set()
        for place, piece in enumerate(self.pieces):
            if isinstance(piece.node, JUMPS):
                dead.update(self.pieces[place + 1 : block_end(self.pieces, place, piece.depth - 1)])
        return Counter(map(identity, dead))

    @property
    def in_branches(self) -> Iterator[Piece]:
        """The pieces directly under an `if`, `elif` or `else`."""
        headers = {-1: ""}
        for piece in self.pieces:
            headers[piece.depth] = piece.keyword
            if headers[piece.depth - 1] in ("if", "elif", "else"):
                yield piece

    @property
    def elses_after_jumps(self) -> int:
        return sum(
            isinstance(last.node, JUMPS) and piece.keyword in ("else", "elif")
            for last, piece in pairwise(self.pieces)
            if last.depth == piece.depth + 1
        )

    def is_unused(self, piece: Piece) -> bool:
        """It defines names, and nothing reads them."""
        names = self.references.names
        variables = [names.variable_at[node] for node in piece.nodes() if node in names.variable_at]
        own = set(piece.nodes())
        bound = [v for v in variables if any(m.binds and m.node in own for m in names.variables[v])]
        return bool(bound) and all(m.binds for v in bound for m in names.variables[v])


def _statement_features(node: ast.AST) -> list[str]:
    match node:
        case ast.While(ast.Constant()):
            return ["loop", "endless"]
        case ast.For() | ast.While():
            return ["loop"]
        case ast.If(body=[*_, last], orelse=[]) if isinstance(last, JUMPS):
            return ["guard"]
        case ast.Pass() | ast.Continue():
            return ["idle"]
        case ast.Return(ast.Constant(bool())):
            return ["return-boolean"]
        case ast.Return(ast.Compare() | ast.BoolOp() | ast.UnaryOp(ast.Not()) | ast.Call()):
            return ["return-computed"]
        case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)):
            is_swap = sorted(map(unparse, targets)) == sorted(map(unparse, values))
            return ["swap"] if is_swap else []
    return []


def _expression_features(node: ast.AST) -> list[str]:
    match node:
        case ast.BoolOp(values=values):
            return ["join"] * (len(values) - 1)
        case ast.Compare(ops=[ast.In() | ast.NotIn()]):
            return ["in"]
        case ast.Compare(ops=[_, _, *_]):
            return ["chain"]
        case ast.Dict(keys=[_, _, *_]):
            return ["table"]
        case ast.List([_, _, *_], ast.Load()) | ast.Tuple([_, _, *_], ast.Load()):
            return ["table"]
        case ast.Subscript(slice=key) if not isinstance(key, ast.Slice):
            return ["lookup"]
        case ast.BinOp(left, ast.Mult(), right) if _is_sequence(left) or _is_sequence(right):
            return ["repetition"]
    return ["comprehension-expression"] if isinstance(node, COMPREHENSIONS) else []


def _is_sequence(node: ast.AST) -> bool:
    return string_value(node) is not None or isinstance(node, ast.List | ast.JoinedStr)


_facts = lru_cache(maxsize=16)(ProgramFacts)


class Contrast:
    def __init__(self, before: str, after: str) -> None:
        self.old, self.new = _facts(before), _facts(after)
        self.lost, self.gained = self.old.keys - self.new.keys, self.new.keys - self.old.keys
        replaced = self.old.calls_in(self.lost_pieces)
        self.new_calls = sorted((self.new.calls - self.old.calls).keys() - replaced.keys())

    def more(self, *features: str) -> bool:
        return all(self.new.features[name] > self.old.features[name] for name in features)

    def fewer(self, *features: str) -> bool:
        return all(self.new.features[name] < self.old.features[name] for name in features)

    def same(self, *features: str) -> bool:
        return all(self.new.features[name] == self.old.features[name] for name in features)

    @property
    def lost_pieces(self) -> list[Piece]:
        return [piece for piece in self.old.pieces if identity(piece) in self.lost]

    @property
    def gained_pieces(self) -> list[Piece]:
        return [piece for piece in self.new.pieces if identity(piece) in self.gained]

    @property
    def dedents(self) -> bool:
        """Some statement is less deeply nested than it was."""
        old, new = ({identity(p): p.depth for p in v.pieces} for v in (self.old, self.new))
        return any(new[key] < old[key] for key in old.keys() & new.keys() if key not in self.lost)
