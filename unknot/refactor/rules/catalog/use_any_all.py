"""This code only finds out whether some item, or every item, passes a test. `any` and `all` ask
that in one line, and `in` does when you look for an equal item.
"""

import ast
from collections.abc import Iterator
from dataclasses import replace

from unknot.program.nodes import contains, nodes_of
from unknot.program.types import COLLECTIONS
from unknot.refactor.rules.comprehensions import match_over, same_search
from unknot.refactor.rules.conditions import negation
from unknot.refactor.rules.edits import Block, Edit, Replace, Safety, Swap
from unknot.refactor.rules.indexes import uses
from unknot.refactor.rules.loops import Scan, scan_of
from unknot.refactor.rules.preconditions import proven_if, skippable
from unknot.refactor.rules.subject import Subject

_MEMBER = {"any([X == V for X in S])": "in", "all([X != V for X in S])": "not in"}
_SOME = ("len(L) > 0", "len(L) != 0", "len(L) >= 1")
_OF_SOME_TEXT = ("X.isalpha()", "X.isdigit()", "X.isupper()", "X.islower()", "X.isalnum()")
_NONE = ("len(L) == 0", "len(L) < 1")


def find(program: Subject, node: ast.For | ast.Call | ast.Compare | ast.ListComp) -> Iterator[Edit]:
    if not isinstance(node, ast.For):
        yield from _filtered(program, node)
        yield from _member(program, node)
        return
    scan = scan_of(program, node)
    # One question inside another is harder to read than the loops were.
    if not scan or not scan.test or contains(scan.test, ast.GeneratorExp):
        return
    test = scan.test
    if isinstance(scan.body[0], ast.Return) and program.fits(scan.body[1:], "break"):
        scan = replace(scan, body=scan.body[:1])
    edits = [] if node.orelse else [*_returned(scan), *_flagged(scan, test)]
    safety = scan.safety, negation(program, test), proven_if(_search(scan) is not Safety.UNPROVEN)
    yield from ([*edit, *safety] for edit in edits or _acted_on(scan))


def _member(program: Subject, call: ast.expr) -> Iterator[Edit]:
    for pattern, word in _MEMBER.items():
        if (found := match_over(program, call, pattern)) and not uses(found["X"], [found["V"]]):
            new = f"{program.text(found['V'])} {word} {program.text(found['S'])}"
            safety = same_search(program, found["S"], found["V"]), skippable(program, call)
            yield [Swap(call, new), *safety]


def _filtered(program: Subject, test: ast.expr) -> Iterator[Edit]:
    """A list of the items that pass, made only to see whether it has any."""
    hits = program.match(test, *_SOME, *_NONE)
    if program.is_tested(test):
        hits = hits or program.match(test, "len(L)", "L")
    found = program.match(hits["L"], "[E for X in S if T]") if hits else None
    # An item that passes a test such as `isalpha` is not empty, and so counts as true itself.
    kept = match_over(program, test, "any([X for X in S if T])")
    if kept and program.fits(kept["T"], *_OF_SOME_TEXT, X=kept["X"]):
        found = kept
    if found := found or match_over(program, test, "any([True for X in S if T])"):
        item, source, wanted = (program.written(found[hole]) for hole in "XST")
        word = "not any" if program.fits(test, *_NONE) else "any"
        yield [Swap(test, f"{word}({wanted} for {item} in {source})"), skippable(program, test)]


def _search(scan: Scan) -> Safety:
    """Of asking with `in`. Unsafe where that cannot be done."""
    equal = scan.compared("==")
    if not equal or not scan.is_item(equal[0]):
        return Safety.UNSAFE
    return same_search(scan.program, scan.collection, equal[1])


def _acted_on(scan: Scan) -> Iterator[Edit]:
    """The loop leaves at the first hit, and what it does then has nothing to do with that item."""
    loop, body = scan.loop, scan.body
    action = body[:-1] if isinstance(body[-1], ast.Break) else body
    if not isinstance(body[-1], ast.Break | ast.Return | ast.Raise) or any(
        map(scan.varies, nodes_of(body, ast.Name))
    ):
        return
    if contains(action, ast.Break, ast.Continue):
        return
    if action:
        yield [Replace([loop], [Block(f"if {_question(scan, True)}", action, loop.orelse)])]
    elif loop.orelse:
        yield [Replace([loop], [Block(f"if {_question(scan, False)}", loop.orelse)])]


def _returned(scan: Scan) -> Iterator[Edit]:
    following = scan.program.after(scan.loop)[:1]
    match scan.body, following:
        case [ast.Return(ast.Constant(bool(hit)))], [ast.Return(ast.Constant(bool(miss)))]:
            if hit != miss:
                yield [Replace([scan.loop, *following], [f"return {_question(scan, hit)}"])]


def _flagged(scan: Scan, test: ast.expr) -> Iterator[Edit]:
    match scan.body:
        case [ast.Assign([flag], ast.Constant(bool(hit))), *rest] if not scan.sees(flag):
            start = scan.setup(flag, str(not hit))
            # `any` stops at the first hit, so a loop that carries on must have nothing else to do.
            carries_on = not rest and scan.program.is_pure([scan.loop.iter, test])
            ends = carries_on or scan.program.fits(rest, "break")
            if start and ends:
                skipped = Safety.SAFE if rest else skippable(scan.program, [scan.loop.iter, test])
                is_whole = rest or scan.program.kind(scan.collection) in COLLECTIONS
                yield scan.stored(start, _question(scan, hit), skipped, proven_if(is_whole))


def _question(scan: Scan, hit: bool) -> str:
    equal = scan.compared("==")
    if equal and _search(scan) is not Safety.UNSAFE:
        return f"{scan.text(equal[1])} {'in' if hit else 'not in'} {scan.source}"
    clauses = scan.unfiltered().clauses()
    if hit:
        return f"any({scan.condition()} {clauses})"
    if isinstance(scan.test, ast.BoolOp) and scan.wanted:
        return f"not any({scan.condition()} {clauses})"
    return f"all({scan.condition(holds=False)} {clauses})"
