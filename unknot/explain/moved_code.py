"""Move Code: statements that left one function for another, both of which are still there."""

from collections import defaultdict
from collections.abc import Sequence

from unknot.explain.bodies.pairing import Pairing, joined
from unknot.explain.findings import ChangeType, RefactoringType, explained, finding
from unknot.explain.model import Body, Function, Statement
from unknot.explain.trees import Form

_HOLDERS = 8  # a statement that more functions gained says nothing about any of them
_Run = tuple[Body, list[Statement]]


def find_moved_code(pairings: Sequence[Pairing]) -> None:
    gained: dict[object, list[tuple[Pairing, Statement]]] = defaultdict(list)
    for pairing in pairings:
        for statement in _free(pairing, pairing.after):
            gained[pairing.new.owner.module, statement.node].append((pairing, statement))
    for source in pairings:
        found: dict[Pairing, dict[Statement, Statement]] = defaultdict(dict)
        for statement in _free(source, source.before):
            holders = gained[source.new.owner.module, statement.node]
            for target, other in holders if len(holders) <= _HOLDERS else ():
                if (
                    target is not source
                    and other not in target.accounted
                    and other not in found[target].values()
                ):
                    found[target].setdefault(statement, other)
        for target, pairs in sorted(found.items(), key=lambda each: -len(each[1])):
            pairs = {old: new for old, new in pairs.items() if old not in source.accounted}
            if _is_move(source, target, pairs):
                _report(source, target, pairs, pairings)


def _report(
    source: Pairing, target: Pairing, pairs: dict[Statement, Statement], pairings: Sequence[Pairing]
) -> None:
    source.accounted.update(pairs)
    target.accounted.update(pairs.values())
    old, new = (joined(s.place for s in side) for side in (pairs, pairs.values()))
    what = f"from {source.old.title} to {target.new.title}"
    target.findings.append(finding(RefactoringType.MOVE_CODE, what, old, new))
    left, came = (source.before, list(pairs)), (target.after, list(pairs.values()))
    if not (
        _crosses_a_call(left, came, target.new, pairings)
        or _crosses_a_call(came, left, source.new, pairings)
    ):
        moved = finding(
            ChangeType.MOVE_STATEMENT, f"`{next(iter(pairs)).text}`", old, new, target.new.title
        )
        target.findings.append(
            explained(moved, "it may run at another time, or more or less often")
        )


def _crosses_a_call(
    outside: _Run, inside: _Run, callee: Function, pairings: Sequence[Pairing]
) -> bool:
    """The statements open or close `callee` in one version, and adjoin its call in the other."""
    calls = sum(
        p.called == callee.name for each in pairings for s in each.after.all for p in s.parts
    )
    (caller, beside), (body, held) = outside, inside
    first, last = caller.index[beside[0]], caller.index[beside[-1]]
    if calls != 1 or last - first + 1 != len(beside):
        return False
    block = caller.block_of(beside[0])
    neighbours = caller.all[last + 1 : last + 2] if body.all[: len(held)] == held else []
    if body.all[-len(held) :] == held and all(s.node.form is not Form.RETURN for s in body.all):
        neighbours += caller.all[max(first - 1, 0) : first]
    return any(each in block and p.called == callee.name for each in neighbours for p in each.parts)


def _free(pairing: Pairing, body: Body) -> list[Statement]:
    """Those that are as they were written: not a callee's, and with no variable renamed."""
    written = {*pairing.old.body.all, *pairing.new.body.all}
    return [
        each
        for each in pairing.unexplained(body)
        if not each.origin and (each in written or each.body)
    ]


def _calls(caller: Pairing, callee: Pairing) -> bool:
    word = callee.new.name
    return bool(word) and any(p.called == word for s in caller.after.all for p in s.parts)


def _is_move(source: Pairing, target: Pairing, pairs: dict[Statement, Statement]) -> bool:
    """One runs with the other: by a call, or as its class's constructor."""
    is_sibling = source.new.owner is target.new.owner
    sets_up = is_sibling and (target.new.is_constructor or target.new.name == "setUp")
    is_related = (
        sets_up
        or _calls(source, target)
        or _calls(target, source)
        or target.new.inner is source.new.owner
    )
    return is_related and len(pairs) > 1 and sum(len(each.parts) for each in pairs) >= 8
