"""Changes to the type of a C++ variable or function that change what the program does."""

from collections.abc import Iterator, Sequence

from unknot.explain import cpp_types
from unknot.explain.bodies.effects import may_change
from unknot.explain.model import Declaration, Function, Variable
from unknot.explain.trees import Form, Node, member, name


def consequence(old: Declaration, new: Declaration, users: Sequence[Function]) -> str:
    """What the new type changes, in words. `users` are the functions that can see `new`."""
    word = new.name
    spellings = name(word), member(word)
    statements = [each for function in users for each in function.body.all]

    def declared(variable: Node) -> str:
        found = (function.variable(variable) for function in users)
        return next((each.type for each in found if each), "")

    is_constant = any(each.type.startswith("const ") for each in (old, new))
    if isinstance(old, Variable) and isinstance(new, Variable) and old.is_copy != new.is_copy:
        others = [each for each in statements if new not in each.declares]
        if not is_constant and any(may_change(s, v) for s in others for v in spellings):
            return f"changes to {word} {'no longer' if new.is_copy else 'now'} reach the original"
        if new.value.is_variable and any(may_change(s, new.value) for s in others):
            return (
                f"changes to {new.value.label} {'no longer' if new.is_copy else 'now'} reach {word}"
            )
    elif isinstance(new, Function) and not is_constant and ("&" in old.type) != ("&" in new.type):
        return "a caller can change the original only through a reference"
    operations = (p for s in statements for p in s.parts if p.form in (Form.OPERATOR, Form.COMPARE))
    is_operand = any(p.label != "<<" and p.children[-1] in spellings for p in operations)
    if is_operand and cpp_types.is_text_for_number(old.type, new.type):
        return "text and numbers are read, added and compared differently"
    was, now = (
        cpp_types.type_of(each.value, declared)
        if isinstance(each, Variable) and each.type == "auto"
        else each.type
        for each in (old, new)
    )
    if cpp_types.gains_fraction(was, now):
        divisions = (p for s in statements for p in s.parts if p.label == "/")
        if any(each in spellings for division in divisions for each in division.walk()):
            return f"a division with {word} now keeps its fraction"
        given = (
            cpp_types.type_of(each, declared)
            for each in _values(new, users)
            if not any(p in spellings for p in each.walk())
        )
        if any(cpp_types.gains_fraction(was, each) for each in given):
            return f"{word} now keeps the fraction that {was} dropped"
    return cpp_types.loss(was, now)


def _values(declared: Declaration, users: Sequence[Function]) -> Iterator[Node]:
    """What a variable is given, or a function returns."""
    for statement in (each for function in users for each in function.body.all):
        if isinstance(declared, Function):
            is_wanted = statement.node.form is Form.RETURN and statement in declared.body.index
        else:
            is_wanted = statement.node.form is Form.ASSIGN and declared.name in (
                v.label for v in statement.assigns
            )
        if is_wanted:
            yield statement.node.children[-1]
