"""Extract Variable and Inline Variable: puts a value in place of its name, and maps again."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from unknot.analysis.explain.bodies.pairing import View, edited, with_values
from unknot.analysis.explain.bodies.renames import Role, role
from unknot.analysis.explain.findings import Refactoring
from unknot.analysis.explain.matching.statements import Mapping
from unknot.analysis.explain.model import Body, Statement
from unknot.analysis.explain.trees import (
    NOTHING,
    Form,
    Node,
    likeness,
    name,
    replacements,
    substitute,
    walk,
)

_MAX_PARTS = 400  # of a value; `b = a + a; c = b + b` would otherwise double at each step


@dataclass(eq=False)
class _Temporary:
    definition: Statement
    variable: Node
    users: list[Statement]


def undo_temporaries(view: View) -> None:
    """On the new side this finds extractions, and on the old side inlinings."""
    if all(map(view.pairing.mapping.is_kept, view.other.all)):
        return
    candidates = list(_candidates(view))
    if not candidates:
        return
    body, values, copies = _expanded(view.own, candidates)
    trial = view.trial(body)
    proven = {}
    for each in candidates:
        pairs = (
            (user, view.partners(trial).get(copies[user])) for user in each.users if user in copies
        )
        found = [(u, s) for u, s in pairs if s and _had(view, trial, s, u, each, values[each])]
        if found:
            proven[each] = found
    for each in reversed(candidates):  # a temporary that only serves another
        heirs = [t for t in proven if t.definition in each.users]
        if each not in proven and (
            found := [p for t in heirs for p in proven[t] if values[each] in p[1].parts]
        ):
            proven[each] = found
    if proven:
        view.remap(_expanded(view.own, [each for each in candidates if each in proven])[0])
    for each, found in proven.items():
        _report(view, each, found)


def _candidates(view: View) -> Iterator[_Temporary]:
    """Plain assignments to local names that the other side does not have."""
    own = view.own
    theirs = {*view.other.uses, *(name(each.name) for each in view.other_function.parameters)}
    for variable in own.bindings:
        if variable not in theirs and role(variable, view.function, own) is Role.LOCAL:
            yield from _lives(own, variable)


def _lives(body: Body, variable: Node) -> Iterator[_Temporary]:
    """Each binding that merely names a value, with the statements that read it."""
    uses = body.uses[variable]
    starts = [at for at, statement in enumerate(uses) if variable in statement.binds]
    for start, stop in zip(starts, [*starts[1:], len(uses)], strict=True):
        definition, users = uses[start], uses[start + 1 : stop]
        parent = body.parent.get(definition)
        is_updated = stop < len(uses) and not _only_sets(uses[stop], variable)
        is_seen = parent is None or all(parent in body.ancestors(user) for user in users)
        if users and is_seen and not is_updated and _names_a_value(definition, variable):
            yield _Temporary(definition, variable, users)


def _only_sets(statement: Statement, variable: Node) -> bool:
    return statement.parts.count(variable) == 1 and not statement.node.label


def _names_a_value(statement: Statement, variable: Node) -> bool:
    node = statement.node
    is_plain = node.form is Form.ASSIGN and node.children[0] == variable and not statement.body
    return is_plain and node.children[1] != NOTHING and _only_sets(statement, variable)


def _expanded(
    body: Body, temporaries: list[_Temporary]
) -> tuple[Body, dict[_Temporary, Node], dict[Statement, Statement]]:
    """The body without them, their values, and the copy that stands for each user."""
    known: dict[Statement, dict[Node, Node]] = {}
    values = {}
    for each in sorted(temporaries, key=lambda each: body.index[each.definition]):
        value = each.definition.node.children[1]
        whole = substitute(value, known.get(each.definition, {}))
        values[each] = whole if len(walk(whole)) <= _MAX_PARTS else value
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


def _had(
    view: View,
    trial: Mapping,
    source: Statement,
    user: Statement,
    temporary: _Temporary,
    value: Node,
) -> bool:
    """`source`, on the other side, has the value where `user` has the name."""
    if view.pairing.mapping.is_kept(source):
        return False
    if source.parts.count(value) > user.parts.count(value):
        return True
    replaced = (a for a, b in replacements(source.node, user.node) if b == temporary.variable)
    return any(
        part.form is value.form
        and part.children
        and likeness(trial.masked(part), trial.masked(value)) >= 0.7
        for part in replaced
    )


def _report(view: View, temporary: _Temporary, found: list[tuple[Statement, Statement]]) -> None:
    definition, word = temporary.definition, temporary.variable.label
    if not definition.is_rewritten:
        view.report(
            Refactoring.EXTRACT_VARIABLE if view.of_new else Refactoring.INLINE_VARIABLE,
            word,
            [replace(definition.place, name=word), *(user.place for user, _ in found)],
            [source.place for _, source in found],
            definition.origin if view.of_new else None,
        )
