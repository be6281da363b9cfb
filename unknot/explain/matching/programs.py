"""Matches two versions of a program: its containers, and then the functions in them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Literal

from unknot.explain.matching import functions
from unknot.explain.matching.containers import by_contents, by_name
from unknot.explain.model import Container, ContainerKind, Function, base_name

Direction = Literal["Pull Up", "Push Down"]


class Snapshot:
    """One version: the files that changed, and what the others say about inheritance."""

    def __init__(self, modules: Sequence[Container], context: Sequence[Container]) -> None:
        self.modules, self.context = modules, context
        self.containers = [each for module in modules for each in module.subtree()]
        self.functions = [function for module in modules for function in module.all_functions()]
        self._bases: dict[str, set[str]] = defaultdict(set)
        for each in (*self.containers, *(c for module in context for c in module.subtree())):
            self._bases[each.name].update(map(base_name, each.bases))

    def ancestors(self, container: Container) -> set[str]:
        found, waiting = set[str](), set(map(base_name, container.bases))
        while waiting:
            found |= waiting
            waiting = {base for each in waiting for base in self._bases.get(each, ())} - found
        return found


class Match:
    def __init__(self, old: Snapshot, new: Snapshot) -> None:
        self.old, self.new = old, new
        self.containers: dict[Container, Container] = {}
        self.origins: dict[Container, Container] = {}
        self.functions: list[tuple[Function, Function]] = []
        """A method that is pulled up or pushed down may be in several pairs."""
        self._matched: set[Function] = set()
        self._pair(by_name(old.modules, new.modules))
        self._pair_by_members(ContainerKind.MODULE)
        self._pair_by_members(ContainerKind.CLASS)
        self._pair_in_hierarchy()
        self._pair_functions(functions.across_containers(self.removed, self.added).items())

    @property
    def removed(self) -> list[Function]:
        return [each for each in self.old.functions if each not in self._matched]

    @property
    def added(self) -> list[Function]:
        return [each for each in self.new.functions if each not in self._matched]

    def direction(self, old: Container, new: Container) -> Direction | None:
        """Of a member's move from `old` to `new`, if one of these classes inherits the other."""
        if not (old.is_class and new.is_class) or self.containers.get(old) is new:
            return None
        if old in self.containers:
            version, source, target = self.new, self.containers[old], new
        elif new in self.origins:
            version, source, target = self.old, old, self.origins[new]
        else:
            return None
        if target.name in version.ancestors(source):
            return "Pull Up"
        return "Push Down" if source.name in version.ancestors(target) else None

    def _pair(self, pairs: dict[Container, Container]) -> None:
        for old, new in pairs.items():
            if old in self.containers or new in self.origins:
                continue
            self.containers[old], self.origins[new] = new, old
            if old.name != new.name:  # what was renamed may have been reorganised as well
                self._pair(by_contents(old.children, new.children))
            self._pair(by_name(old.children, new.children))
            free = ([f for f in side.functions if f not in self._matched] for side in (old, new))
            self._pair_functions(functions.in_one_container(*free).items())

    def _pair_functions(self, pairs: Iterable[tuple[Function, Function]]) -> None:
        for old, new in pairs:
            self.functions.append((old, new))
            self._matched |= {old, new}
            if old.inner and new.inner:
                self._pair({old.inner: new.inner})

    def _pair_by_members(self, kind: ContainerKind) -> None:
        def is_free(each: Container) -> bool:
            is_wanted = each.is_class if kind is ContainerKind.CLASS else each.kind is kind
            return is_wanted and each not in self.containers and each not in self.origins

        old, new = (list(filter(is_free, side.containers)) for side in (self.old, self.new))
        self._pair(by_contents(old, new))

    def _pair_in_hierarchy(self) -> None:
        added = defaultdict(list)
        for function in self.added:
            added[function.name].append(function)
        self._pair_functions(
            [
                (old, new)
                for old in self.removed
                for new in added[old.name]
                if not old.is_constructor and self.direction(old.owner, new.owner)
                if functions.as_moved(old, new)
            ]
        )
