"""Changes of type, modifier, annotation and access, for whatever is declared."""

import re
from collections.abc import Iterator
from dataclasses import replace

from unknot.explain.findings import Finding, Place, RefactoringType, finding
from unknot.explain.matching.candidates import equal_pairs
from unknot.explain.model import Declaration, Variable


def compare_declarations(
    old: Declaration, new: Declaration, subject: str, scope: str
) -> Iterator[Finding]:
    """`subject` is RefactoringMiner's word: Class, Method, Attribute, Parameter or Variable."""

    def found(kind: str, what: str, before: Place = old.place, after: Place = new.place) -> Finding:
        return finding(RefactoringType(kind), what, [before], [after], scope)

    of = "" if subject in ("Class", "Method") else f" of {new.name}"
    if _is_retyped(old, new):
        kind = "Change Return Type" if subject == "Method" else f"Change {subject} Type"
        yield found(kind, f"{old.type or 'no type'} to {new.type or 'no type'}{of}")
    if old.access and new.access and old.access != new.access:
        yield found(f"Change {subject} Access Modifier", f"{old.access} to {new.access}{of}")
    for verb, has, lacks in (("Add", new, old), ("Remove", old, new)):
        for word in has.modifiers:
            if word not in lacks.modifiers:
                yield found(f"{verb} {subject} Modifier", word + of)
    for verb, what, before, after in _annotations(old, new):
        yield found(f"{verb} {subject} Annotation", what, before, after)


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
