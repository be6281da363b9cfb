"""Explains the change between two versions of a program, in whichever language."""

from collections.abc import Iterator

from unknot.explain import behaviour
from unknot.explain.attributes import Attributes
from unknot.explain.bodies.calls import Callees, undo_calls
from unknot.explain.bodies.conditions import explain_conditions
from unknot.explain.bodies.effects import mark_own_effects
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
from unknot.explain.equivalences import Equivalences, SignatureChange, equivalences_of
from unknot.explain.findings import Finding
from unknot.explain.matching.programs import Match, Snapshot
from unknot.explain.model import Container, Function
from unknot.explain.moved_code import find_moved_code
from unknot.explain.references.arguments import stale_calls
from unknot.explain.references.breaches import with_breaches
from unknot.explain.references.definitions import Definitions
from unknot.explain.references.members import StaleMembers
from unknot.explain.references.names import StaleNames
from unknot.explain.references.order import early_uses
from unknot.explain.signatures import compare_signatures
from unknot.explain.slips import with_slip_undone
from unknot.explain.trees import Node


def compare(old: Snapshot, new: Snapshot) -> list[Finding]:
    mark_own_effects(
        [*old.functions, *new.functions], [c.code for c in (*old.containers, *new.containers)]
    )
    match = Match(old, new)
    top_levels = [(a.code, b.code) for a, b in match.containers.items()]
    inlined, extracted = Callees(match.removed), Callees(match.added)
    pairings = [
        _compare_bodies(Pairing(a, b), inlined, extracted, match)
        for a, b in (*top_levels, *match.functions)
    ]
    spliced = inlined.used | extracted.used
    signatures = {
        p: SignatureChange(p.old, p.new, compare_signatures(p, match, spliced)) for p in pairings
    }
    equivalences = equivalences_of(match, list(signatures.values()))
    found = list(_findings(match, signatures, equivalences, spliced))
    before, after = Definitions(old), Definitions(new)
    breaches = (
        *StaleNames(before, after, match, pairings).breaches(),
        *StaleMembers(before, after, match, equivalences).breaches(pairings),
        *stale_calls(before, after, list(signatures.values())),
        *early_uses(before, after, equivalences, {v.label for each in pairings for v in each.lost}),
    )
    return with_breaches(found, breaches)


def _findings(
    match: Match,
    signatures: dict[Pairing, SignatureChange],
    equivalences: Equivalences,
    spliced: set[Function],
) -> Iterator[Finding]:
    """`spliced` has the functions that were extracted or inlined."""
    old, new, pairings = match.old, match.new, list(signatures)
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
    removed = set(match.removed) - spliced
    added = set(match.added) - spliced - attributes.accessors
    yield from behaviour.one_sided(
        old.containers, match.containers, removed, attributes.accounted, False, made
    )
    yield from behaviour.one_sided(
        new.containers, match.origins, added, attributes.accounted, True, made
    )


def _compare_bodies(
    pairing: Pairing, inlined: Callees, extracted: Callees, match: Match
) -> Pairing:
    old, new = View(pairing, of_new=False), View(pairing, of_new=True)
    if not pairing.is_settled:
        undo_calls(new, extracted, match)
        undo_calls(old, inlined, match)
        undo_regrouping(new)
        undo_regrouping(old)
        undo_renames(pairing)
    return with_slip_undone(pairing, _compare_statements)


def _compare_statements(pairing: Pairing) -> None:
    old, new = View(pairing, of_new=False), View(pairing, of_new=True)
    if not pairing.is_settled:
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
                    yield from compare_declarations(
                        a, b, "Variable", pairing.new.title, [pairing.new]
                    )


def _outer_renames(pairing: Pairing, by_inner: dict[Container, Pairing]) -> dict[Node, Node]:
    found: dict[Node, Node] = {}
    home: Container | None = pairing.old.owner
    while home:
        found = (by_inner[home].renames if home in by_inner else {}) | found
        home = home.parent
    own = {*pairing.before.bindings, *pairing.parameters}
    return {old: new for old, new in found.items() if old not in own}
