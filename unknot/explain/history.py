"""Explains each commit of a git range, and sums up each author's work."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path, PurePosixPath

from rapidfuzz.distance import Indel

from unknot.core.errors import SourceError
from unknot.core.git import Blob, GitCommit, GitRepository
from unknot.core.limits import KIB
from unknot.core.source import plain_text
from unknot.explain.findings import Explanation, Finding
from unknot.explain.versions import MAX_FILE_BYTES, decoded, explain
from unknot.program.languages import language_of

_Line = tuple[bool, str, int]
"""Whether it is in the new version, its file and its number."""


@dataclass(frozen=True)
class Explained:
    commit: GitCommit
    explanation: Explanation
    refactored_lines: int
    """Lines that only refactorings touch."""
    changed_lines: int
    """Lines whose behaviour changed, whether or not they were refactored as well."""


@dataclass(frozen=True)
class Author:
    name: str
    email: str
    commits: int
    refactorings: int
    behavior_changes: int
    refactored_lines: int
    changed_lines: int
    types: dict[str, int]


def explain_range(folder: Path, revisions: str) -> Iterator[Explained]:
    repository = GitRepository.working_copy(folder)
    sources = lru_cache(maxsize=2)(lambda commit: repository.files(commit, language_of))
    for commit in repository.commits(revisions):
        yield _explain_commit(repository, commit, sources(commit.parent), sources(commit.id))


def _explain_commit(
    repository: GitRepository, commit: GitCommit, old: Mapping[str, Blob], new: Mapping[str, Blob]
) -> Explained:
    """Reads the files that changed, and the headers that they include."""
    unread: dict[str, str] = {}
    changed = {path for path in {*old, *new} if old.get(path) != new.get(path)}
    before, after = (_texts(repository, side, changed, unread) for side in (old, new))
    included = _included([*before.values(), *after.values()])
    headers = {path for path in new.keys() - changed if PurePosixPath(path).name in included}
    kept = _texts(repository, new, headers, unread)
    found = explain(before | kept, after | kept, unread)
    edited = _edited(before, after)
    other = _lines(found.behavior_changes, edited)
    return Explained(commit, found, len(_lines(found.refactorings, edited) - other), len(other))


def _included(texts: Iterable[str]) -> set[str]:
    pattern = re.compile(r'^[ \t]*#[ \t]*include[ \t]*["<]([^">\n]+)', re.MULTILINE)
    return {PurePosixPath(path).name for text in texts for path in pattern.findall(text)}


def _texts(
    repository: GitRepository, files: Mapping[str, Blob], wanted: set[str], unread: dict[str, str]
) -> dict[str, str]:
    """Notes in `unread` why a file cannot be had."""
    paths = sorted(wanted & files.keys())
    reason = f"it is larger than the limit of {MAX_FILE_BYTES // KIB} KiB"
    unread |= {path: reason for path in paths if files[path].size > MAX_FILE_BYTES}
    paths = [path for path in paths if path not in unread]
    found = {}
    for path, data in zip(paths, repository.read([files[path].id for path in paths]), strict=True):
        try:
            found[path] = decoded(data, language_of(path))
        except SourceError as error:
            unread[path] = str(error)
    return found


def by_author(history: Sequence[Explained]) -> list[Author]:
    """One address is one author, as `.mailmap` gives it."""
    groups: dict[str, list[Explained]] = defaultdict(list)
    for each in history:
        groups[each.commit.email.casefold() or each.commit.author].append(each)
    return sorted(map(_author, groups.values()), key=lambda each: each.name.casefold())


def _author(work: Sequence[Explained]) -> Author:
    types = Counter(str(one.type) for each in work for one in each.explanation.refactorings)
    return Author(
        name=work[-1].commit.author,
        email=work[-1].commit.email,
        commits=len(work),
        refactorings=types.total(),
        behavior_changes=sum(len(each.explanation.behavior_changes) for each in work),
        refactored_lines=sum(each.refactored_lines for each in work),
        changed_lines=sum(each.changed_lines for each in work),
        types=dict(types.most_common()),
    )


def _edited(before: Mapping[str, str], after: Mapping[str, str]) -> set[_Line]:
    """The lines that a diff shows, without the blank ones."""
    found: set[_Line] = set()
    for path in {*before, *after}:
        old, new = (plain_text(side.get(path, "")).split("\n") for side in (before, after))
        for edit in Indel.editops(old, new):
            is_new = edit.tag == "insert"
            at = edit.dest_pos if is_new else edit.src_pos
            if (new if is_new else old)[at].strip():
                found.add((is_new, path, at + 1))
    return found


def _lines(findings: Iterable[Finding], edited: set[_Line]) -> set[_Line]:
    """In the new version; for what was removed, in the old. A finding has at least one."""
    found: set[_Line] = set()
    for each in findings:
        places = each.after or each.before
        lines = [(bool(each.after), place.file, line) for place in places for line in place.lines]
        found.update(edited.intersection(lines) or lines[:1])
    return found
