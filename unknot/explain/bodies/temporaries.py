"""Extract Variable and Inline Variable: puts a value in place of its name, and maps again."""

from collections.abc import Iterator
from dataclasses import replace

from unknot.explain.bodies.hoisting import Temporary, obstacles
from unknot.explain.bodies.pairing import View, edited, with_values
from unknot.explain.bodies.renames import Sites, VariableRole, role
from unknot.explain.findings import RefactoringType, finding, mistake
from unknot.explain.matching.statements import Mapping
from unknot.explain.model import Body, Statement
from unknot.explain.trees import (
    NOTHING,
    Form,
    Node,
    is_nearly_literal,
    name,
    replacements,
    similarity,
)

_MAX_DEFINITIONS = 8
_MAX_PARTS = 400  # of a value; `b = a + a; c = b + b` would otherwise double at each step


def undo_temporaries(view: View) -> None:
    """On the new side this finds extractions, and on the old side inlinings."""
    if not view.pairing.mapping.changed(view.other.all):
        return
    candidates = [
        each for variable in _one_sided(view) for each in _live_ranges(view.own, variable)
    ]
    proven = _proven(view, candidates) if candidates else {}
    # A user that the other side lacks is a change of its own, and no obstacle.
    definitions = {each.definition for each in proven}
    in_both = [_in_both(each, found, definitions) for each, found in proven.items()]
    reasons = dict(zip(proven, obstacles(view, in_both), strict=True))
    if proven:
        view.remap(_expanded(view.own, list(proven))[0])
    for each, found in proven.items():
        if reasons[each]:
            old, new = view.ordered(each.definition, found[0][1])
            at, scope = ([old.place], [new.place]), view.pairing.new.title
            view.pairing.findings.append(mistake(new.text, reasons[each], *at, scope))
        else:
            _report(view, each.definition, each.variable, found)


def _in_both(temporary: Temporary, found: Sites, definitions: set[Statement]) -> Temporary:
    known = {user for user, _ in found}
    users = [each for each in temporary.users if each in known or each in definitions]
    return replace(temporary, users=users or temporary.users)


def _proven(view: View, candidates: list[Temporary]) -> dict[Temporary, Sites]:
    body, values, copies = _expanded(view.own, candidates)
    trial = view.trial(body)
    proven: dict[Temporary, Sites] = {}
    served: dict[Statement, Sites] = {}
    for each in sorted(candidates, key=lambda each: -view.own.index[each.definition]):
        pairs = ((u, view.partners(trial).get(copies[u])) for u in each.users if u in copies)
        found = [(u, s) for u, s in pairs if s and _holds(view, trial, s, u, each, values[each])]
        # A temporary may only serve another.
        through = (pair for user in each.users for pair in served.get(user, ()))
        if found := found or [pair for pair in through if values[each] in pair[1].parts]:
            proven[each] = served[each.definition] = found
    return proven


def name_reassigned(view: View) -> None:
    """A variable that took over a value, but is given others too. Those stay behaviour changes."""
    partners, named = view.partners(), {f.description.split()[0] for f in view.pairing.findings}
    for variable in _one_sided(view):
        definitions = [s for s in view.own.bindings[variable] if _names_a_value(s, variable)]
        pairs = [(s, partners[s]) for s in view.own.uses[variable] if s in partners]
        for definition in () if variable.label in named else definitions[:_MAX_DEFINITIONS]:
            if found := [p for p in pairs if _replaces(*p, variable, definition.node.children[1])]:
                _report(view, definition, variable, found)
                break


def _replaces(user: Statement, source: Statement, variable: Node, value: Node) -> bool:
    if user.node.children[:2] == (variable, value) and user.node.form is Form.ASSIGN:
        is_named = source.node.form is Form.ASSIGN and source.node.children[1] == value
        return bool(value.children) and value in source.parts[1:] and not is_named
    return (value, variable) in replacements(source.node, user.node)


def _one_sided(view: View) -> list[Node]:
    """The local variables that the other side does not have."""
    theirs = {*view.other.bindings, *map(name, view.other_function.parameter_names)}
    own = (each for each in view.own.bindings if each not in theirs and each not in view.other.uses)
    return [each for each in own if role(each, view.function, view.own) is VariableRole.LOCAL]


