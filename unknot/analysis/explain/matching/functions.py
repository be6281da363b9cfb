"""Which function became which."""

from collections.abc import Hashable, Iterator, Sequence

from rapidfuzz.distance import Indel

from unknot.analysis.explain.matching.candidates import best_pairs, equal_pairs, likely_pairs
from unknot.analysis.explain.matching.statements import Mapping
from unknot.analysis.explain.model import Body, Function
from unknot.analysis.explain.trees import Form, called, name, words

Pairs = dict[Function, Function]


def in_one_container(old: Sequence[Function], new: Sequence[Function]) -> Pairs:
    """By signature, then by name, then by body."""
    pairs = equal_pairs(old, new, _signature)
    old, new = _rest(old, new, pairs)
    namesakes = _namesakes(old, new)
    scored = [(_as_renamed(a, b), a, b) for a, b in likely_pairs(old, new, features)]
    scored = [each for each in scored if each[1].name != each[2].name]
    return pairs | best_pairs([*((_as_kept(a, b), a, b) for a, b in namesakes), *scored])


def across_containers(old: Sequence[Function], new: Sequence[Function]) -> Pairs:
    return best_pairs((as_moved(a, b), a, b) for a, b in likely_pairs(old, new, features))


def features(function: Function) -> Iterator[Hashable]:
    yield "name", function.name
    yield "doc", function.doc
    for statement in function.body.all:
        yield statement.node
        yield from (part.label for part in statement.parts)


def _rest(
    old: Sequence[Function], new: Sequence[Function], pairs: Pairs
) -> tuple[list[Function], list[Function]]:
    taken = set(pairs.values())
    return [each for each in old if each not in pairs], [each for each in new if each not in taken]


def _key(function: Function) -> str:
    return "" if function.is_constructor else function.name


def _signature(function: Function) -> Hashable:
    parameters = tuple((each.name, each.type) for each in function.parameters)
    accessor = [each.name for each in function.annotations if each.name.endswith(".deleter")]
    return _key(function), parameters, "const" in function.modifiers, *accessor


def _namesakes(old: list[Function], new: list[Function]) -> Iterator[tuple[Function, Function]]:
    by_name: dict[str, tuple[list[Function], list[Function]]] = {}
    for side, functions in enumerate((old, new)):
        for function in functions:
            by_name.setdefault(_key(function), ([], []))[side].append(function)
    for sides in by_name.values():
        yield from likely_pairs(*sides, features)


def _whole(function: Function) -> Body:
    """With the statements of its nested functions."""
    nested = (
        [f for home in function.inner.family() for f in home.functions] if function.inner else []
    )
    return (
        Body([s for each in (function, *nested) for s in each.block]) if nested else function.body
    )


class _Likeness:
    def __init__(self, old: Function, new: Function) -> None:
        parameters = [name(each.name) for each in (*old.parameters, *new.parameters)]
        found = Mapping(_whole(old), _whole(new), parameters)
        self.sizes = len(found.old.all), len(found.new.all)
        self.mapped = sum(strength > 0 for strength in found.strength.values())
        self.exact = sum(strength == 1 for strength in found.strength.values())
        self.share = 2 * sum(found.strength.values()) / (sum(self.sizes) or 1)
        self.words = Indel.normalized_similarity(
            *(
                [w for s in side.all for w in words(found.masked(s.node))]
                for side in (found.old, found.new)
            )
        )
        self.names = Indel.normalized_similarity(old.name.lower(), new.name.lower())
        self.same_doc = bool(old.doc) and old.doc == new.doc
        self.same_parameters = [p.name for p in old.parameters] == [p.name for p in new.parameters]
        self.is_stub = (
            all(s.node.form is Form.JUMP or len(s.parts) < 3 for s in found.old.all)
            and max(self.sizes) <= 1
        )

    @property
    def score(self) -> float:
        return (
            self.share
            + self.words / 2
            + self.names / 4
            + (self.same_doc + self.same_parameters) / 10
        )


def _as_kept(old: Function, new: Function) -> float:
    """A name counts for as much as half a body, and for all of it if the body is still called."""
    calls = {called(part) for statement in new.body.all for part in statement.parts}
    delegates = len(new.body.all) < len(old.body.all) and any(
        f.name in calls for f in new.owner.functions
    )
    return _Likeness(old, new).score + 0.75 + delegates


def _as_renamed(old: Function, new: Function) -> float:
    if old.is_constructor != new.is_constructor:
        return 0
    found = _Likeness(old, new)
    if found.is_stub:
        hints = (
            found.same_doc
            + (found.names >= 0.5)
            + (found.same_parameters and _is_in_place(old, new))
        )
        return found.score * (found.sizes[0] == found.sizes[1] == found.mapped and hints >= 1)
    is_most = 2 * found.mapped > max(found.sizes) or (
        found.mapped == min(found.sizes) and 3 * found.mapped > max(found.sizes)
    )
    return found.score * (is_most and found.share >= 0.4)


def _is_in_place(old: Function, new: Function) -> bool:
    def neighbours(function: Function) -> tuple[str, str]:
        names = ["", *(each.name for each in function.owner.functions), ""]
        at = function.owner.functions.index(function)
        return names[at], names[at + 2]

    return any(a == b for a, b in zip(neighbours(old), neighbours(new), strict=True))


def as_moved(old: Function, new: Function) -> float:
    if old.is_constructor or new.is_constructor:
        return 0
    found = _Likeness(old, new)
    if old.name == new.name:
        is_alike = 2 * found.mapped > max(found.sizes) or not any(found.sizes)
        return (found.score + 1) * (is_alike and not old.name.startswith("__"))
    return found.score * (not found.is_stub and found.share >= 0.7)
