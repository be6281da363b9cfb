"""Beginners' slips that ruff does not find, or cannot put in a beginner's words."""

import ast
import math
from collections.abc import Iterator, Mapping
from itertools import combinations, pairwise

from rapidfuzz.distance import OSA

from unknot.core.unparsing import unparse
from unknot.program.model import ProgramModel
from unknot.program.nodes import FUNCTIONS, JUMPS, blocks, contains, is_literal, is_prose

Suspect = tuple[str, ast.stmt | ast.expr, Mapping[str, ast.AST | str]]
"""A key of bugs.toml, where it is, and the values for its text."""

_IN_PLACE = frozenset({"sort", "reverse", "append", "extend", "insert", "remove", "clear"})
_GIVE_NEW_TEXT = frozenset({"lower", "upper", "strip", "lstrip", "rstrip", "title", "capitalize"})
_TEXT_TESTS = frozenset({"isalpha", "isdigit", "isalnum", "islower", "isupper", "isspace"})
_TEXT_TESTS |= {"isnumeric", "isdecimal", "istitle"}
_GIVE_A_VALUE = frozenset({"sorted", "reversed", "abs", "round", "str", "len"})
_SHORTEST_MISSPELT = 5


def suspects(program: ProgramModel) -> Iterator[Suspect]:
    for find in (_joined_tests, _uncalled, _branches, _dead_code, _idle_lines, _assignments):
        yield from find(program)
    yield from _misspelt(program)


def _joined_tests(program: ProgramModel) -> Iterator[Suspect]:
    for node in program.every(ast.BoolOp):
        code, is_or = {"code": node}, isinstance(node.op, ast.Or)
        if contains(node, ast.Compare) and (_is_tested(program, node) or _is_stray(node)):
            for value in filter(_is_true_value, node.values):
                name = "or-constant" if is_or else "and-constant"
                yield name, node, code | {"value": value}
        for one, other in combinations(filter(None, map(_Bound.of, node.values)), 2):
            if one.subject == other.subject and program.is_pure(node):
                if is_or and one.sign is other.sign is ast.NotEq and one.value != other.value:
                    yield "always-unequal", node, code | {"name": one.subject}
                elif not is_or and one.excludes(other):
                    yield "never-both", node, code | {"name": one.subject}


def _is_true_value(node: ast.expr) -> bool:
    return is_literal(node) and getattr(node, "value", 1) is not True and bool(_value(node))


def _is_stray(node: ast.BoolOp) -> bool:
    """`x == "y" or "Y"` is a slip wherever it stands. `x > 0 and "yes" or "no"` is an old idiom."""
    return isinstance(node.op, ast.Or) and isinstance(node.values[0], ast.Compare)


def _is_tested(program: ProgramModel, node: ast.AST) -> bool:
    match parent := program.parent[node]:
        case ast.UnaryOp(ast.Not()):
            return True
        case ast.BoolOp():
            return _is_tested(program, parent)
    return node is getattr(parent, "test", None) or node in getattr(parent, "ifs", ())


def _value(literal: ast.expr) -> object:
    try:
        return ast.literal_eval(literal)
    except ValueError:  # a minus sign before a string
        return None


class _Bound:
    """A comparison of something with a literal, as in `mark >= 50`."""

    def __init__(self, subject: str, sign: type[ast.cmpop], value: object) -> None:
        self.subject, self.sign, self.value = subject, sign, value

    @classmethod
    def of(cls, node: ast.expr) -> "_Bound | None":
        match node:
            case ast.Compare(left, [sign], [right]) if is_literal(right):
                return cls(unparse(left), type(sign), _value(right))
        return None

    @property
    def ends(self) -> tuple[tuple[float, int], tuple[float, int]] | None:
        """The least and the greatest that pass. The second number means just above or below."""
        if not isinstance(value := self.value, int | float):
            return None
        least, greatest = (-math.inf, 0), (math.inf, 0)
        return {
            ast.Eq: ((value, 0), (value, 0)),
            ast.Gt: ((value, 1), greatest),
            ast.GtE: ((value, 0), greatest),
            ast.Lt: (least, (value, -1)),
            ast.LtE: (least, (value, 0)),
        }.get(self.sign)

    def excludes(self, other: "_Bound") -> bool:
        if self.ends and other.ends:
            return self.ends[1] < other.ends[0] or other.ends[1] < self.ends[0]
        return self.sign is other.sign is ast.Eq and self.value != other.value

    def covers(self, other: "_Bound") -> bool:
        if self.subject != other.subject or not (self.ends and other.ends):
            return False
        return self.ends[0] <= other.ends[0] and other.ends[1] <= self.ends[1]


