"""Explains each commit of a git range, and sums up each author's work."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path, PurePosixPath

from unknot.analysis.explain.findings import Explanation, Finding, Skipped
from unknot.analysis.explain.git import Blob, Commit, Repository
from unknot.analysis.explain.languages import MAX_FILE_BYTES, decoded, language_of
from unknot.analysis.explain.versions import explain
from unknot.core.errors import SourceError
from unknot.core.limits import KIB

Explained = tuple[Commit, Explanation]


@dataclass(frozen=True)
class Author:
    name: str
    email: str
    commits: int
    refactorings: int
    behavior_changes: int
    refactored_lines: int
    """Lines that only refactorings touch."""
    changed_lines: int
    """Lines whose behaviour changed, whether or not they were refactored as well."""
    types: dict[str, int]


def explain_range(folder: Path, revisions: str) -> Iterator[Explained]:
    repository = Repository(folder)
    sources = lru_cache(maxsize=2)(repository.sources)
    for commit in repository.commits(revisions):
        yield commit, _explain_commit(repository, sources(commit.parent), sources(commit.id))


def _explain_commit(
    repository: Repository, old: Mapping[str, Blob], new: Mapping[str, Blob]
) -> Explanation:
    """Reads the files that changed, and the headers that they include."""
    unread: dict[str, str] = {}
    changed = {path for path in {*old, *new} if old.get(path) != new.get(path)}
    before, after = (_texts(repository, side, changed, unread) for side in (old, new))
    included = _included([*before.values(), *after.values()])
    headers = {path for path in new.keys() - changed if PurePosixPath(path).name in included}
    kept = _texts(repository, new, headers, unread)
    sides = (
        {k: v for k, v in (side | kept).items() if k not in unread} for side in (before, after)
    )
    found = explain(*sides)
    return replace(found, skipped=(*(Skipped(*each) for each in unread.items()), *found.skipped))


def _included(texts: Iterable[str]) -> set[str]:
    pattern = re.compile(r'^[ \t]*#[ \t]*include[ \t]*["<]([^">\n]+)', re.MULTILINE)
    return {PurePosixPath(path).name for text in texts for path in pattern.findall(text)}


def _texts(
    repository: Repository, files: Mapping[str, Blob], wanted: set[str], unread: dict[str, str]
) -> dict[str, str]:
    """Notes in `unread` why a file cannot be had."""
    paths = sorted(wanted & files.keys())
    reason = f"it is larger than the limit of {MAX_FILE_BYTES // KIB} KiB"
    unread |= {path: reason for path in paths if files[path].size > MAX_FILE_BYTES}
    paths = [path for path in paths if path not in unread]
    found = {}
    for path, data in zip(paths, repository.read([files[path] for path in paths]), strict=True):
        try:
            found[path] = decoded(data, language_of(path))
        except SourceError as error:
            unread[path] = str(error)
    return found


def by_author(history: Sequence[Explained]) -> list[Author]:
    """One address is one author, as `.mailmap` gives it."""
    groups: dict[str, list[Explained]] = defaultdict(list)
    for commit, explanation in history:
        groups[commit.email.casefold() or commit.author].append((commit, explanation))
    return sorted(map(_author, groups.values()), key=lambda each: each.name.casefold())


def _author(work: Sequence[Explained]) -> Author:
    found = [explanation for _, explanation in work]
    lines = [(_lines(each.refactorings), _lines(each.behavior_changes)) for each in found]
    types = Counter(str(one.type) for each in found for one in each.refactorings)
    return Author(
        name=work[-1][0].author,
        email=work[-1][0].email,
        commits=len(work),
        refactorings=types.total(),
        behavior_changes=sum(len(each.behavior_changes) for each in found),
        refactored_lines=sum(len(refactored - changed) for refactored, changed in lines),
        changed_lines=sum(len(changed) for _, changed in lines),
        types=dict(types.most_common()),
    )


def _lines(findings: Iterable[Finding]) -> set[tuple[bool, str, int]]:
    """In the new version; for what was removed, in the old."""
    return {
        (bool(each.after), place.file, line)
        for each in findings
        for place in each.after or each.before
        for line in place.lines
    }
