"""Code that no teacher would write, though it hides no decision: dense, roundabout or half done."""

import ast
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from enum import Enum
from itertools import pairwise

from unknot.program.nodes import (
    COMPREHENSIONS,
    LOOPS,
    blocks,
    called,
    contains,
    is_literal,
    names,
    nodes_of,
    walk,
)
from unknot.program.spans import has_elif


class Clumsy(Enum):
    """Each value completes "The suggestion ..."."""

    CONSTANT_TEST = "tests a value that is written out, as in `if True`"
    DOUBLE_NEGATIVE = "puts `not` before a condition that is negative already"
    BOOLEAN_CONDITIONAL = "chooses between conditions with `a if b else c`, not with `and` or `or`"
    NONE_FIRST = "writes `None if ... else ...`, which puts the missing value first"
    POSITIONS_ONLY = "counts positions in new code only to look up the items"
    COPIED_ITEM = "only copies a loop's variable to another name"
    HALF_ENUMERATED = "takes one item from `enumerate`, and still looks up the others by position"
    NEEDLESS_LIST = "makes a list only to hand it to a function that takes any items"
    LOPSIDED = "writes two cases that mirror each other at different depths"


_NEGATIVE = (ast.NotEq, ast.NotIn, ast.IsNot)
_WEIGHTS: dict[type[ast.AST], int] = {
    **dict.fromkeys((ast.Call, ast.BinOp, ast.Compare, ast.Subscript, ast.Not), 1),
    ast.comprehension: 2,
    ast.Lambda: 2,
    ast.NamedExpr: 2,
    ast.IfExp: 3,
}


def clumsiness(tree: ast.Module) -> Counter[Clumsy]:
    """How often each occurs."""
    return Counter(found for node in ast.walk(tree) for found in _at(node))


def density(parts: Iterable[ast.AST]) -> int:
    """How much a reader must take in at once: each operation, and more for each decision."""
    total = 0
    for node in walk(list(parts)):
        total += _WEIGHTS.get(type(node), 0) + len(getattr(node, "ifs", ()))
        total += len(node.values) - 1 if isinstance(node, ast.BoolOp) else 0
        if isinstance(node, COMPREHENSIONS):
            total += len(nodes_of(node, ast.IfExp))
    return total


def _at(node: ast.AST) -> Iterator[Clumsy]:
    match node:
        case ast.If(ast.Constant()) | ast.IfExp(ast.Constant()):
            yield Clumsy.CONSTANT_TEST
        case ast.BoolOp(values=values) if any(map(_is_boolean, values)):
            yield Clumsy.CONSTANT_TEST
        case ast.UnaryOp(ast.Not(), operand) if _is_negative(operand):
            yield Clumsy.DOUBLE_NEGATIVE
        case ast.IfExp(body=ast.Constant(None)):
            yield Clumsy.NONE_FIRST
        case ast.IfExp(_, body, orelse) if _chooses_a_condition([body, orelse]):
            yield Clumsy.BOOLEAN_CONDITIONAL
        case ast.If(_, [ast.If() as inner], [ast.If() as other]) if has_elif(node):
            yield from [Clumsy.LOPSIDED] if inner.orelse and _mirrors(inner, other) else []
        case _:
            yield from _over_items(node)


def _over_items(node: ast.AST) -> Iterator[Clumsy]:
    match node:
        case ast.Call(ast.Name("sorted" | "set"), [ast.Call(ast.Name("list"), [_])]):
            yield Clumsy.NEEDLESS_LIST
        case ast.For() if _copies_its_item(node):
            yield Clumsy.COPIED_ITEM
        case ast.For(iter=ast.Call(ast.Name("enumerate"), [items])) if _looks_into(node, items):
            yield Clumsy.HALF_ENUMERATED
        case ast.For(iter=items) if called(items) != "range" and _only_looks_up(node, [node]):
            yield Clumsy.POSITIONS_ONLY
        case _ if isinstance(node, COMPREHENSIONS) and _only_looks_up(node, node.generators):
            yield Clumsy.POSITIONS_ONLY


def _mirrors(one: ast.AST, other: ast.AST) -> bool:
    return [*map(type, ast.walk(one))] == [*map(type, ast.walk(other))]


def _is_boolean(node: ast.AST | None) -> bool:
    return isinstance(node, ast.Constant) and isinstance(node.value, bool)


def _is_condition(node: ast.expr) -> bool:
    match node:
        case ast.BoolOp(values=values):
            return any(map(_is_condition, values))
        case ast.Compare() | ast.UnaryOp(ast.Not()):
            return True
    return _is_boolean(node)


def _chooses_a_condition(values: list[ast.expr]) -> bool:
    is_logic = all(map(_is_condition, values)) or any(map(_is_boolean, values))
    return is_logic and not all(map(is_literal, values))


def _is_negative(node: ast.expr) -> bool:
    match node:
        case ast.BoolOp(values=values):
            return any(map(_is_negative, values))
        case ast.Compare(ops=ops):
            return any(isinstance(op, _NEGATIVE) for op in ops)
        case ast.UnaryOp(ast.Not()):
            return True
    return False


