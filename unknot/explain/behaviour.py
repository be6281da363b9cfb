"""Whatever no refactoring accounts for is a change of behaviour."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace

from unknot.explain.bodies.pairing import Pairing, joined
from unknot.explain.equivalences import Equivalences
from unknot.explain.findings import ChangeType, Finding, Place, finding
from unknot.explain.matching.candidates import in_order
from unknot.explain.model import (
    Body,
    Container,
    ContainerKind,
    Function,
    Statement,
    Variable,
    base_name,
)
from unknot.explain.narrowing import modifications
from unknot.explain.trees import GLOBAL, NOTHING, Form, Node, name


def changed_statements(
    pairing: Pairing,
    equivalences: Equivalences,
    outer: dict[Node, Node],
    attributes: Collection[Variable],
) -> Iterator[Finding]:
    """`outer` has the renames of enclosing functions, and `attributes` those that were moved."""
    mapping, scope = pairing.mapping, pairing.new.title

    def is_accounted(statement: Statement) -> bool:
        return statement in pairing.accounted or any(v in attributes for v in statement.declares)

    def unmatched(body: Body, partners: dict[Statement, Statement]) -> list[Statement]:
        alone = (s for s in body.all if s not in partners or is_accounted(partners[s]))
        return [statement for statement in alone if not is_accounted(statement)]

    removed, added = unmatched(mapping.old, mapping.pairs), unmatched(mapping.new, mapping.back)
    yield from _alone(removed, pairing.before, False, scope)
    told = {p for each in pairing.findings if isinstance(each.type, ChangeType) for p in each.after}
    added = [each for each in added if each.place not in told]
    yield from _alone(added, pairing.after, True, scope)
    pairs = {a: b for a, b in mapping.pairs.items() if not (is_accounted(a) or is_accounted(b))}
    modified: list[Finding] = []
    for old, new in pairs.items():
        node = old.node.substitute(outer)
        if not equivalences.is_same(node, new.node):
            modified += modifications(old, node, new, equivalences.is_same, scope)
    yield from _one_for_each_place(modified)
    for old in _moved(pairing, pairs):
        new = pairs[old]
        what = " to ".join(f"`{text}`" for text in dict.fromkeys((old.text, new.text)))
        yield finding(ChangeType.MOVE_STATEMENT, what, [old.place], [new.place], scope)


def _one_for_each_place(changes: list[Finding]) -> Iterator[Finding]:
    """Several old statements may have become one line, of an extracted function or variable."""
    groups: dict[object, list[Finding]] = {}
    for each in changes:
        groups.setdefault(each.after if each.before and each.after else each, []).append(each)
    for group in groups.values():
        yield replace(
            group[0], before=tuple(dict.fromkeys(p for each in group for p in each.before))
        )


def _added_or_removed(
    subject: str, is_new: bool, what: str, at: list[Place], scope: str = ""
) -> Finding:
    if is_new:
        return finding(ChangeType(f"Add {subject}"), what, [], at, scope)
    return finding(ChangeType(f"Remove {subject}"), what, at, [], scope)


def _alone(statements: list[Statement], body: Body, is_new: bool, scope: str) -> Iterator[Finding]:
    """One finding for each added or removed statement, with those nested in it."""
    members: dict[Statement, list[Place]] = {}
    head: dict[Statement | None, Statement] = {}
    for statement in statements:
        head[statement] = head.get(body.parent.get(statement), statement)
        members.setdefault(head[statement], []).append(statement.place)
    for statement, places in members.items():
        yield _added_or_removed("Statement", is_new, f"`{statement.text}`", joined(places), scope)


def _moved(pairing: Pairing, pairs: dict[Statement, Statement]) -> Iterator[Statement]:
    """Those that changed their order, their branch, or the statement that holds them."""
    mapping = pairing.mapping
    anchors = pairs | {a: b for a, b in mapping.pairs.items() if a.node.form is not Form.IF}
    back = {new: old for old, new in anchors.items()}

    def home(
        statement: Statement, body: Body, kept: Collection[Statement]
    ) -> tuple[Statement | None, bool]:
        while (parent := body.parent.get(statement)) and parent not in kept:
            statement = parent
        return parent, bool(parent) and statement in body.in_else

    siblings: dict[object, dict[int, Statement]] = {}
    for old in pairing.before.all:
        if old not in pairs or pairing.placed & {old, pairs[old]} or _is_inert(pairing, old):
            continue
        parent, arm = home(old, pairing.before, anchors)
        there = home(pairs[old], pairing.after, back)
        if (parent and anchors[parent], arm) != there:
            yield old
        else:
            siblings.setdefault(there, {})[pairing.after.index[pairs[old]]] = old
    for group in siblings.values():
        steady = in_order(list(group))
        yield from (old for at, old in group.items() if at not in steady)


def _is_inert(pairing: Pairing, statement: Statement) -> bool:
    """A declaration without a value, or a constant attribute: it may stand anywhere."""
    if statement.node.form is not Form.ASSIGN or not statement.declares:
        return statement.node[:2] == GLOBAL
    value, attributes = statement.node.children[1], pairing.old.owner.attributes
    is_constant = (
        value.form is Form.LITERAL
        and len(pairing.old.body.bindings.get(statement.node.children[0], ())) == 1
    )
    return value == NOTHING or (
        is_constant and attributes.get(statement.declares[0].name) is statement.declares[0]
    )


def changed_defaults(
    pairing: Pairing, kept: dict[Variable, Variable], equivalences: Equivalences
) -> Iterator[Finding]:
    for old, new in kept.items():
        if old.star != new.star or not equivalences.is_same(old.value, new.value):
            what = f"the {'stars' if old.star != new.star else 'default'} of {new.name}"
            yield finding(
                ChangeType.MODIFY_METHOD, what, [old.place], [new.place], pairing.new.title
            )


def changed_container(
    old: Container, new: Container, equivalences: Equivalences, reshaped: Collection[str]
) -> Iterator[Finding]:
    """Its bases and its imports. `reshaped` names the classes that were extracted or collapsed."""
    before, after = (
        [base_name(base) if "=" not in base else base for base in each.bases] for each in (old, new)
    )
    is_same = len(before) == len(after) and all(
        map(equivalences.is_same, map(name, before), map(name, after))
    )
    if not is_same and not any(each in reshaped for each in {*before} ^ {*after}):
        what = f"the bases ({', '.join(old.bases)}) to ({', '.join(new.bases)})"
        yield finding(ChangeType.MODIFY_CLASS, what, [old.place], [new.place], new.title)
    if old.imports != new.imports:
        yield from _changed_imports(old, new, equivalences)


def _changed_imports(
    old: Container, new: Container, equivalences: Equivalences
) -> Iterator[Finding]:
    """An import that comes or goes with the code that uses it is no change of its own."""
    for is_new, has, lacks in ((False, old, new), (True, new, old)):
        for each in _unused(has, lacks, equivalences):
            yield _added_or_removed("Statement", is_new, f"`{each.text}`", [each.place], new.title)
    for word, a in old.imports.items():
        b = new.imports.get(word, a)
        path = {word, *(each for part in a.parts for each in part.label.split("."))}
        if not equivalences.is_same(a.node, b.node) and path.isdisjoint(equivalences.moved):
            what = f"`{a.text}` to `{b.text}`"
            yield finding(ChangeType.MODIFY_STATEMENT, what, [a.place], [b.place], new.title)


def _unused(has: Container, lacks: Container, equivalences: Equivalences) -> list[Statement]:
    """The imports that only one version has, and that nothing in it mentions."""
    only = [word for word in has.imports if word not in lacks.imports]
    used = _mentioned(has) if only else set()
    unused = (word for word in only if word.partition(".")[0] not in used)
    return [has.imports[word] for word in unused if not equivalences.has_changed(word)]


def _mentioned(module: Container) -> set[str]:
    found: set[str] = set()
    for home in module.subtree():
        functions = (home.code, *home.functions)
        declared = [
            home,
            *functions,
            *(p for f in functions for p in f.parameters),
            *(v for f in functions for s in f.body.all for v in s.declares),
        ]
        texts = [
            *home.bases,
            *(d.type for d in declared),
            *(a.text for d in declared for a in d.annotations),
        ]
        found.update(re.findall(r"\w+", " ".join(texts)))
        found.update(v.label for f in functions for v in f.body.uses)
        found.update(part.label for f in functions for p in f.parameters for part in p.value.walk())
    return found


def one_sided(
    containers: Collection[Container],
    partners: Collection[Container],
    functions: Collection[Function],
    attributes: Collection[Variable],
    is_new: bool,
    reshaped: Collection[Container],
) -> Iterator[Finding]:
    """Classes, functions and top-level statements that came or went."""
    for home in containers:
        if home not in partners:
            if home.kind is ContainerKind.FUNCTION and any(f.inner is home for f in functions):
                continue
            if home.is_class and home not in reshaped:
                yield _added_or_removed("Class", is_new, home.title, [home.extent])
            body = home.code.body
            statements = [s for s in body.all if not any(v in attributes for v in s.declares)]
            yield from _alone(statements, body, is_new, home.title)
        for function in home.functions:
            if function in functions:
                yield _added_or_removed("Method", is_new, function.title, [function.extent])