def _uncalled(program: ProgramModel) -> Iterator[Suspect]:
    for node in program.every(ast.Attribute, ast.Name):
        is_compared = isinstance(parent := program.parent[node], ast.Compare) and any(
            map(is_literal, parent.comparators)
        )
        if (is_compared or _is_tested(program, node)) and _is_function(program, node):
            yield "function-not-called", node, {"code": node}


def _is_function(program: ProgramModel, node: ast.expr) -> bool:
    if isinstance(node, ast.Name):
        givers = program.bindings.get(node.id, [])
        return bool(givers) and all(isinstance(each, FUNCTIONS) for each in givers)
    if not isinstance(node, ast.Attribute) or _is_own_member(program, node.attr):
        return False
    return node.attr in _TEXT_TESTS | _GIVE_NEW_TEXT - {"title"} | {"sort", "reverse"}


def _is_own_member(program: ProgramModel, name: str) -> bool:
    stored = (each.attr for each in program.every(ast.Attribute) if type(each.ctx) is ast.Store)
    return name in program.bindings or name in stored


def _branches(program: ProgramModel) -> Iterator[Suspect]:
    choices: list[ast.If | ast.IfExp] = [*program.every(ast.If), *program.every(ast.IfExp)]
    for node in choices:
        code = {"code": node.test}
        if not program.is_pure(node.test):
            continue
        if _dump(node.body) == _dump(node.orelse) and not _earlier_tests(program, node):
            yield "same-either-way", node, code
        for test in _earlier_tests(program, node):
            earlier, later = _Bound.of(test), _Bound.of(node.test)
            if _dump(test) == _dump(node.test) or (earlier and later and earlier.covers(later)):
                yield "repeated-test", node, code | {"earlier": test}


def _earlier_tests(program: ProgramModel, node: ast.AST) -> list[ast.expr]:
    """Those of the `if` and `elif` branches above it."""
    parent = program.parent[node]
    if isinstance(parent, ast.If) and parent.orelse == [node] and program.is_pure(parent.test):
        return [parent.test, *_earlier_tests(program, parent)]
    return []


def _dump(code: ast.expr | list[ast.stmt]) -> list[str]:
    return [ast.dump(each) for each in (code if isinstance(code, list) else [code])]


def _dead_code(program: ProgramModel) -> Iterator[Suspect]:
    for block in (block for node in {*program.parent.values()} for block in blocks(node)):
        for jump, dead in pairwise(block):
            is_harmless = isinstance(dead, ast.Pass | ast.Break | ast.Continue) or is_prose(dead)
            if isinstance(jump, JUMPS) and not is_harmless and _dump([jump]) != _dump([dead]):
                yield "never-runs", dead, {"code": dead, "jump": jump}
    for loop in program.every(ast.For):
        has_branch = contains(loop.body, ast.If) and not contains(loop.body, ast.Continue)
        if has_branch and (word := _way_out(loop.body)):
            yield "one-round-loop", loop, {"code": loop, "jump": word}


def _way_out(block: list[ast.stmt]) -> str | None:
    """The last `return` or `break`, if every way through the block ends in one."""
    match block:
        case [*_, ast.Return() | ast.Break() as last]:
            return type(last).__name__.lower()
        case [*_, ast.If(body=body, orelse=orelse)]:
            return _way_out(body) and _way_out(orelse)
    return None


