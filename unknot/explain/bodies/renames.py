"""Finds the variables that took another name or another role, from the replacements."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto

from unknot.explain.bodies.pairing import Pairing
from unknot.explain.findings import Place, RefactoringType
from unknot.explain.model import Body, Function, Statement
from unknot.explain.trees import Form, Node, name, replacements


class VariableRole(Enum):
    PARAMETER = auto()
    LOCAL = auto()
    ATTRIBUTE = auto()
    OUTER = auto()


_KINDS = {
    (VariableRole.LOCAL, VariableRole.LOCAL): RefactoringType.RENAME_VARIABLE,
    (VariableRole.PARAMETER, VariableRole.PARAMETER): RefactoringType.RENAME_PARAMETER,
    (VariableRole.LOCAL, VariableRole.PARAMETER): RefactoringType.PARAMETERIZE_VARIABLE,
    (VariableRole.PARAMETER, VariableRole.LOCAL): RefactoringType.LOCALIZE_PARAMETER,
    (VariableRole.LOCAL, VariableRole.ATTRIBUTE): RefactoringType.REPLACE_VARIABLE_WITH_ATTRIBUTE,
    (VariableRole.ATTRIBUTE, VariableRole.LOCAL): RefactoringType.REPLACE_ATTRIBUTE_WITH_VARIABLE,
    (VariableRole.ATTRIBUTE, VariableRole.PARAMETER): RefactoringType.PARAMETERIZE_ATTRIBUTE,
}
_UNUSED = name("_")
Sites = list[tuple[Statement, Statement]]


def role(variable: Node, function: Function, body: Body) -> VariableRole:
    if variable.is_field:
        return VariableRole.ATTRIBUTE
    if variable.label in function.parameter_names:
        return VariableRole.PARAMETER
    if variable not in body.bindings or variable in body.globals:
        return VariableRole.OUTER
    is_attribute = function is function.owner.code and variable.label in function.owner.attributes
    return VariableRole.ATTRIBUTE if is_attribute else VariableRole.LOCAL


def replaced_variables(pairing: Pairing) -> dict[tuple[Node, Node], Sites]:
    """Where one variable stands in the place of another, the commonest first."""
    found: dict[tuple[Node, Node], Sites] = defaultdict(list)
    for old in pairing.before.all:
        if (new := pairing.mapping.pairs.get(old)) and pairing.mapping.strength[old]:
            for a, b in dict.fromkeys(replacements(old.node, new.node)):
                if a.is_variable and b.is_variable:
                    found[a, b].append((old, new))
    return dict(sorted(found.items(), key=lambda each: -len(each[1])))


@dataclass(frozen=True)
class _Rename:
    old: Node
    new: Node
    kind: RefactoringType
    sites: Sites
    reach: range | None = None
    """The old statements that it applies to, if the name also serves elsewhere."""


def undo_renames(pairing: Pairing) -> None:
    local: dict[Statement, dict[Node, Node]] = defaultdict(dict)
    for rename in list(_renames(pairing)):
        _report(pairing, rename)
        for statement in pairing.before.uses.get(rename.old, ()):
            if rename.reach is None or pairing.before.index[statement] in rename.reach:
                local[statement][rename.old] = rename.new
        if rename.reach is None:
            pairing.renames[rename.old] = rename.new
    kept = (
        {v for s in pairing.after.all for part in s.parts for v in part.own_variables}
        if local
        else ()
    )
    pairing.edit_old(
        {s: [replace(s, node=_renamed(s.node, names, kept))] for s, names in local.items()}
    )


def _renamed(node: Node, names: dict[Node, Node], kept: Collection[Node]) -> Node:
    """A comprehension's own variable keeps its name, if that is one of `kept`."""
    if node in names or not node.children:
        return names.get(node, node)
    hidden = [each for each in node.own_variables if each in kept and names.get(each) not in kept]
    inner = {old: new for old, new in names.items() if old not in hidden}
    return node._replace(children=tuple(_renamed(each, inner, kept) for each in node.children))


def _renames(pairing: Pairing) -> Iterator[_Rename]:
    swaps = replaced_variables(pairing)
    renamed, taken = set(pairing.renames.values()), set(pairing.renames.values())
    for (old, new), sites in swaps.items():
        roles = role(old, pairing.old, pairing.before), role(new, pairing.new, pairing.after)
        kind = _KINDS.get(roles)
        if not kind or old in renamed or not _is_plausible(pairing, kind, old, new, sites):
            continue
        if new not in taken and _is_throughout(pairing, old, new, roles, sites, swaps):
            renamed.add(old)
            taken.add(new)
            yield _Rename(old, new, _of_lambda(old, sites) or kind, sites)
        elif roles == (VariableRole.LOCAL, VariableRole.LOCAL) and (
            reach := _own_range(pairing, old, new, sites)
        ):
            yield _Rename(old, new, _of_lambda(old, sites) or kind, sites, reach)


