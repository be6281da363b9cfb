"""Changes to the type of a C++ variable or function that change what the program does."""

from collections.abc import Iterator, Sequence

from unknot.explain import cpp_types
from unknot.explain.bodies.effects import may_change
from unknot.explain.model import Declaration, Function, Variable
from unknot.explain.trees import Form, Node, member, name


def consequence(old: Declaration, new: Declaration, users: Sequence[Function]) -> str:
    """What the new type changes, in words. `users` are the functions that can see `new`."""
    change = _Retyping(old, new, users)
    return change.sharing() or change.meaning() or change.fraction() or change.loss()


class _Retyping:
    def __init__(self, old: Declaration, new: Declaration, users: Sequence[Function]) -> None:
        self._old, self._new, self._users = old, new, users
        self._spellings = {name(new.name), member(new.name)}
        self._statements = [each for function in users for each in function.body.all]
        self._parts = [part for statement in self._statements for part in statement.parts]
        self._was, self._now = self._deduced(old), self._deduced(new)

    def _declared(self, variable: Node) -> str:
        found = (function.variable(variable) for function in self._users)
        return next((each.type for each in found if each), "")

    def _deduced(self, declaration: Declaration) -> str:
        if isinstance(declaration, Variable) and declaration.type == "auto":
            return cpp_types.type_of(declaration.value, self._declared)
        return declaration.type

    def sharing(self) -> str:
        """A reference for a copy, or the reverse."""
        old, new = self._old, self._new
        is_constant = any(each.type.startswith("const ") for each in (old, new))
        if not (isinstance(old, Variable) and isinstance(new, Variable)):
            is_changed = not is_constant and ("&" in old.type) != ("&" in new.type)
            return "a caller can change the original only through a reference" if is_changed else ""
        if old.is_copy == new.is_copy:
            return ""
        others = [each for each in self._statements if new not in each.declares]
        when = "no longer" if new.is_copy else "now"
        if not is_constant and any(may_change(s, v) for s in others for v in self._spellings):
            return f"changes to {new.name} {when} reach the original"
        if new.value.is_variable and any(may_change(each, new.value) for each in others):
            return f"changes to {new.value.label} {when} reach {new.name}"
        return ""

    def meaning(self) -> str:
        """An operation with a quoted text in it was written for text."""
        every = (p for p in self._parts if p.form in (Form.OPERATOR, Form.COMPARE))
        operations = (p for p in every if not any(each.label[:1] == '"' for each in p.walk()))
        is_operand = any(p.label != "<<" and p.children[-1] in self._spellings for p in operations)
        if is_operand and cpp_types.is_text_for_number(self._was, self._now):
            return "text and numbers are read, added and compared differently"
        return ""

    def fraction(self) -> str:
        """`double` holds every `int`, and still some results differ."""
        if not cpp_types.gains_fraction(self._was, self._now):
            return ""
        if any(part.label == "/" and self._is_in(part) for part in self._parts):
            return f"a division with {self._new.name} now keeps its fraction"
        given = (cpp_types.type_of(v, self._declared) for v in self._values() if not self._is_in(v))
        if any(cpp_types.gains_fraction(self._was, each) for each in given):
            return f"{self._new.name} now keeps the fraction that {self._was} dropped"
        return ""

    def loss(self) -> str:
        return cpp_types.loss(self._was, self._now)

    def _is_in(self, node: Node) -> bool:
        return not self._spellings.isdisjoint(node.walk())

    def _values(self) -> Iterator[Node]:
        """What a variable is given, or a function returns."""
        for statement in self._statements:
            if isinstance(self._new, Function):
                is_wanted = statement.node.form is Form.RETURN
            else:
                is_assignment = statement.node.form is Form.ASSIGN
                is_wanted = is_assignment and not self._spellings.isdisjoint(statement.assigns)
            if is_wanted:
                yield statement.node.children[-1]