def _idle_lines(program: ProgramModel) -> Iterator[Suspect]:
    for line in program.every(ast.Expr):
        value = line.value
        if isinstance(program.around(line, ast.Try), ast.Try):
            continue  # it may be there to see whether it fails
        if isinstance(value, ast.Name) and getattr(program.parent[line], "orelse", ()) == [line]:
            continue  # a beginner's `pass`
        is_cell_output = program.parent[line] is program.tree  # as a notebook shows it
        if _is_function(program, value):
            yield "call-without-brackets", line, {"code": value}
        elif isinstance(value, ast.Compare) and isinstance(value.ops[0], ast.Eq):
            yield "comparison-for-assignment", line, {"code": value}
        elif _only_gives_a_value(program, value, is_cell_output):
            yield "no-effect", line, {"code": value}


def _only_gives_a_value(program: ProgramModel, value: ast.expr, may_be_shown: bool) -> bool:
    match value:
        case ast.Call(ast.Attribute(attr=name), args) if not _is_own_member(program, name):
            return name in _GIVE_NEW_TEXT or (name == "replace" and len(args) == 2)
        case ast.Call(ast.Name(name)):
            return name in _GIVE_A_VALUE and program.is_pure(value)
        case ast.BinOp(op=sign):
            return not isinstance(sign, ast.LShift | ast.RShift) and program.is_pure(value)
        case ast.Compare() | ast.UnaryOp() | ast.Name() | ast.Constant(bool()):
            return not may_be_shown and program.is_pure(value)
    return False


def _assignments(program: ProgramModel) -> Iterator[Suspect]:
    for node in program.every(ast.Assign):
        name = {"name": unparse(node.targets[0])}
        match node.value:
            case ast.Name(same) if same == name["name"] and _is_no_filler(program, node):
                yield "assigned-to-itself", node, {"code": same}
            case ast.Call(ast.Attribute(ast.Name() as owner, method)) if method in _IN_PLACE:
                givers = program.bindings.get(owner.id, ())
                is_module = any(isinstance(each, ast.alias) for each in givers)
                if not is_module and not _is_own_member(program, method):
                    yield "result-is-none", node, name | {"code": node.value}
            case ast.UnaryOp(ast.UAdd()) if "=+" in (text := program.spans.text(node)):
                yield "plus-after-equals", node, name | {"code": text}


def _is_no_filler(program: ProgramModel, node: ast.Assign) -> bool:
    """`x = x` alone in a branch is a beginner's `pass`, and in a class it makes an attribute."""
    parent = program.parent[node]
    is_alone = isinstance(parent, ast.If) and len(program.block(node)) == 1
    return not is_alone and not isinstance(parent, ast.ClassDef)


def _misspelt(program: ProgramModel) -> Iterator[Suspect]:
    """A variable that is only assigned, one letter away from one that is in use."""
    variables = program.names.variables
    for (scope, name), mentions in variables.items():
        node = mentions[0].node
        is_member = scope is None or isinstance(scope.node, ast.ClassDef)
        if is_member or not all(each.binds for each in mentions):
            continue
        if isinstance(node, ast.Name) and type(program.parent[node]) is ast.Assign:
            for (home, other), uses in variables.items():
                is_earlier = uses[0].binds and vars(uses[0].node)["lineno"] < node.lineno
                is_read = home is scope and is_earlier and not all(each.binds for each in uses)
                if is_read and _is_slip_for(name, other):
                    yield "misspelt-variable", node, {"code": name, "name": other}


def _is_slip_for(name: str, other: str) -> bool:
    """Not its plural, nor the next in a series such as `side_a`, `side_b`."""
    is_series = name[:-1] in (other, other[:-1]) or name == other[:-1]
    return len(other) >= _SHORTEST_MISSPELT and OSA.distance(name, other) == 1 and not is_series