def _is_plausible(
    pairing: Pairing, kind: RefactoringType, old: Node, new: Node, sites: Sites
) -> bool:
    was, now = pairing.old.parameter(old), pairing.new.parameter(new)
    if was in pairing.regrouped or now in pairing.regrouped:
        return False
    if kind is RefactoringType.LOCALIZE_PARAMETER:
        is_plain = was is not None and not was.star
        return is_plain and pairing.after.bindings[new][0].node.form is Form.ASSIGN
    if was and now:
        at = pairing.old.parameter_names.index(was.name)
        is_replaced = pairing.new.parameter_names[at : at + 1] != [was.name]
        return is_replaced and bool(was.star) <= bool(now.star)
    first = sites[0][0]
    if new == _UNUSED:
        return old in first.binds
    is_evidence = len(first.parts) > 2 or kind is not RefactoringType.RENAME_VARIABLE
    if old.is_field or new.is_field:  # a use has to follow, if there was one
        is_evidence = len(pairing.before.uses[old]) == 1
    return len(sites) > 1 or (is_evidence and pairing.mapping.strength[first] == 1)


def _is_throughout(
    pairing: Pairing,
    old: Node,
    new: Node,
    roles: tuple[VariableRole, VariableRole],
    sites: Sites,
    swaps: dict[tuple[Node, Node], Sites],
) -> bool:
    """The old name is gone and the new one fresh, unless names were passed round."""
    before, after = pairing.before, pairing.after
    is_gone = _is_gone(pairing, old, roles[0]) and not pairing.new.parameter(old)
    is_fresh = new not in before.uses and not pairing.old.parameter(new)
    became_old = [site for (_, b), pairs in swaps.items() if b == old for _, site in pairs]
    was_new = [site for (a, _), pairs in swaps.items() if a == new for site, _ in pairs]
    is_gone = is_gone or _covers(after.uses.get(old, []), became_old)
    is_fresh = is_fresh or _covers(before.uses.get(new, []), was_new)
    if VariableRole.ATTRIBUTE in roles:
        is_bound = not old.is_field and any(old in a.binds and new in b.binds for a, b in sites)
        is_bound = is_bound and new.label not in pairing.old.owner.attributes
        return is_gone and is_fresh and (is_bound or _attribute_came_or_went(pairing, old, new))
    return is_gone and is_fresh


def _is_gone(pairing: Pairing, variable: Node, was: VariableRole) -> bool:
    """Nothing gives it a value any longer. A use that is left is one that the rename missed."""
    was_defined = was is VariableRole.PARAMETER or variable in pairing.before.defined
    is_own = was_defined and was is not VariableRole.ATTRIBUTE
    return variable not in (pairing.after.defined if is_own else pairing.after.uses)


def _attribute_came_or_went(pairing: Pairing, old: Node, new: Node) -> bool:
    had, has = pairing.old.owner.attributes, pairing.new.owner.attributes
    if old.is_field:
        return old.label in had and old.label not in has
    return new.label in has and new.label not in had


def _covers(uses: list[Statement], replaced: list[Statement]) -> bool:
    return bool(uses) and set(uses) <= set(replaced)


def _own_range(pairing: Pairing, old: Node, new: Node, sites: Sites) -> range | None:
    """From a binding to the next, as for the second of two loops that both count with `i`."""
    before, after = pairing.before, pairing.after
    (first, first_new), (last, last_new) = sites[0], sites[-1]
    if old not in first.binds or new not in first_new.binds:
        return None
    reach = range(before.index[first], before.index[last] + 1)
    new_reach = range(after.index[first_new], after.index[last_new] + 1)
    clashes = [s for s in before.uses.get(new, ()) if before.index[s] in reach]
    clashes += [s for s in after.uses.get(old, ()) if after.index[s] in new_reach]
    later = next((s for s in after.uses.get(old, ()) if after.index[s] >= new_reach.stop), None)
    is_read_later = later is not None and old not in later.binds
    is_read = (
        len(sites) > 1 or first.parts.count(old) > 1 or old not in after.uses or new == _UNUSED
    )
    return reach if is_read and not clashes and not is_read_later else None


def _of_lambda(old: Node, sites: Sites) -> RefactoringType | None:
    lambdas = (part for part in sites[0][0].parts if part.form is Form.LAMBDA)
    is_parameter = any(old in each.children[0].children for each in lambdas)
    return RefactoringType.RENAME_PARAMETER if is_parameter else None


def _mentions(variable: Node, function: Function, statements: Sequence[Statement]) -> list[Place]:
    """Its declaration, if it is a parameter, and these statements. The first has its name."""
    declared = [each.place for each in function.parameters if name(each.name) == variable]
    first, *rest = *declared, *(statement.place for statement in statements)
    return [replace(first, name=variable.label.strip()), *rest]


def _report(pairing: Pairing, rename: _Rename) -> None:
    old, new = zip(*rename.sites, strict=True)
    if old[0].origin or new[0].origin:  # to name a function's variables is part of extracting it
        return
    what = f"{rename.old.label.strip()} to {rename.new.label}"
    before, after = _mentions(rename.old, pairing.old, old), _mentions(rename.new, pairing.new, new)
    pairing.report(rename.kind, what, before, after)