def _copies_its_item(loop: ast.For) -> bool:
    """`for item in items:` and then `letter = item`, where `item` has no other use."""
    items = {name.id for name in nodes_of(loop.target, ast.Name)}
    uses = Counter(name.id for name in nodes_of(loop.body, ast.Name))
    for statement in loop.body:
        match statement:
            case ast.Assign([ast.Name(copy)], ast.Name(item)) if item in items and uses[item] == 1:
                above = loop.body[: loop.body.index(statement)]
                if all(name.id != copy for name in nodes_of(above, ast.Name)):
                    return True
    return False


def _looks_into(loop: ast.For, items: ast.expr) -> bool:
    reads = (each for each in nodes_of(loop.body, ast.Subscript) if type(each.ctx) is ast.Load)
    return any(ast.dump(each.value) == ast.dump(items) for each in reads)


def _only_looks_up(node: ast.AST, loops: Sequence[ast.For | ast.comprehension]) -> bool:
    for loop in loops:
        items, counters = loop.iter, names(loop.target)
        if isinstance(items, ast.Call) and called(items) == "combinations" and items.args:
            items = items.args[0]
        match items:
            case ast.Call(ast.Name("range"), [*start, ast.Call(ast.Name("len"))]):
                uses = {n for n in nodes_of(node, ast.Name) if n.id in counters}
                uses -= {*ast.walk(loop.target)}
                reads = (e for e in nodes_of(node, ast.Subscript) if isinstance(e.ctx, ast.Load))
                is_from_zero = not any(getattr(each, "value", True) for each in start)
                if is_from_zero and uses and uses <= {each.slice for each in reads}:
                    return True
    return False


def has_half_a_ladder(before: ast.AST, after: ast.AST) -> bool:
    """Whether a ladder that chose among three or more literals is converted only in part."""
    old = dict(_ladders(before))
    whole = [
        values
        for first, values in old.items()
        if len(values) > 2 and all(map(is_literal, values)) and not _is_guard(first, values)
    ]
    known = {(ast.dump(first.test), *map(ast.dump, values)) for first, values in old.items()}
    return any(
        _is_half_of(each, values)
        for first, values in _ladders(after)
        if (ast.dump(first.test), *map(ast.dump, values)) not in known
        for each in whole
    )


def _is_guard(first: ast.If, values: list[ast.expr]) -> bool:
    """An `if` of its own that deals with one case, before the ladder proper."""
    is_alone = not first.orelse and isinstance(first.body[0], ast.Return)
    return is_alone and len(values) == 3 and all(map(_is_boolean, values))


def _is_half_of(whole: list[ast.expr], now: list[ast.expr]) -> bool:
    """Guards that give True and False by turns, and then a condition, are good style."""
    was, left = set(map(ast.dump, whole)), [ast.dump(each) for each in now if is_literal(each)]
    rest = [each for each in now if not is_literal(each)]
    if not left or not was.issuperset(left):
        return False
    if not rest:  # some twin branches are merged, and the last step is missing
        has_twins = any(one == other for one, other in pairwise(left))
        is_one_condition = len(now) == 2 and all(map(_is_boolean, now))
        return len(now) < len(whole) and (has_twins or is_one_condition)
    if all(map(_is_boolean, whole)):
        return len(set(left)) == 1 and all(map(_is_condition, rest))
    folded = [each for each in rest if isinstance(each, ast.IfExp)]
    return any({ast.dump(each.body), ast.dump(each.orelse)} <= was for each in folded)


def _ladders(tree: ast.AST) -> Iterator[tuple[ast.If, list[ast.expr]]]:
    """Each `if` whose every branch only gives a value, with those values. None is in another."""
    seen: set[ast.expr] = set()
    for block in (block for node in ast.walk(tree) for block in blocks(node)):
        for place, statement in enumerate(block):
            values = isinstance(statement, ast.If) and _values(block[place:])
            if values and isinstance(statement, ast.If) and values[0] not in seen:
                seen.update(values)
                yield statement, values


def _values(block: list[ast.stmt]) -> list[ast.expr] | None:
    match block:
        case [ast.If(_, body, orelse) as first, *rest]:
            parts = [body, orelse]
            if contains(first, ast.Return):
                parts.append(rest)
            found = [_values(part) for part in parts if part]
            return None if None in found else [value for each in found for value in each or ()]
        case [ast.Return(ast.expr() as value)] | [ast.Assign(value=value)]:
            return [value]
        case [ast.Expr(ast.Call(args=[value]))]:
            return [value]
    return None


def is_unrolled(before: ast.AST, after: ast.AST) -> bool:
    """Whether a loop has gone, and a call that it made now stands there several times."""
    loops = (len(nodes_of(tree, *LOOPS, ast.comprehension)) for tree in (before, after))
    if next(loops) <= next(loops):
        return False
    old, new = (Counter(map(_outline, nodes_of(tree, ast.Call))) for tree in (before, after))
    known = {name for outline in old for name in outline}
    return any(
        times * len(outline) > 2 and times > max(old[outline], 1) and {*outline} <= known
        for outline, times in new.items()
        if outline[0] not in ("len", "print", "range", "int", "str") or len(outline) > 1
    )


def _outline(call: ast.Call) -> tuple[str, ...]:
    """What it and the calls inside it call."""
    return tuple(map(called, nodes_of(call, ast.Call)))
