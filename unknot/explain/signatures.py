"""What happened to a function as a whole: its name, its home and its parameters."""

from collections.abc import Collection

from unknot.explain.bodies.pairing import Pairing
from unknot.explain.declarations import compare_declarations
from unknot.explain.findings import RefactoringType, finding
from unknot.explain.matching.candidates import equal_pairs
from unknot.explain.matching.programs import Match
from unknot.explain.model import Function, Variable
from unknot.explain.trees import Form, name

Parameters = dict[Variable, Variable]


def compare_signatures(pairing: Pairing, match: Match, spliced: Collection[Function]) -> Parameters:
    """Reports to `pairing`, and returns the parameters that are kept.

    `spliced` has the functions that were extracted or inlined.
    """
    old, new = pairing.old, pairing.new
    kind = _kind_of_change(pairing, match)
    if kind is RefactoringType.RENAME_METHOD:
        what = f"{old.name} to {new.name}"
        pairing.findings.append(finding(kind, what, [old.place], [new.place], new.owner.title))
    elif kind and not (
        kind is RefactoringType.MOVE_METHOD and _went_with_its_holder(pairing, spliced)
    ):
        what = f"{old.address} to {new.address}"
        pairing.findings.append(finding(kind, what, [old.extent], [new.extent]))
    pairing.findings += compare_declarations(old, new, "Method", new.title, [new])
    kept = _kept(pairing)
    for before, after in kept.items():
        pairing.findings += compare_declarations(before, after, "Parameter", new.title, [new])
    places = [new.parameters.index(kept[each]) for each in old.parameters if each in kept]
    if places != sorted(places):
        what = " to ".join(f"({', '.join(f.parameter_names)})" for f in (old, new))
        pairing.report(RefactoringType.REORDER_PARAMETER, what, [old.place], [new.place])
    _report_the_rest(pairing, kept)
    return kept


def _went_with_its_holder(pairing: Pairing, spliced: Collection[Function]) -> bool:
    """It is nested in the code that was extracted or inlined."""
    return any(each.inner in (pairing.old.owner, pairing.new.owner) for each in spliced)


def _kind_of_change(pairing: Pairing, match: Match) -> RefactoringType | None:
    old, new = pairing.old, pairing.new
    is_constructor = old.is_constructor and new.is_constructor
    is_renamed = old.name != new.name and not (is_constructor or old.name.startswith("~"))
    if match.containers.get(old.owner) is new.owner:
        return RefactoringType.RENAME_METHOD if is_renamed else None
    if is_renamed:
        return RefactoringType.MOVE_AND_RENAME_METHOD
    if direction := match.direction(old.owner, new.owner):
        return RefactoringType(f"{direction} Method")
    return RefactoringType.MOVE_METHOD


def _kept(pairing: Pairing) -> Parameters:
    old, new = (
        [each for each in side.parameters if each not in pairing.regrouped]
        for side in (pairing.old, pairing.new)
    )
    now = {each: pairing.renames.get(name(each.name), name(each.name)).label for each in old}
    kept = equal_pairs(old, new, lambda each: now.get(each, each.name))
    taken = set(kept.values())
    for before, after in zip(old, new, strict=False):
        if (
            before not in kept
            and after not in taken
            and _is_renamed_in_place(pairing, before, after)
        ):
            kept[before] = after
            if before.name and after.name:
                what = f"{before.name} to {after.name}"
                pairing.report(
                    RefactoringType.RENAME_PARAMETER, what, [before.place], [after.place]
                )
            pairing.renames[name(before.name)] = name(after.name)
    return kept


def _is_renamed_in_place(pairing: Pairing, old: Variable, new: Variable) -> bool:
    """No statement shows it, but one parameter stands where the other stood."""
    is_same_list = len(pairing.old.parameters) == len(pairing.new.parameters)
    is_local = (
        name(old.name) in pairing.after.bindings or name(new.name) in pairing.old.body.bindings
    )
    is_local |= name(old.name) in pairing.renames or name(new.name) in pairing.renames.values()
    return is_same_list and (old.type, old.star) == (new.type, new.star) and not is_local


def _report_the_rest(pairing: Pairing, kept: Parameters) -> None:
    old, new = pairing.old, pairing.new
    taken = {*kept, *kept.values(), *pairing.regrouped}
    for each in old.parameters:
        if each in taken or name(each.name) in pairing.renames:
            continue
        bindings = new.body.bindings.get(name(each.name))
        if bindings and bindings[0].node.form is Form.ASSIGN and bindings[0].declares:
            kind, place = RefactoringType.LOCALIZE_PARAMETER, bindings[0].place
        else:
            kind, place = RefactoringType.REMOVE_PARAMETER, new.place
        scope = old.title if kind is RefactoringType.REMOVE_PARAMETER else new.title
        pairing.findings.append(finding(kind, each.name or each.type, [each.place], [place], scope))
    for each in new.parameters:
        if each in taken or name(each.name) in pairing.renames.values():
            continue
        if bindings := old.body.bindings.get(name(each.name)):
            kind, place = RefactoringType.PARAMETERIZE_VARIABLE, bindings[0].place
        else:
            kind, place = RefactoringType.ADD_PARAMETER, old.place
        pairing.report(kind, each.name or each.type, [place], [each.place])
