"""Extract Method and Inline Method: puts a function's body in place of its call, and maps again."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from unknot.explain.bodies.pairing import Edits, View, joined, with_edits
from unknot.explain.bodies.splices import Splice
from unknot.explain.findings import RefactoringType, finding
from unknot.explain.matching.programs import Match
from unknot.explain.matching.statements import Mapping
from unknot.explain.model import Container, ContainerKind, Function, Statement
from unknot.explain.trees import (
    NOTHING,
    Form,
    Node,
    is_one_edit,
    replacements,
    similarity,
)

_DEPTH = 3  # of extractions from extracted functions


class Callees:
    """The functions that only one version has."""

    def __init__(self, functions: Iterable[Function]) -> None:
        self.used: set[Function] = set()
        self._by_name: dict[str, list[Function]] = defaultdict(list)
        for function in functions:
            if function.block and not function.is_constructor:
                self._by_name[function.name].append(function)

    def resolve(self, call: Node, caller: Function) -> Function | None:
        def distance(function: Function) -> tuple[bool, ...]:
            owner, is_qualified = function.owner, call.children[0].form is Form.MEMBER
            return (
                owner is not caller.inner,
                owner.is_class != is_qualified,
                owner is not caller.owner,
                owner.module is not caller.owner.module,
                len(function.parameters) != len(call.children) - 1,
            )

        return min(self._by_name.get(call.called, ()), key=distance, default=None)


def undo_calls(view: View, callees: Callees, match: Match) -> None:
    """On the new side this finds extractions, and on the old side inlinings."""
    seen = {part.called for statement in view.other.all for part in statement.parts}
    for _ in range(_DEPTH):
        if not view.pairing.mapping.changed(view.other.all):
            return
        splices = list(_splices(view, callees, seen))
        if not splices:
            return
        made = {splice.site: splice.statements(view) for splice in splices}
        proofs = _proofs(view, view.trial(with_edits(view.own, made)), splices)
        if not proofs:
            return
        edits: Edits = {}
        for callee in dict.fromkeys(splice.callee for splice in proofs):
            callees.used.add(callee)
            own = [splice for splice in splices if splice.callee is callee]
            edits |= {splice.site: made[splice.site] for splice in own}
            mistakes = [
                m for s in own if s in proofs for m in s.in_caller(view).mistakes(proofs[s])
            ]
            view.pairing.findings += mistakes
            if not mistakes:
                sources = [source for splice in own for source in proofs.get(splice, ())]
                _report(view, callee, sources, [splice.site for splice in own], match)
        view.edit(edits)


def _splices(view: View, callees: Callees, seen: set[str]) -> Iterator[Splice]:
    for statement in view.own.all:
        for part in statement.parts:
            callee = callees.resolve(part, view.function) if part.called not in seen else None
            if callee and callee is not statement.origin:
                partner = view.partners().get(statement, statement)
                opposite = dict(replacements(statement.node, partner.node)).get(part, NOTHING)
                yield Splice(statement, part, callee, opposite if opposite.is_variable else None)
                break


def _proofs(view: View, trial: Mapping, splices: Sequence[Splice]) -> dict[Splice, list[Statement]]:
    """The calls whose callees are made of statements that the caller had, and those statements."""
    copies = defaultdict(list)
    for copy, source in view.partners(trial).items():
        if not view.pairing.mapping.is_kept(source):
            copies[copy.place].append((copy, source))

    def strength(node: Node, copy: Statement, source: Statement) -> float:
        if copy.node == node:
            return trial.strength[view.ordered(copy, source)[0]]
        if copy.node == source.node:
            return 1
        best = max(similarity(trial.masked(node), trial.masked(part)) for part in source.parts)
        if best < 0.7 and any(is_one_edit(node, part) for part in source.parts):
            return 0.7
        return best if best >= 0.7 else 0

    found: dict[Splice, list[Statement]] = {}
    for splice in splices:
        proof = []
        for place, node in splice.evidence.items():
            options = [(source, strength(node, copy, source)) for copy, source in copies[place]]
            proof += [max(options, key=lambda each: each[1])] if options else []
        proof = [each for each in proof if each[1]]
        if _is_enough(proof, len(splice.evidence)):
            found[splice] = [source for source, _ in proof]
    return found


def _is_enough(proof: list[tuple[Statement, float]], size: int) -> bool:
    """Half of the callee was there before; or less, if that is substantial and word for word."""
    weight = sum(strength for _, strength in proof)
    exact = sum(strength == 1 and len(source.parts) >= 7 for source, strength in proof)
    return weight >= 0.7 and (2 * len(proof) >= size or weight >= 3 or 8 * exact >= size)


def _outside_functions(container: Container) -> Container:
    while container.kind is ContainerKind.FUNCTION and container.parent:
        container = container.parent
    return container


def _report(
    view: View, callee: Function, sources: list[Statement], sites: list[Statement], match: Match
) -> None:
    home = _outside_functions(callee.owner)
    theirs = _outside_functions(view.other_function.owner)
    partner = view.select(match.containers, match.origins).get(home)
    if partner is theirs or home is _outside_functions(view.function.owner):
        kind = view.select(RefactoringType.INLINE_METHOD, RefactoringType.EXTRACT_METHOD)
    else:
        kind = view.select(
            RefactoringType.MOVE_AND_INLINE_METHOD, RefactoringType.EXTRACT_AND_MOVE_METHOD
        )
    own, caller = [callee.extent, *(site.place for site in sites)], view.other_function.title
    what = f"{callee.title} {view.select('into', 'from')} {caller}"
    found = finding(kind, what, *view.ordered(own, joined(source.place for source in sources)))
    view.pairing.findings.append(replace(found, scope=caller))