def _live_ranges(body: Body, variable: Node) -> Iterator[Temporary]:
    """Each binding that merely names a value, with the statements that read it."""
    uses = body.uses[variable]
    starts = [at for at, statement in enumerate(uses) if variable in statement.binds]
    for start, stop in zip(starts, [*starts[1:], len(uses)], strict=True):
        definition, users = uses[start], uses[start + 1 : stop]
        parent = body.parent.get(definition)
        is_updated = stop < len(uses) and not _only_sets(uses[stop], variable)
        is_seen = parent is None or all(parent in body.ancestors(user) for user in users)
        if users and is_seen and not is_updated and _names_a_value(definition, variable):
            yield Temporary(definition, variable, users)


def _only_sets(statement: Statement, variable: Node) -> bool:
    return statement.parts.count(variable) == 1 and not statement.node.label


def _names_a_value(statement: Statement, variable: Node) -> bool:
    node = statement.node
    is_plain = node.form is Form.ASSIGN and node.children[0] == variable and not statement.body
    return is_plain and node.children[1] != NOTHING and _only_sets(statement, variable)


def _expanded(
    body: Body, temporaries: list[Temporary]
) -> tuple[Body, dict[Temporary, Node], dict[Statement, Statement]]:
    """The body without them, their values, and the copy that stands for each user."""
    known: dict[Statement, dict[Node, Node]] = {}
    values = {}
    for each in sorted(temporaries, key=lambda each: body.index[each.definition]):
        value = each.definition.node.children[1]
        whole = value.substitute(known.get(each.definition, {}))
        values[each] = whole if len(whole.walk()) <= _MAX_PARTS else value
        for user in each.users:
            known.setdefault(user, {})[each.variable] = values[each]
    dropped = {each.definition for each in temporaries}
    rewritten = {u for each in temporaries if each.definition.is_rewritten for u in each.users}

    def edit(statement: Statement) -> list[Statement]:
        if statement in dropped:
            return []
        made = with_values(statement, known.get(statement, {}))
        return [replace(made, is_rewritten=True) if statement in rewritten else made]

    result = Body(edited(body.block, edit))
    kept = [statement for statement in body.all if statement not in dropped]
    return result, values, dict(zip(kept, result.all, strict=True))


def _holds(
    view: View,
    trial: Mapping,
    source: Statement,
    user: Statement,
    temporary: Temporary,
    value: Node,
) -> bool:
    """`source`, on the other side, has the value, or nearly, where `user` has the name."""
    if view.pairing.mapping.is_kept(source) or source.node == value:
        return False
    is_assigned = source.node.is_assignment and source.node.children[1] == value
    if (
        is_assigned and user.node.form is not Form.ASSIGN
    ):  # it is the definition, under another name
        return False
    if source.parts.count(value) > user.parts.count(value):
        is_alias = value.form is Form.NAME and source.node.form is Form.ASSIGN
        return not is_alias or source.node == user.node.substitute({temporary.variable: value})
    replaced = (a for a, b in replacements(source.node, user.node) if b == temporary.variable)
    return any(_is_nearly(trial.masked(part), trial.masked(value)) for part in replaced)


def _is_nearly(old: Node, new: Node) -> bool:
    if not old.children:
        return is_nearly_literal(old, new)
    return old in new.walk() or similarity(old, new) >= 0.6


def _report(view: View, definition: Statement, variable: Node, found: Sites) -> None:
    """Not one that only serves an extracted or inlined function, as its own or as its argument."""
    is_of_a_callee = definition.origin or all(source.origin for _, source in found)
    if not definition.is_rewritten and not is_of_a_callee:
        kind = view.select(RefactoringType.INLINE_VARIABLE, RefactoringType.EXTRACT_VARIABLE)
        word = variable.label.strip()
        own = [replace(definition.place, name=word), *(user.place for user, _ in found)]
        places = view.ordered(own, [source.place for _, source in found])
        view.pairing.findings.append(finding(kind, word, *places, view.function.title))
