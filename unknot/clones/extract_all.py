"""Extracting every recommended duplicate of a project, one after another."""

from collections.abc import Iterator, Mapping

from unknot.clones.extract import Declined, Extraction, extract_finding
from unknot.clones.groups import CloneGroup
from unknot.clones.index import Index


def extract_all(
    index: Index, context: Mapping[str, str], touching: set[str] | None = None
) -> Iterator[tuple[CloneGroup, Extraction | Declined]]:
    """Updates `index` as it goes. `context` holds the project's other files, which only get read.

    With `touching`, only those with a copy in one of these files are tried.
    """
    tried: set[tuple[str, ...]] = set()
    changed: set[str] | None = None
    while changed is None or changed:
        changed = set()
        for finding in index.findings(touching):
            moved = any(each.file in changed for each in finding.fragments)
            if moved or not finding.recommended:
                continue
            files = {**context, **index.files}
            if (key := _text(files, finding)) in tried:
                continue
            tried.add(key)
            outcome = _attempt(files, finding)
            for file, code in outcome.files.items() if isinstance(outcome, Extraction) else ():
                index.update(file, code)
                changed.add(file)
            yield finding, outcome


def _attempt(files: Mapping[str, str], finding: CloneGroup) -> Extraction | Declined:
    try:
        done = extract_finding(files, finding)
    except Declined as refusal:
        return refusal
    if done.lines_saved <= 0:
        return Declined(f"{finding.fragments[0]}: the function and its calls would be no shorter")
    return done


def _text(files: Mapping[str, str], finding: CloneGroup) -> tuple[str, ...]:
    spans = ((each.file, slice(each.start - 1, each.end)) for each in finding.fragments)
    return tuple(file + "\n".join(files[file].split("\n")[span]) for file, span in spans)
