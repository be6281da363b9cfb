"""Beginners' slips that leave a statement with no effect, or with the wrong one."""

import ast
from collections.abc import Iterator
from itertools import pairwise

from rapidfuzz.distance import OSA

from unknot.core.unparsing import unparse
from unknot.gate.policy.bugs_in_tests import GIVE_NEW_TEXT, Suspect, is_function
from unknot.program.flow import leaves
from unknot.program.model import ProgramModel
from unknot.program.nodes import JUMPS, blocks, contains, is_prose

_IN_PLACE = frozenset({"sort", "reverse", "append", "extend", "insert", "remove", "clear"})
_GIVE_A_VALUE = frozenset({"sorted", "reversed", "abs", "round", "str", "len"})
_SHORTEST_MISSPELT = 5


def faulty_statements(program: ProgramModel) -> Iterator[Suspect]:
    for find in (_dead_code, _idle_lines, _assignments, _misspelt):
        yield from find(program)


def _dead_code(program: ProgramModel) -> Iterator[Suspect]:
    for block in (block for node in {*program.parent.values()} for block in blocks(node)):
        for jump, dead in pairwise(block):
            is_harmless = isinstance(dead, ast.Pass | ast.Break | ast.Continue) or is_prose(dead)
            if isinstance(jump, JUMPS) and not is_harmless and ast.dump(jump) != ast.dump(dead):
                yield "never-runs", dead, {"code": dead, "jump": jump}
            is_spare = is_harmless or isinstance(dead, JUMPS)  # a last `return`, to be safe
            if isinstance(jump, ast.If) and leaves([jump]) and not is_spare:
                yield "never-reached", dead, {"code": dead, "test": jump}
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
        if is_function(program, value):
            yield "call-without-brackets", line, {"code": value}
        elif isinstance(value, ast.Compare) and isinstance(value.ops[0], ast.Eq):
            yield "comparison-for-assignment", line, {"code": value}
        elif _only_gives_a_value(program, value, is_cell_output):
            yield "no-effect", line, {"code": value}


def _only_gives_a_value(program: ProgramModel, value: ast.expr, may_be_shown: bool) -> bool:
    match value:
        case ast.Call(ast.Attribute(attr=name), args) if not program.inference.is_own_member(name):
            return name in GIVE_NEW_TEXT or (name == "replace" and len(args) == 2)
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
                if not is_module and not program.inference.is_own_member(method):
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
