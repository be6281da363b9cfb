"""Extract Attribute and Inline Attribute: a constant's name in place of its value."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from unknot.explain import cpp_types
from unknot.explain.bodies.hoisting import is_fresh, is_kept
from unknot.explain.bodies.pairing import Pairing, T
from unknot.explain.findings import ChangeType, Finding, RefactoringType, finding, mistake
from unknot.explain.model import Container, Statement, Variable
from unknot.explain.trees import NOTHING, Form, Node, Replacement, is_nearly_literal, replacements


@dataclass(frozen=True)
class _Use:
    """One version has the constant's name where the other has a value."""

    name: Node
    value: Node
    own: Statement
    other: Statement


@dataclass(eq=False)
class Constant:
    """An attribute that only one version has."""

    home: Container
    variable: Variable
    is_new: bool
    uses: list[_Use] = field(default_factory=list)

    def _ordered(self, own: T, other: T) -> tuple[T, T]:
        return (other, own) if self.is_new else (own, other)

    @property
    def replacements(self) -> list[Replacement]:
        return [self._ordered(each.name, each.value) for each in self.uses]

    def findings(self) -> Iterator[Finding]:
        variable, scope, first = self.variable, self.home.title, self.uses[0]
        at = self._ordered([variable.place], [first.other.place])
        if first.value != variable.value:
            what = " to ".join(self._ordered(variable.value.label, first.value.label))
            yield finding(ChangeType.MODIFY_STATEMENT, f"{what} for {variable.name}", *at, scope)
        if why := self._obstacle():
            yield mistake(variable.name, why, *at, scope)
        else:
            kinds = RefactoringType.INLINE_ATTRIBUTE, RefactoringType.EXTRACT_ATTRIBUTE
            places = self._ordered([variable.place, first.own.place], [first.other.place])
            yield finding(kinds[1] if self.is_new else kinds[0], variable.name, *places, scope)

    def _obstacle(self) -> str:
        value = self.variable.value
        if self.home.is_cpp:
            return cpp_types.loss(cpp_types.type_of(value, lambda _: ""), self.variable.type)
        if is_fresh(value) and any(is_kept(each.own, each.name) for each in self.uses):
            return f"its uses {'now' if self.is_new else 'no longer'} share one object"
        return ""


def in_use(candidates: Sequence[Constant], pairings: Sequence[Pairing]) -> Iterator[Constant]:
    """Those that stand where the other version has their value, or one literal much like it."""
    known = {(each.variable.name, each.is_new): each for each in candidates if _is_fixed(each)}
    for constant, uses in _uses(known, pairings if known else ()).items():
        value = constant.variable.value
        exact = [each for each in uses if each.value == value]
        if exact or (len({u.value for u in uses}) == 1 and is_nearly_literal(uses[0].value, value)):
            yield replace(constant, uses=exact or uses)


def _uses(
    known: Mapping[tuple[str, bool], Constant], pairings: Sequence[Pairing]
) -> dict[Constant, list[_Use]]:
    found = defaultdict(list)
    for old, new in (pair for pairing in pairings for pair in pairing.mapping.pairs.items()):
        for a, b in replacements(old.node, new.node):
            for is_new, use in ((True, _Use(b, a, new, old)), (False, _Use(a, b, old, new))):
                if use.name.form is not Form.LITERAL and (use.name.label, is_new) in known:
                    found[known[use.name.label, is_new]].append(use)
    return found


def _is_fixed(constant: Constant) -> bool:
    """Its value means the same in every function."""
    variable = constant.variable
    is_declared = constant.home.declares(variable) and variable.value != NOTHING
    return is_declared or variable.value.form is Form.LITERAL
