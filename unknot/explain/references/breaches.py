"""A use that a refactoring left behind, and the refactorings that it disproves."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from unknot.explain.equivalences import SignatureChange
from unknot.explain.findings import ChangeType, Finding, Place, RefactoringType, explained, mistake
from unknot.explain.model import Function


@dataclass(frozen=True)
class Breach:
    text: str
    place: Place
    scope: str
    why: str
    disproves: Callable[[Finding], bool]
    was: Place | None = None
    """What the old version had for it to reach."""


def nothing(_: Finding) -> bool:
    """For a use that may be of something else."""
    return False


def of_name(word: str) -> Callable[[Finding], bool]:
    """The refactorings that gave, took or moved this name."""

    def disproves(found: Finding) -> bool:
        is_of_a_name = found.type.startswith(_OF_NAMES)
        return is_of_a_name and any(p.name == word for p in (*found.before, *found.after))

    return disproves


_OF_NAMES = (
    "Rename",
    "Move",
    "Extract",
    "Inline",
    "Remove Parameter",
    "Encapsulate",
    "Replace",
    "Pu",
)


def of_signature(change: SignatureChange, with_names: bool) -> Callable[[Finding], bool]:
    """The refactorings that changed how a function is called. Renames count only `with_names`."""

    def disproves(found: Finding) -> bool:
        if found.scope not in (change.old.title, change.new.title):
            return False
        if found.type is RefactoringType.RENAME_PARAMETER:
            return with_names
        return "Parameter" in found.type or found.type.endswith("Method Annotation")

    return disproves


def of_modifiers(function: Function) -> Callable[[Finding], bool]:
    return lambda found: found.type.endswith("Method Modifier") and found.scope == function.title


def with_breaches(findings: Sequence[Finding], breaches: Iterable[Breach]) -> list[Finding]:
    """Each breach is a behaviour change, or the reason for one that its line has already."""
    refactorings = [each for each in findings if isinstance(each.type, RefactoringType)]
    changes = [each for each in findings if isinstance(each.type, ChangeType)]
    marked = {
        (p.file, line): at
        for at, each in enumerate(changes)
        for p in each.after
        for line in p.lines
    }
    told = set()
    for breach in breaches:
        refactorings = [each for each in refactorings if not breach.disproves(each)]
        at = marked.setdefault((breach.place.file, breach.place.start), len(changes))
        if at == len(changes):
            before = [breach.was] if breach.was else []
            changes.append(mistake(breach.text, breach.why, before, [breach.place], breach.scope))
        elif at not in told and changes[at].after == (breach.place,):
            changes[at] = explained(changes[at], breach.why)
        told.add(at)
    return refactorings + changes
