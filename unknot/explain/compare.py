"""Explains the change between two versions of a program, in whichever language."""

from collections.abc import Iterator

from unknot.explain import behaviour
from unknot.explain.attributes import Attributes
from unknot.explain.bodies.calls import Callees, undo_calls
from unknot.explain.bodies.conditions import explain_conditions
from unknot.explain.bodies.leftovers import explain_rewordings, undo_dead_code
from unknot.explain.bodies.loop_forms import undo_loop_else, undo_loop_forms
from unknot.explain.bodies.loops import undo_pipelines
from unknot.explain.bodies.pairing import Pairing, View
from unknot.explain.bodies.regrouping import undo_regrouping
from unknot.explain.bodies.renames import undo_renames
from unknot.explain.bodies.temporaries import name_reassigned, undo_temporaries
from unknot.explain.bodies.unproven import name_lookup_tables, name_rewritten_loops
from unknot.explain.classes import compare_containers, reshaped
from unknot.explain.declarations import compare_declarations
from unknot.explain.equivalences import SignatureChange, equivalences_of
from unknot.explain.findings import Finding
from unknot.explain.matching.programs import Match, Snapshot
from unknot.explain.model import Container
from unknot.explain.moved_code import find_moved_code
from unknot.explain.signatures import compare_signatures
from unknot.explain.trees import Node


def compare(old: Snapshot, new: Snapshot) -> Iterator[Finding]:
    match = Match(old, new)
    top_levels = [(a.code, b.code) for a, b in match.containers.items()]
    pairings = [Pairing(a, b) for a, b in (*top_levels, *match.functions)]
    inlined, extracted = Callees(match.removed), Callees(match.added)
    for pairing in pairings:
        _compare_bodies(pairing, inlined, extracted, match)
    signatures = {p: SignatureChange(p.old, p.new, compare_signatures(p, match)) for p in pairings}
    equivalences = equivalences_of(match, list(signatures.values()))
    attributes = Attributes(match, pairings, equivalences)
    find_moved_code(pairings)
    yield from attributes.findings
    made = dict(reshaped(match, attributes.moves))
    yield from made.values()
    names = {each.name for each in made}
    for a, b in match.containers.items():
        yield from compare_containers(a, b, match)
        yield from behaviour.changed_container(a, b, equivalences, names)
    by_inner = {each.old.inner: each for each in pairings if each.old.inner}
    for pairing in pairings:
        yield from pairing.findings
        yield from _local_declarations(pairing)
        outer = _outer_renames(pairing, by_inner)
        yield from behaviour.changed_statements(pairing, equivalences, outer, attributes.accounted)
        yield from behaviour.changed_defaults(pairing, signatures[pairing].kept, equivalences)
    removed = set(match.removed) - inlined.used
    added = set(match.added) - extracted.used - attributes.accessors
    yield from behaviour.one_sided(
        old.containers, match.containers, removed, attributes.accounted, False, made
    )
    yield from behaviour.one_sided(
        new.containers, match.origins, added, attributes.accounted, True, made
    )


def _compare_bodies(pairing: Pairing, inlined: Callees, extracted: Callees, match: Match) -> None:
    old, new = View(pairing, of_new=False), View(pairing, of_new=True)
    if not pairing.is_settled:
        undo_calls(new, extracted, match)
        undo_calls(old, inlined, match)
        undo_regrouping(new)
        undo_regrouping(old)
        undo_renames(pairing)
        undo_pipelines(old)
        undo_pipelines(new)
        undo_loop_forms(pairing)
        undo_temporaries(new)
        undo_temporaries(old)
        undo_renames(pairing)
        undo_dead_code(pairing)
        name_reassigned(new)
        name_reassigned(old)
    undo_loop_else(pairing)
    explain_conditions(pairing)
    explain_rewordings(pairing)
    name_rewritten_loops(pairing)
    name_lookup_tables(pairing)


def _local_declarations(pairing: Pairing) -> Iterator[Finding]:
    seen = set()
    for old, new in pairing.mapping.pairs.items():
        if len(old.declares) == len(new.declares) and old.binds == new.binds:
            binds_a_field = any(each.is_field for each in new.binds)
            for a, b in zip(old.declares, new.declares, strict=True):
                is_attribute = pairing.new.owner.attributes.get(b.name) is b or binds_a_field
                if not is_attribute and (b.name, a.type, b.type) not in seen:
                    seen.add((b.name, a.type, b.type))
                    yield from compare_declarations(a, b, "Variable", pairing.new.title)


def _outer_renames(pairing: Pairing, by_inner: dict[Container, Pairing]) -> dict[Node, Node]:
    found: dict[Node, Node] = {}
    home: Container | None = pairing.old.owner
    while home:
        found = (by_inner[home].renames if home in by_inner else {}) | found
        home = home.parent
    own = {*pairing.before.bindings, *pairing.parameters}
    return {old: new for old, new in found.items() if old not in own}
