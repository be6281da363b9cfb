"""Matches two versions of a program: its containers, and then the functions in them."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence

from unknot.analysis.explain.matching import functions
from unknot.analysis.explain.matching.candidates import (
    best_pairs,
    equal_pairs,
    likely_pairs,
    overlap,
)
from unknot.analysis.explain.model import Container, Function, Kind, base_name


class Side:
    """One version: the files that changed, and what the others say about inheritance."""

    def __init__(self, modules: Sequence[Container], context: Sequence[Container]) -> None:
        self.modules = modules
        self.containers = [each for module in modules for each in module.family()]
        self.functions = [function for each in self.containers for function in each.functions]
        self._bases: dict[str, set[str]] = defaultdict(set)
        for each in (*self.containers, *(c for module in context for c in module.family())):
            self._bases[each.name].update(map(base_name, each.bases))

    def ancestors(self, container: Container) -> set[str]:
        found, waiting = set[str](), set(map(base_name, container.bases))
        while waiting:
            found |= waiting
            waiting = {base for each in waiting for base in self._bases.get(each, ())} - found
        return found


class Match:
    def __init__(self, old: Side, new: Side) -> None:
        self.old, self.new = old, new
        self.containers: dict[Container, Container] = {}
        self.origins: dict[Container, Container] = {}
        self.functions: list[tuple[Function, Function]] = []
        """A method that is pulled up or pushed down may be in several pairs."""
        self._matched: set[Function] = set()
        self._pair(equal_pairs(old.modules, new.modules, lambda each: each.name))
        self._pair_by_members(Kind.MODULE)
        self._pair_by_members(Kind.CLASS)
        self._pair_in_hierarchy()
        self._pair_functions(functions.across_containers(*self._free_functions()).items())

    @property
    def removed(self) -> list[Function]:
        return [each for each in self.old.functions if each not in self._matched]

    @property
    def added(self) -> list[Function]:
        return [each for each in self.new.functions if each not in self._matched]

    def is_above(self, new: Container, old: Container) -> bool:
        """What was in `old` is inherited from `new`."""
        if not (new.is_class and old.is_class) or self.containers.get(old) is new:
            return False
        if heir := self.containers.get(old):
            return new.name in self.new.ancestors(heir)
        return new in self.origins and self.origins[new].name in self.old.ancestors(old)

    def is_below(self, new: Container, old: Container) -> bool:
        if not (new.is_class and old.is_class) or self.containers.get(old) is new:
            return False
        if base := self.containers.get(old):
            return base.name in self.new.ancestors(new)
        return new in self.origins and old.name in self.old.ancestors(self.origins[new])

    def _pair(self, pairs: dict[Container, Container]) -> None:
        for old, new in pairs.items():
            if old in self.containers or new in self.origins:
                continue
            self.containers[old], self.origins[new] = new, old
            self._pair(
                equal_pairs(old.children, new.children, lambda each: (each.name, each.is_class))
            )
            free = ([f for f in side.functions if f not in self._matched] for side in (old, new))
            self._pair_functions(functions.in_one_container(*free).items())

    def _pair_functions(self, pairs: Iterable[tuple[Function, Function]]) -> None:
        for old, new in pairs:
            self.functions.append((old, new))
            self._matched |= {old, new}
            if old.inner and new.inner:
                self._pair({old.inner: new.inner})

    def _pair_by_members(self, kind: Kind) -> None:
        def is_free(each: Container) -> bool:
            is_wanted = each.is_class if kind is Kind.CLASS else each.kind is kind
            return is_wanted and each not in self.containers and each not in self.origins

        old, new = (list(filter(is_free, side.containers)) for side in (self.old, self.new))
        pairs = likely_pairs(old, new, lambda each: [each.name, *_members(each), *_contents(each)])
        self._pair(best_pairs((_likeness(a, b), a, b) for a, b in pairs))

    def _pair_in_hierarchy(self) -> None:
        added = defaultdict(list)
        for function in self.added:
            added[function.name].append(function)
        self._pair_functions(
            [
                (old, new)
                for old in self.removed
                for new in added[old.name] * (not old.is_constructor)
                if self.is_above(new.owner, old.owner) or self.is_below(new.owner, old.owner)
                if functions.as_moved(old, new)
            ]
        )

    def _free_functions(self) -> tuple[list[Function], list[Function]]:
        return self.removed, self.added


def _members(container: Container) -> Iterator[Hashable]:
    yield from ("()" + each.name for each in container.functions if not each.is_constructor)
    yield from container.attributes
    for child in container.children:
        yield from _members(child) if child.kind is Kind.NAMESPACE else [child.name]


def _contents(container: Container) -> Iterator[Hashable]:
    for each in container.family():
        for function in (each.code, *each.functions):
            yield from (part.label for s in function.body.all for part in s.parts if part.label)


def _likeness(old: Container, new: Container) -> float:
    if (old.kind is Kind.ENUM) != (new.kind is Kind.ENUM):
        return 0
    members = overlap(_members(old), _members(new))
    contents = overlap(_contents(old), _contents(new))
    same_name = old.name.rpartition("/")[2] == new.name.rpartition("/")[2]
    if not any(_contents(old)) and not any(_contents(new)):
        is_empty = not any(_members(old)) and not any(_members(new))
        contents = members or float(is_empty and old.is_class and old.bases == new.bases)
    if not any(_members(old)) and not any(_members(new)):
        members = contents
    score = members + contents + same_name / 2
    return score * (members + contents >= (0.6 if same_name else 1.1))
