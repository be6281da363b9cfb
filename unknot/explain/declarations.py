"""Changes of type, modifier, annotation and access, for whatever is declared."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from unknot.explain.findings import ChangeType, Finding, Place, RefactoringType, explained, finding
from unknot.explain.matching.candidates import equal_pairs
from unknot.explain.model import Container, Declaration, Function, Variable
from unknot.explain.retyping import consequence


def compare_declarations(
    old: Declaration, new: Declaration, subject: str, scope: str, users: Sequence[Function] = ()
) -> Iterator[Finding]:
    """`subject` is RefactoringMiner's word: Class, Method, Attribute, Parameter or Variable.

    `users` are the functions that can see `new`.
    """

    def changed(what: str, why: str) -> Finding:
        is_of_a_head = subject in ("Method", "Parameter")
        kind = ChangeType.MODIFY_METHOD if is_of_a_head else ChangeType.MODIFY_STATEMENT
        return explained(finding(kind, what, [old.place], [new.place], scope), why)

    def found(kind: str, what: str) -> Finding:
        return finding(RefactoringType(kind), what, [old.place], [new.place], scope)

    of = "" if subject in ("Class", "Method") else f" of {new.name}"
    if _is_retyped(old, new):
        kind = "Change Return Type" if subject == "Method" else f"Change {subject} Type"
        what = f"{old.type or 'no type'} to {new.type or 'no type'}{of}"
        why = consequence(old, new, users) if users and users[0].owner.is_cpp else ""
        yield changed(what, why) if why else found(kind, what)
    if old.access and new.access and old.access != new.access:
        yield found(f"Change {subject} Access Modifier", f"{old.access} to {new.access}{of}")
    for verb, has, lacks in (("Add", new, old), ("Remove", old, new)):
        for word in has.modifiers:
            if word in lacks.modifiers:
                continue
            if (word, subject) == ("static", "Variable") and "const" not in has.modifiers:
                yield changed(word + of, "a static variable keeps its value from call to call")
            else:
                yield found(f"{verb} {subject} Modifier", word + of)
    for verb, what, before, after in _annotations(old, new):
        where = old.title if verb == "Remove" and isinstance(old, Function | Container) else scope
        yield finding(
            RefactoringType(f"{verb} {subject} Annotation"), what, [before], [after], where
        )


def _is_retyped(old: Declaration, new: Declaration) -> bool:
    guessed = [isinstance(each, Variable) and each.inferred for each in (old, new)]
    if all(guessed) and not (old.type and new.type):
        return False
    return re.sub(r"\bstd::", "", old.type) != re.sub(r"\bstd::", "", new.type)


def _annotations(old: Declaration, new: Declaration) -> Iterator[tuple[str, str, Place, Place]]:
    def key(text: str) -> str:
        """`@x.setter` follows the name of its property."""
        return re.sub(r"^\w+(?=\.(setter|getter|deleter)$)", "", text)

    pairs = equal_pairs(old.annotations, new.annotations, lambda each: each.node)
    rest = [each for each in new.annotations if each not in pairs.values()]
    pairs |= equal_pairs(
        (a for a in old.annotations if a not in pairs), rest, lambda a: key(a.name)
    )
    for before in old.annotations:
        if not (after := pairs.get(before)):
            yield "Remove", before.text, before.place, replace(new.place, name="")
        elif before.node != after.node and before.name == after.name:
            yield "Modify", f"{before.text} to {after.text}", before.place, after.place
    for after in new.annotations:
        if after not in pairs.values():
            yield "Add", after.text, replace(old.place, name=""), after.place
