"""Which function became which."""

from collections.abc import Hashable, Iterator, Sequence

from rapidfuzz.distance import Indel

from unknot.explain.matching.candidates import best_pairs, equal_pairs, likely_pairs
from unknot.explain.matching.statements import Mapping
from unknot.explain.model import Body, ContainerKind, Function
from unknot.explain.trees import Form, name

Pairs = dict[Function, Function]


def in_one_container(old: Sequence[Function], new: Sequence[Function]) -> Pairs:
    """By signature, then by name and body."""
    pairs = equal_pairs(old, new, _signature)
    taken = {*pairs, *pairs.values()}
    old, new = ([each for each in side if each not in taken] for side in (old, new))
    known = {each.name for each in old}
    added = {each.name: each for each in new if each.name not in known}
    kept = [(_as_kept(a, b, added), a, b) for a, b in _same_names(old, new)]
    others = ((a, b) for a, b in likely_pairs(old, new, features) if _key(a) != _key(b))
    return pairs | best_pairs([*kept, *((_as_renamed(a, b), a, b) for a, b in others)])


def across_containers(old: Sequence[Function], new: Sequence[Function]) -> Pairs:
    return best_pairs((as_moved(a, b), a, b) for a, b in likely_pairs(old, new, features))


def features(function: Function) -> Iterator[Hashable]:
    yield "name", function.name
    yield "doc", function.doc
    for statement in function.body.all:
        yield statement.node
        yield from (part.label for part in statement.parts)


def _key(function: Function) -> str:
    return "" if function.is_constructor else function.name


def _signature(function: Function) -> Hashable:
    parameters = tuple((each.name, each.type) for each in function.parameters)
    accessor = [each.name for each in function.annotations if each.name.endswith(".deleter")]
    return _key(function), parameters, "const" in function.modifiers, *accessor


def _same_names(old: list[Function], new: list[Function]) -> Iterator[tuple[Function, Function]]:
    by_name: dict[str, tuple[list[Function], list[Function]]] = {}
    for side, functions in enumerate((old, new)):
        for function in functions:
            by_name.setdefault(_key(function), ([], []))[side].append(function)
    for sides in by_name.values():
        yield from likely_pairs(*sides, features)


def _whole(function: Function) -> Body:
    """With the statements of its nested functions."""
    nested = function.inner.all_functions() if function.inner else []
    statements = [statement for each in (function, *nested) for statement in each.block]
    return Body(statements) if nested else function.body


class _Similarity:
    def __init__(self, old: Function, new: Function) -> None:
        parameters = [name(each.name) for each in (*old.parameters, *new.parameters)]
        found = Mapping(_whole(old), _whole(new), parameters)
        self.sizes = len(found.old.all), len(found.new.all)
        self.parts = sum(len(each.parts) for each in found.old.all)
        self.mapped = sum(strength > 0 for strength in found.strength.values())
        self.exact = sum(strength == 1 for strength in found.strength.values())
        self.share = 2 * sum(found.strength.values()) / (sum(self.sizes) or 1)
        self.words = Indel.normalized_similarity(
            *(
                [w for s in side.all for w in found.masked(s.node).words()]
                for side in (found.old, found.new)
            )
        )
        self.names = Indel.normalized_similarity(old.name.lower(), new.name.lower())
        self.has_parameters = bool(old.parameters)
        self.same_doc = bool(old.doc) and old.doc == new.doc
        self.same_parameters = old.parameter_names == new.parameter_names
        self.is_stub = (
            all(s.node.form is Form.JUMP or len(s.parts) < 3 for s in found.old.all)
            and max(self.sizes) <= 1
        )

    @property
    def score(self) -> float:
        score = self.share + self.words / 2 + self.names / 4 + (0.1 if self.same_doc else 0)
        if self.same_parameters:
            score += 0.4 if self.has_parameters else 0.1
        return score


def _as_kept(old: Function, new: Function, added: dict[str, Function]) -> float:
    """A name counts for half a body; for more if it calls a new function that may have the body."""
    calls = {part.called for statement in new.body.all for part in statement.parts}
    helpers = [added[each] for each in calls if each in added]
    is_shorter = len(new.body.all) < len(old.body.all)
    took_over = any(
        each.parameter_names == old.parameter_names != new.parameter_names for each in helpers
    )
    return (
        _Similarity(old, new).score + 0.5 + (1 if is_shorter and helpers and not took_over else 0)
    )


def _as_renamed(old: Function, new: Function) -> float:
    found = _Similarity(old, new)
    most, least = max(found.sizes), min(found.sizes)
    if old.is_constructor != new.is_constructor:
        has_evidence = found.same_parameters or found.exact > 2
        is_alike = found.share >= 0.8 and has_evidence and not found.is_stub
    elif found.is_stub:
        is_in_place = found.same_parameters and _is_in_place(old, new)
        has_hint = found.same_doc or found.names >= 0.5 or is_in_place
        is_alike = most == least == found.mapped and has_hint
    else:
        is_most = 2 * found.mapped > most or (found.mapped == least and 3 * found.mapped > most)
        is_alike = is_most and found.share >= 0.4
    return found.score if is_alike else 0


def _is_in_place(old: Function, new: Function) -> bool:
    def neighbours(function: Function) -> tuple[str, str]:
        names = ["", *(each.name for each in function.owner.functions), ""]
        at = function.owner.functions.index(function)
        return names[at], names[at + 2]

    return any(a == b for a, b in zip(neighbours(old), neighbours(new), strict=True))


def as_moved(old: Function, new: Function) -> float:
    if old.is_constructor or new.is_constructor:
        return 0
    found = _Similarity(old, new)
    if old.name == new.name:
        is_alike = 2 * found.mapped > max(found.sizes) or not any(found.sizes)
        return found.score + 1 if is_alike and not old.name.startswith("__") else 0
    is_nested = ContainerKind.FUNCTION in (old.owner.kind, new.owner.kind)
    if is_nested and old.owner.module.name != new.owner.module.name:
        return 0
    is_evidence = found.exact > 1 or found.names >= 0.6 or (found.exact and found.parts >= 8)
    return found.score if not found.is_stub and found.share >= 0.7 and is_evidence else 0
