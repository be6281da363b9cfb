"""Joins what C++ spreads over files: a declaration in a header, and its definition elsewhere."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import PurePosixPath

from unknot.explain.model import Container, ContainerKind, Function, base_name
from unknot.explain.readers.cpp import PROTOTYPE
from unknot.explain.trees import Form, Node, member, name

_Path = tuple[str, ...]


def link(modules: Sequence[Container]) -> None:
    """A class whose header is missing is made up from its methods' definitions."""
    containers = [each for module in modules for each in module.subtree()]
    by_path: dict[_Path, list[Container]] = defaultdict(list)
    for container in containers:
        by_path[_path(container)].append(container)
    for container in containers:
        for function in [each for each in container.functions if _split(each.name)[1:]]:
            _move_to_class(function, by_path)
    containers = [each for module in modules for each in module.subtree()]
    _join_prototypes(containers)
    classes = {each.name: each for each in containers if each.is_class}
    for container in filter(lambda each: each.is_class, containers):
        members = _members(container, classes)
        for function in container.functions:
            function.is_constructor = function.name == base_name(container.name)
            _resolve_members(function, members)


def _split(qualified: str) -> list[str]:
    """Without template arguments, except in the last name."""
    scope, word = re.fullmatch(r"(.*?)((?:\boperator\b.*|[^:]*(?:<.*>)?))", qualified).groups()  # type: ignore[union-attr]
    while (shorter := re.sub(r"<[^<>]*>", "", scope)) != scope:
        scope = shorter
    return [*filter(None, scope.split("::")), word]


def _path(container: Container) -> _Path:
    return (*_path(container.parent), container.name) if container.parent else ()


def _distance(file: str, other: Container | Function) -> tuple[bool, bool, bool]:
    here, there = PurePosixPath(file), PurePosixPath(other.place.file)
    return here != there, here.stem != there.stem, here.parent != there.parent


def _move_to_class(function: Function, by_path: dict[_Path, list[Container]]) -> None:
    *scopes, function.name = _split(function.name)
    home, file = function.owner, function.place.file
    home.functions.remove(function)
    for word in scopes:
        # A `using namespace` may supply the start of the path.
        known = by_path.get((*_path(home), word)) or [
            each for path, found in by_path.items() if path[-1:] == (word,) for each in found
        ]
        if not known:
            place = replace(function.place, name=word)
            known = [home.add_child(ContainerKind.CLASS, place, place)]
            by_path[_path(known[0])] = known
        home = min(known, key=partial(_distance, file))
    function.owner = home
    if function.inner:
        function.inner.parent = home
    home.functions.append(function)


def _join_prototypes(containers: list[Container]) -> None:
    """The definition takes over what only its declaration says."""
    definitions: dict[object, list[Function]] = defaultdict(list)
    for container in containers:
        for function in container.functions:
            if function.doc != PROTOTYPE:
                definitions[_path(container), function.name, len(function.parameters)].append(
                    function
                )
    for container in containers:
        kept = []
        for function in container.functions:
            found = definitions.get((_path(container), function.name, len(function.parameters)), [])
            found = [each for each in found if each.owner is container or not container.is_class]
            if function.doc == PROTOTYPE and found:
                _merge(function, min(found, key=partial(_mismatch, function)))
            else:
                kept.append(function)
            function.doc = ""
        container.functions = kept


def _mismatch(prototype: Function, definition: Function) -> tuple[object, ...]:
    pairs = zip(prototype.parameters, definition.parameters, strict=True)
    types = sum(a.type.replace("std::", "") != b.type.replace("std::", "") for a, b in pairs)
    is_const = ("const" in prototype.modifiers) != ("const" in definition.modifiers)
    return types, is_const, _distance(prototype.place.file, definition)


def _merge(prototype: Function, definition: Function) -> None:
    definition.prototypes.append(prototype.place)
    definition.access = prototype.access
    definition.modifiers = tuple(dict.fromkeys(prototype.modifiers + definition.modifiers))
    definition.annotations = prototype.annotations or definition.annotations
    for declared, parameter in zip(prototype.parameters, definition.parameters, strict=True):
        if parameter.value.form is Form.NOTHING:
            parameter.value = declared.value


def _members(container: Container, classes: dict[str, Container]) -> set[str]:
    """Its own and those that it inherits, without constructors."""
    found, seen, waiting = set[str](), {container}, [container]
    while waiting:
        each = waiting.pop()
        found |= {*each.attributes, *(function.name for function in each.functions)} - {each.name}
        bases = {classes[base] for base in map(base_name, each.bases) if base in classes} - seen
        seen |= bases
        waiting += bases
    return found


def _resolve_members(function: Function, members: set[str]) -> None:
    """Spells every use of a member as `this->member`, and a base's initializer as a call."""
    statements = [each for statement in function.block for each in statement.subtree()]
    local = {v.name for v in (*function.parameters, *(v for s in statements for v in s.declares))}
    bases = set(map(base_name, function.owner.bases))
    used = {part for statement in statements for part in statement.variables}
    spelled = {each: member(each.label) for each in used if each.label in members - local}
    for statement in statements:
        node = statement.node.substitute(spelled)
        if (
            node.form is Form.ASSIGN
            and node.children[0].is_field
            and base_name(node.children[0].label) in bases
        ):
            node = Node(Form.CALL, "", (name(node.children[0].label), node.children[1]))
        statement.set(node)
