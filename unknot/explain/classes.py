"""What happened to classes and modules as wholes."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from unknot.explain.attributes import Attribute
from unknot.explain.declarations import compare_declarations
from unknot.explain.findings import Finding, RefactoringType, finding
from unknot.explain.matching.programs import Match
from unknot.explain.model import Container, ContainerKind

_EXTRACTIONS = {
    "Pull Up": RefactoringType.EXTRACT_SUPERCLASS,
    "Push Down": RefactoringType.EXTRACT_SUBCLASS,
    None: RefactoringType.EXTRACT_CLASS,
}


def compare_containers(old: Container, new: Container, match: Match) -> Iterator[Finding]:
    if kind := _kind_of_change(old, new, match):
        names = (
            c.title if kind is RefactoringType.RENAME_CLASS else _address(c) for c in (old, new)
        )
        yield finding(kind, " to ".join(names), [old.place], [new.place])
    if old.is_class and new.is_class:
        yield from compare_declarations(old, new, "Class", new.title)
        if old.kind is not new.kind:
            kind = RefactoringType.CHANGE_TYPE_DECLARATION_KIND
            yield finding(kind, f"{old.kind} to {new.kind}", [old.place], [new.place], new.title)


def _address(container: Container) -> str:
    return f"{container.title} of {container.place.file}" if container.parent else container.title


def _kind_of_change(old: Container, new: Container, match: Match) -> RefactoringType | None:
    """As in RefactoringMiner, a module counts as a class."""
    if old.kind is ContainerKind.MODULE:
        names = {each.name.rpartition("/")[2] for each in (old, new)}
        is_moved, is_renamed = old.name != new.name, len(names) > 1
        if not (old.functions or old.attributes or old.code.block):
            return None
    elif old.is_class and old.parent and new.parent:
        is_top = not old.parent.is_class and old.parent.kind is not ContainerKind.FUNCTION
        is_moved = match.containers.get(old.parent) is not new.parent or (
            is_top and old.module.name != new.module.name
        )
        is_renamed = old.name != new.name
    else:
        return None
    if is_moved:
        return RefactoringType.MOVE_AND_RENAME_CLASS if is_renamed else RefactoringType.MOVE_CLASS
    return RefactoringType.RENAME_CLASS if is_renamed else None


def reshaped(
    match: Match, moves: Sequence[tuple[Attribute, Attribute]]
) -> Iterator[tuple[Container, Finding]]:
    """Classes that were made from the members of others, or dissolved into one."""
    flows = [(a.owner, b.owner) for a, b in match.functions] + [(a.home, b.home) for a, b in moves]
    sources: dict[tuple[Container, RefactoringType], list[Container]] = defaultdict(list)
    for old, new in dict.fromkeys(flows):
        if not (old.is_class and new.is_class):
            continue
        direction = match.direction(old, new)
        if old in match.containers and new not in match.origins:
            sources[new, _EXTRACTIONS[direction]].append(old)
        elif old not in match.containers and new in match.origins and direction:
            what = f"{old.title} into {new.title}"
            yield old, finding(RefactoringType.COLLAPSE_HIERARCHY, what, [old.extent], [new.place])
    for (new, kind), olds in sources.items():
        what = f"{new.title} from {', '.join(old.title for old in olds)}"
        yield new, finding(kind, what, [old.place for old in olds], [new.extent])
