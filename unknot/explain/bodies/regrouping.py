"""Merge Parameter and Split Parameter: one parameter in the place of several."""

from collections import defaultdict
from collections.abc import Iterator

from unknot.explain.bodies.pairing import View, with_values
from unknot.explain.findings import RefactoringType
from unknot.explain.model import Statement
from unknot.explain.trees import Form, Node, name, replacements

_Parts = dict[Node, Node]
"""For each of several parameters, the expression that replaces it where there is only one."""


def undo_regrouping(view: View) -> None:
    """`view` is of the side with several parameters: the new for a split, the old for a merge."""
    own_names, other_names = view.function.parameter_names, view.other_function.parameter_names
    several = {name(p.name): p for p in view.function.parameters if p.name not in other_names}
    single = {name(p.name): p for p in view.other_function.parameters if p.name not in own_names}
    groups: dict[Node, _Parts] = defaultdict(dict)
    for own, other in view.partners().items() if len(several) > 1 and single else ():
        for whole, part, spelled in _counterparts(own, other):
            if whole in single and part in several:
                groups[whole][part] = spelled
    for whole, parts in groups.items():
        members = [p for node, p in several.items() if node in parts]
        if len(members) > 1 and view.pairing.regrouped.isdisjoint(members):
            view.pairing.regrouped |= {single[whole], *members}
            kind = view.select(RefactoringType.MERGE_PARAMETER, RefactoringType.SPLIT_PARAMETER)
            what = " to ".join(view.ordered(", ".join(p.name for p in members), whole.label))
            view.report(kind, what, [p.place for p in members], [single[whole].place])
            values = {part: value for part, value in parts.items() if value != whole}
            view.edit({statement: [with_values(statement, values)] for statement in view.own.all})


def _counterparts(own: Statement, other: Statement) -> Iterator[tuple[Node, Node, Node]]:
    """`x` opposite `point.x` or `point[0]`; or `rate_a` and `rate_b` opposite `rate`."""
    for part, spelled in replacements(own.node, other.node):
        if spelled.form in (Form.MEMBER, Form.INDEX):
            yield spelled.children[0], part, spelled
        elif spelled.form is Form.NAME and spelled.label in part.label:
            yield from ((spelled, v, spelled) for v in own.variables if spelled.label in v.label)
