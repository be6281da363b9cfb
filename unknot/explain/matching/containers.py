"""Which module, namespace or class became which."""

from collections.abc import Hashable, Iterator, Sequence
from functools import cache

from rapidfuzz.distance import Indel

from unknot.explain.matching.candidates import best_pairs, equal_pairs, likely_pairs, overlap
from unknot.explain.model import Container, ContainerKind, base_name

Pairs = dict[Container, Container]


def by_name(old: Sequence[Container], new: Sequence[Container]) -> Pairs:
    """Those with the same name, unless the contents of both are more like another's."""
    pairs = equal_pairs(old, new, lambda each: (each.name, each.is_class))
    if len(pairs) == min(len(old), len(new)):
        return pairs
    alike = by_contents(old, new)
    taken = set(alike.values())
    return {a: b for a, b in pairs.items() if alike.get(a, b) is b or b not in taken}


def by_contents(old: Sequence[Container], new: Sequence[Container]) -> Pairs:
    members = cache(lambda each: list(_members(each)))
    contents = cache(lambda each: list(_contents(each)))

    def score(a: Container, b: Container) -> float:
        shares = [overlap(f(a), f(b)) for f in (members, contents) if f(a) or f(b)]
        return _similarity(a, b, shares)

    pairs = likely_pairs(old, new, lambda each: [each.name, *members(each), *contents(each)])
    return best_pairs((score(a, b), a, b) for a, b in pairs)


def _members(container: Container) -> Iterator[Hashable]:
    yield from ("()" + each.name for each in container.functions if not each.is_constructor)
    yield from container.attributes
    for child in container.children:
        yield from _members(child) if child.kind is ContainerKind.NAMESPACE else [child.name]


def _contents(container: Container) -> Iterator[Hashable]:
    for each in container.subtree():
        for function in (each.code, *each.functions):
            yield from (part.label for s in function.body.all for part in s.parts if part.label)


def _similarity(old: Container, new: Container, shares: list[float]) -> float:
    """`shares` is what they have in common of members and of code, where there are any."""
    if old.is_class != new.is_class or (old.kind is ContainerKind.ENUM) != (
        new.kind is ContainerKind.ENUM
    ):
        return 0
    names = Indel.normalized_similarity(*(each.name.rpartition("/")[2] for each in (old, new)))
    same_bases = list(map(base_name, old.bases)) == list(map(base_name, new.bases))
    is_related = old.is_class and same_bases and old.module.name == new.module.name and names >= 0.5
    if not shares:
        return names if old.is_class and same_bases and (is_related or names == 1) else 0
    share = (shares[0] + 2 * shares[-1]) / 3
    needed = 0.3 if names == 1 else 0.4 if is_related else 0.55
    if share < needed and shares[-1] < 0.7:
        return 0
    return share + names / 8 + (1 / 8 if names == 1 else 0)
