"""The differences that refactorings elsewhere in the program bring about in a statement."""

from dataclasses import dataclass, field
from pathlib import PurePosixPath

from unknot.explain.calling import arguments
from unknot.explain.matching.programs import Match
from unknot.explain.model import Container, Function, Variable
from unknot.explain.trees import Form, Node, member

_NAMED = (Form.NAME, Form.MEMBER)


@dataclass(frozen=True)
class SignatureChange:
    old: Function
    new: Function
    kept: dict[Variable, Variable]


@dataclass
class Equivalences:
    """It goes by names alone, as nothing is known of types."""

    renames: set[tuple[str, str]] = field(default_factory=set)
    fields: set[tuple[str, str]] = field(default_factory=set)
    """The renamed attributes that a decorator such as `dataclass` makes parameters of."""
    moved: set[str] = field(default_factory=set)
    """Old names that are reached in another way now."""
    equal: set[tuple[Node, Node]] = field(default_factory=set)
    accessors: dict[str, str] = field(default_factory=dict)
    """New getters and setters, with the attribute that each one stands for."""
    signatures: dict[tuple[str, str], list[SignatureChange]] = field(default_factory=dict)

    def is_same(self, old: Node, new: Node) -> bool:
        if old == new or (old, new) in self.equal or self._is_same_call(old, new):
            return True
        if direct := self._without_accessor(new):
            return self.is_same(old, direct)
        is_named = old.form in _NAMED and new.form in _NAMED
        if old.form is new.form is Form.KEYWORD and (old.label[:-1], new.label[:-1]) in self.fields:
            return self.is_same(old.children[0], new.children[0])
        is_renamed = is_named and (old.label, new.label) in self.renames
        if old.label != new.label and not is_renamed and old.form is not Form.CALL:
            return False
        if is_named and old.label in self.moved:
            return True
        if old.form is not new.form or len(old.children) != len(new.children):
            return False
        return all(map(self.is_same, old.children, new.children))

    def has_changed(self, word: str) -> bool:
        return word in self.moved or any(word in pair for pair in self.renames)

    def _without_accessor(self, node: Node) -> Node | None:
        if not (word := self.accessors.get(node.called)) or not node.children[0].children:
            return None
        direct = member(word, node.children[0].children[0])
        return Node(Form.ASSIGN, "", (direct, node.children[1])) if node.children[1:] else direct

    def _is_same_call(self, old: Node, new: Node) -> bool:
        """The parameters that the function has kept are given the same values."""
        for each in self.signatures.get((old.called, new.called), [])[:20]:
            before, after = arguments(old, each.old), arguments(new, each.new)
            rest = _others(old, before), _others(new, after)
            kept = each.kept.items()
            pairs = [(before.get(a.name, a.value), after.get(b.name, b.value)) for a, b in kept]
            pairs += [*zip(*rest, strict=False), (old.children[0], new.children[0])]
            if len(rest[0]) == len(rest[1]) and all(self.is_same(*pair) for pair in pairs):
                return True
        return False


def _others(call: Node, given: dict[str, Node]) -> list[Node]:
    """The arguments that no named parameter takes."""
    values = ((n, n.children[0] if n.form is Form.KEYWORD else n) for n in call.children[1:])
    return [argument for argument, value in values if value not in given.values()]


def equivalences_of(match: Match, signatures: list[SignatureChange]) -> Equivalences:
    found = Equivalences()
    for old, new in match.containers.items():
        if _word(old) != _word(new):
            found.renames.add((_word(old), _word(new)))
        is_moved = old.parent and match.containers.get(old.parent) is not new.parent
        if is_moved or old.module.name != new.module.name:
            found.moved.add(_word(old))
    for signature in signatures:
        _add_function(found, signature, match)
    return found


def _add_function(found: Equivalences, signature: SignatureChange, match: Match) -> None:
    old, new = signature.old, signature.new
    if old.name != new.name:
        found.renames.add((old.name, new.name))
    is_moved = match.containers.get(old.owner) is not new.owner
    if is_moved or ("static" in old.modifiers) != ("static" in new.modifiers):
        found.moved.add(old.name)
    if old.parameter_names != new.parameter_names:
        found.signatures.setdefault((old.name, new.name), []).append(signature)
        if old.is_constructor:
            found.signatures.setdefault((old.owner.name, new.owner.name), []).append(signature)


def _word(container: Container) -> str:
    """As code refers to it."""
    return container.name if container.parent else PurePosixPath(container.name).stem
