"""Move Code: statements that left one function for another, both of which are still there."""

from collections import defaultdict
from collections.abc import Sequence

from unknot.explain.bodies.pairing import Pairing, joined
from unknot.explain.findings import RefactoringType, finding
from unknot.explain.model import Body, Statement

_HOLDERS = 8  # a statement that more functions gained says nothing about any of them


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
                source.accounted.update(pairs)
                target.accounted.update(pairs.values())
                old, new = (joined(s.place for s in side) for side in (pairs, pairs.values()))
                what = f"from {source.old.title} to {target.new.title}"
                target.findings.append(finding(RefactoringType.MOVE_CODE, what, old, new))


def _free(pairing: Pairing, body: Body) -> list[Statement]:
    return [each for each in pairing.unexplained(body) if not each.origin]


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
    return is_related and sum(len(each.parts) for each in pairs) >= 8
