"""Merged, split, inverted and otherwise rewritten conditionals.

A region is first shown to branch as it did. Only then is the difference given a name.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product

from unknot.explain.bodies.decisions import LOGIC, is_same_test, negated
from unknot.explain.bodies.pairing import Pairing, joined
from unknot.explain.bodies.traces import Region, reached
from unknot.explain.findings import RefactoringType
from unknot.explain.matching.candidates import in_order
from unknot.explain.matching.statements import Mapping
from unknot.explain.model import Statement
from unknot.explain.trees import JUMPS, Form, Node

_MAX_STATEMENTS = 200  # of a region
_CHOICES = ("max", "min", "abs", "get", "bool")
_NEAR = 3
_Named = tuple[RefactoringType, list[Statement], list[Statement]]


def explain_conditions(pairing: Pairing) -> None:
    mapping, shared = pairing.mapping, pairing.shared
    blocks = [(pairing.before.block, pairing.after.block)]
    for old, new in mapping.pairs.items():
        if old.body or old.orelse:
            blocks += [(old.body, new.body), (old.orelse, new.orelse)]
        is_changed_loop = old.node.form is new.node.form is Form.WHILE and old.node != new.node
        if is_changed_loop and is_same_test(old.node.children[0], new.node.children[0]):
            _report(pairing, (RefactoringType.SIMPLIFY_CONDITIONAL, [old], [new]))
    for old_block, new_block in sorted(
        blocks, key=lambda b: pairing.before.index[b[0][0]] if b[0] else 0
    ):
        for gap in _gaps(Region(mapping, old_block, new_block, shared)):
            for region in (*_around_ifs(gap), gap):
                if pairing.placed.isdisjoint([*region.old, *region.new]):
                    _explain(pairing, region)
    _merged_catches(pairing)


def _gaps(whole: Region) -> Iterator[Region]:
    """What lies between the statements that have not changed."""
    mapping, old, new = whole.mapping, whole.old, whole.new
    place = {statement: at for at, statement in enumerate(new)}
    fixed = {
        place[mapping.pairs[s]]: at
        for at, s in enumerate(old)
        if mapping.pairs.get(s) in place and _is_fixed(mapping, s)
    }
    i = j = 0
    for b, a in [*((b, fixed[b]) for b in sorted(in_order(list(fixed)))), (len(new), len(old))]:
        if i < a or j < b:
            yield replace(whole, old=old[i:a], new=new[j:b])
        i, j = a + 1, b + 1


def _is_fixed(mapping: Mapping, old: Statement) -> bool:
    new = mapping.pairs[old]
    if old.node.form in JUMPS:
        return False
    both = (*reached([old]), *reached([new]))
    inner = (each for each in both if each not in (old, new))
    return mapping.is_kept(old) and not any(_has_changed(mapping, each) for each in inner)


def _has_changed(mapping: Mapping, statement: Statement) -> bool:
    if not mapping.is_kept(statement):
        return True
    old = mapping.back.get(statement, statement) if statement not in mapping.pairs else statement
    new, parent = mapping.pairs[old], mapping.old.parent.get(old)
    is_same_parent = (parent and mapping.pairs.get(parent, parent)) is mapping.new.parent.get(new)
    return not is_same_parent or (old in mapping.old.in_else) != (new in mapping.new.in_else)


def _around_ifs(gap: Region) -> Iterator[Region]:
    """Small regions, so that a real change nearby does not hide a refactoring."""
    holders = defaultdict(list)
    for at, statement in enumerate(gap.new):
        for operand in {o for part in _tests(statement) for o in _operands(part)}:
            holders[operand].append(at)
    for i, statement in enumerate(gap.old):
        places = {j for test in _tests(statement) for o in _operands(test) for j in holders[o][:50]}
        for j in sorted(places, key=lambda j: abs(j - i * len(gap.new) // len(gap.old)))[:_NEAR]:
            for back, more, extra in product((0, 1), repeat=3):
                if back <= i and i + more < len(gap.old) and j + extra < len(gap.new):
                    old, new = gap.old[i - back : i + 1 + more], gap.new[j : j + 1 + extra]
                    if _is_closed(region := replace(gap, old=old, new=new), gap):
                        yield region


def _is_closed(region: Region, gap: Region) -> bool:
    """No `if` of it is found unchanged in the rest of the gap."""
    mapping, inside = region.mapping, set(reached([*region.old, *region.new]))
    kept = (s for s in _ifs(list(inside)) if mapping.is_kept(s))
    partners = {mapping.pairs.get(each) or mapping.back[each] for each in kept} - inside
    return not partners or partners.isdisjoint(reached([*gap.old, *gap.new]))


def _tests(statement: Statement) -> list[Node]:
    choices = [part.children[0] for part in statement.parts if part.form in (Form.IF, Form.TERNARY)]
    return choices or [p for p in statement.parts if p.form in LOGIC or p.called in _CHOICES][:1]


def _operands(test: Node) -> set[Node]:
    return {part for part in test.walk() if part.form in (Form.NAME, Form.MEMBER)}


def _explain(pairing: Pairing, region: Region) -> None:
    old, new = list(reached(region.old)), list(reached(region.new))
    has_logic = any(_tests(each) or each.node.form in JUMPS for each in (*old, *new))
    if not old or not has_logic or len(old) + len(new) > _MAX_STATEMENTS:
        return
    lost, gained = ([s for s in side if _has_changed(region.mapping, s)] for side in (old, new))
    if not lost and not gained:
        return
    if region.does_the_same():
        names = list(_exact_names(region, lost, gained))
        pairing.accounted.update(lost + gained)
    else:
        names = list(_standard_names(region.mapping, old, new, is_exact=False))
        if not names or not region.branches_the_same():
            return
    for named in names:
        _report(pairing, named)
    pairing.placed.update(old + new)


def _exact_names(
    region: Region, lost: list[Statement], gained: list[Statement]
) -> Iterator[_Named]:
    old, new = list(reached(region.old)), list(reached(region.new))
    if any(each.is_rewritten for each in (*old, *new)) or _outline(region.old) == _outline(
        region.new
    ):
        return
    names = list(_standard_names(region.mapping, old, new))
    if not names and (_ifs(lost + gained) or not region.temporaries):
        names = [(_own_name(region.mapping, old, new), lost, gained)]
    yield from names
    for statement in region.temporaries.values() if not names else ():
        is_old = statement in region.mapping.old.index
        kind = RefactoringType.INLINE_VARIABLE if is_old else RefactoringType.EXTRACT_VARIABLE
        yield kind, lost, gained


def _outline(block: Sequence[Statement]) -> list[object]:
    return [(each.node, _outline(each.body), _outline(each.orelse)) for each in block]


def _ifs(statements: list[Statement]) -> list[Statement]:
    return [each for each in statements if each.node.form is Form.IF]


def _clauses(statement: Statement) -> set[Node]:
    """The simple tests of an `if`, without `not` and without the signs of comparisons."""

    def simple(node: Node) -> Iterator[Node]:
        if node.form is Form.COMPARE and node.children[1].form is Form.SEQUENCE:
            left, right = node.children
            yield from (Node(Form.COMPARE, "", (left, each)) for each in right.children)
        elif node.form in (Form.AND, Form.OR, Form.NOT):
            yield from (each for child in node.children for each in simple(child))
        else:
            yield node._replace(label="") if node.form is Form.COMPARE else node

    return set(simple(statement.node.children[0]))


def _standard_names(
    mapping: Mapping, old: list[Statement], new: list[Statement], is_exact: bool = True
) -> Iterator[_Named]:
    """Those that RefactoringMiner has names for."""
    old_ifs, new_ifs = mapping.changed(_ifs(old)), mapping.changed(_ifs(new))
    for whole in new_ifs:
        if pieces := _pieces(whole, old_ifs):
            yield RefactoringType.MERGE_CONDITIONAL, pieces, [whole]
    for whole in old_ifs:
        if pieces := _pieces(whole, _ifs(new)):
            yield RefactoringType.SPLIT_CONDITIONAL, [whole], pieces
        for other in new_ifs:
            if _clauses(whole) == _clauses(other) and is_same_test(
                negated(whole.node.children[0]), other.node.children[0]
            ):
                yield RefactoringType.INVERT_CONDITION, [whole], [other]
                break
    choices = [s for s in mapping.changed(new) if any(p.form is Form.TERNARY for p in s.parts)]
    if is_exact and choices and len(_ifs(new)) < len(_ifs(old)):
        yield RefactoringType.REPLACE_CONDITIONAL_WITH_TERNARY, mapping.changed(old), choices


def _pieces(whole: Statement, ifs: list[Statement]) -> list[Statement]:
    """Two or more that between them make the tests of `whole`."""
    wanted = _clauses(whole)
    found = [each for each in ifs if _clauses(each) < wanted]
    return found if len(found) > 1 and set().union(*map(_clauses, found)) == wanted else []


def _own_name(mapping: Mapping, old: list[Statement], new: list[Statement]) -> RefactoringType:
    lost, gained = mapping.changed(old), mapping.changed(new)
    has_fewer_elses = sum(bool(s.orelse) for s in new) < sum(bool(s.orelse) for s in old)
    if has_fewer_elses and not lost and not gained:
        return RefactoringType.REMOVE_REDUNDANT_ELSE
    if lost and not any(map(_has_a_choice, lost + gained)):
        return RefactoringType.REWRITE_EXPRESSION if gained else RefactoringType.REMOVE_DEAD_CODE
    if len(_ifs(new)) < len(_ifs(old)) and len(gained) > len(_ifs(gained)):
        return RefactoringType.REPLACE_CONDITIONAL_WITH_EXPRESSION
    return RefactoringType.SIMPLIFY_CONDITIONAL


def _has_a_choice(statement: Statement) -> bool:
    return any(part.form in (Form.IF, Form.TERNARY, *LOGIC) for part in statement.parts)


def _merged_catches(pairing: Pairing) -> None:
    def work(handler: Statement) -> list[Node]:
        return [each.node for each in handler.subtree()][1:]

    for old, new in pairing.mapping.pairs.items():
        for whole in (each for each in new.orelse if each.node.form is Form.CATCH):
            kinds = whole.node.children[0].children
            pieces = [
                s for s in old.orelse if s.node.form is Form.CATCH and s.node.children[0] in kinds
            ]
            if len(pieces) == len(kinds) > 1 and all(work(each) == work(whole) for each in pieces):
                _report(pairing, (RefactoringType.MERGE_CATCH, pieces, [whole]))
                for marked in (pairing.accounted, pairing.placed):
                    marked.update(s for each in (*pieces, whole) for s in each.subtree())


def _report(pairing: Pairing, named: _Named) -> None:
    kind, old, new = named
    pairing.accounted.update(old + new)
    lines = {line for statement in new for line in statement.place.lines}
    is_of_a_variable = kind in (RefactoringType.INLINE_VARIABLE, RefactoringType.EXTRACT_VARIABLE)
    if is_of_a_variable and any(f.type is kind and lines & {*f.lines} for f in pairing.findings):
        return  # it was named before its branches were looked at
    before, after = (
        " and ".join(f"`{s.text}`" for s in (_ifs(side) or side[:1])[:2]) for side in (old, new)
    )
    what = f"{before} to {after}" if before and after and before != after else before or after
    pairing.report(kind, what, joined(s.place for s in old), joined(s.place for s in new))
