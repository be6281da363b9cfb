"""Deleting a student from everything that a server and its courses hold."""

import os
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from unknot.core.cache import Cache
from unknot.core.errors import UnknotError
from unknot.core.settings import Settings
from unknot.core.writing import locked
from unknot.feedback.forgetting import forget_students
from unknot.finetune import catalogue
from unknot.importers import keys
from unknot.peers.consent import among, opt_in, opt_out_account, read_opt_outs
from unknot.peers.identities import Identity, folders_of, keys_folder
from unknot.serving.access.links import Links
from unknot.serving.access.people import Member
from unknot.serving.courses.catalog import Course
from unknot.serving.data import ServerData
from unknot.serving.deleted_authors import remember_deleted
from unknot.serving.jobs.records import Lane
from unknot.serving.refusals import ConflictError, NotFoundError
from unknot.serving.store.database import ServerEvent
from unknot.serving.store.tables import jobs
from unknot.serving.withdrawal import Withdrawal


@dataclass
class Erasure:
    user: str
    account: bool = False
    submissions: int = 0
    teams: int = 0
    """Folders of their teams, whose submissions go too."""
    jobs: int = 0
    answers: int = 0
    """Classmates' stored answers that drew on their code."""
    pairs: int = 0
    runs: int = 0
    """Evaluations that lose their rows, and stay. A preview counts all that may."""
    adapters: tuple[str, ...] = ()
    """These, as COURSE/NAME, learned from the student. They stay."""
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class _Work:
    """What the student has in one course."""

    course: Course
    links: Links
    names: Sequence[str]
    people: set[Identity]
    authors: frozenset[str]
    folders: list[Path]
    stored: Withdrawal


class Eraser:
    """From one course, or from all. An imported author who has no account can be named too.

    Whatever can be refused is refused on construction, before anything has changed.
    """

    def __init__(
        self, data: ServerData, user: str, only: Course | None, account_only: bool
    ) -> None:
        self._data, self._user = data, user
        self._account_only, self._exists = account_only, data.accounts.exists(user)
        attended = [member.course for member in data.accounts.members(user=user)]
        is_whole = only is None or (
            attended == [only.name] and not data.accounts.by_sign_on(user).administrator
        )
        self._course = only.name if only and not is_whole else None
        self._jobs = [jobs.c.user == user, jobs.c.lane != Lane.BATCH]
        if self._course:
            self._jobs.append(jobs.c.course == self._course)
        courses = [only] if only else data.catalog.courses.values()
        self._works = [work for course in courses if (work := self._find(course))]
        known = only.name in attended if only else self._exists
        if not (known or any(work.people for work in self._works) or self._has_traces()):
            hints = filter(None, {work.links.missing_keys for work in self._works})
            raise NotFoundError("; ".join([f"there is no user or author {user!r}", *hints]))

    def preview(self) -> Erasure:
        found = Erasure(self._user, account=self._exists and not self._course)
        found.jobs = len(self._data.history.ids(*self._jobs))
        for work in self._works:
            learned = catalogue.would_forget(work.course.folder, *work.authors)
            found.submissions += sum(1 for folder in work.folders for _ in folder.iterdir())
            found.teams += sum(folder.name in work.links.directory.teams for folder in work.folders)
            found.answers += len(work.stored.answers())
            found.runs += len(work.stored.evaluations()) if work.folders else 0
            found.pairs += learned.pairs
            found.adapters += tuple(f"{work.course.name}/{name}" for name in learned.adapters)
            if work.folders and (missing := work.links.missing_keys):
                found.notes += (f"they stay in map.csv and the ledger, because {missing}",)
        return found

    def erase(self, cache: Cache, settings: Settings) -> Erasure:
        """The links to their work go last, so an erasure that fails can be asked for again."""
        erasure, peers_folder = self.preview(), settings.peers.folder is not None
        erasure.runs = sum(work.stored.erase_rows(peers_folder) for work in self._works)
        for work in self._works:
            _erase_work(work, self._user)
        self._data.history.delete(*self._jobs)
        only = {"course": self._course} if self._course else {}
        self._data.opinions.forget(user=self._user, **only)
        self._data.database.mark(ServerEvent.CACHE_CLEARED)  # other servers follow when they tidy
        cache.clear()  # its keys do not say whose code an entry holds
        for work in self._works:
            _erase_names(work)
        if not self._course:
            self._data.history.disown(self._user)
        self._data.accounts.remove(self._user, self._course)
        self._data.database.forget_deleted()
        return erasure

    def _has_traces(self) -> bool:
        return self.preview() != Erasure(self._user, account=self._exists and not self._course)

    def _find(self, course: Course) -> _Work | None:
        links = self._data.links(course)
        if member := next((each for each in links.members if each.user == self._user), None):
            names, people = member.names, self._identify(member, links)
        else:
            names, people = (self._user,), links.directory.named(self._user)
            if not self._is_free(people, links):
                return None
        authors = folders_of(people) | {names[0]}
        folders = list(_folders(course.folder, authors))
        assignments = {folder.parent.parent.name for folder in folders}
        stored = Withdrawal(self._data, course, self._user, authors, assignments)
        stored.check_no_run_is_going()
        _check_no_import_is_going(course)
        return _Work(course, links, names, people, authors, folders, stored)

    def _identify(self, member: Member, links: Links) -> set[Identity]:
        if (doubt := links.doubt(member)) and not self._account_only:
            raise ConflictError(
                f"{doubt}. If they have no work, delete only the account: --account-only on the "
                "command line, or account_only=true in the API"
            )
        return links.only_theirs(member)

    def _is_free(self, people: set[Identity], links: Links) -> bool:
        """A user's name is not theirs as an author if the roster gives it to somebody else."""
        name = self._user
        users = links.users(people)
        certain = (each for each in links.members if not links.directory.is_ambiguous(each.names))
        owners = [
            each.user for each in certain if each.user in users or each.author.lower() == name
        ]
        if owners and not self._exists:
            raise ConflictError(f"{name} is the author of the account {owners[0]}; name that user")
        if not owners and links.directory.is_ambiguous([name]):
            raise ConflictError(f"{name} fits several people; give a pseudonym from map.csv")
        if among(links.directory.teams, [name]):
            raise ConflictError(f"{name} is a team; name one of its members, as map.csv lists them")
        return not owners


def _check_no_import_is_going(course: Course) -> None:
    if folder := keys_folder(course.folder):
        with locked(folder / "lock", f"an import is changing {course.name}; wait for it to end"):
            return


def _erase_work(work: _Work, user: str) -> None:
    catalogue.forget(work.course.folder, *work.authors)
    catalogue.remove_from_cards(work.course.folder, *work.authors)
    if work.folders:
        remember_deleted(work.course.folder, work.authors)
    try:
        # Looked for again, since saving an assignment moves its submissions.
        while folders := list(_folders(work.course.folder, work.authors)):
            for folder in folders:
                (Path.unlink if folder.is_symlink() else shutil.rmtree)(folder)
    except OSError as error:
        raise UnknotError(f"cannot delete from {work.course.name}: {error.strerror}") from error
    forget_students(work.course.folder, [user, *work.authors])
    work.stored.withdraw_answers()


def _erase_names(work: _Work) -> None:
    """From the opt-out list and the import's keys."""
    course = work.course.folder
    opt_in(course, *work.names, *work.authors, directory=work.links.directory)
    if not work.links.missing_keys and (folder := keys_folder(course)):
        imported = [(each.layout, each.key) for each in work.people if each.layout]
        keys.erase(folder, imported, [name for name in work.names if " " not in name])
    for name in read_opt_outs(course).unknown:
        if work.links.directory.named(name):  # a teammate, who now has no work to match
            opt_out_account(course, [name])


def _folders(course: Path, authors: frozenset[str]) -> Iterator[Path]:
    """Also in hidden folders, where deleted assignments and unfinished imports lie."""
    seen, importing = set(), course.resolve().with_name(f".{course.resolve().name}.importing")
    for root, folders, _ in chain(os.walk(course, followlinks=True), os.walk(importing)):
        if (real := os.path.realpath(root)) in seen or Path(root).name == ".git":
            folders.clear()
        elif Path(root).name.lower() == "submissions":
            yield from (Path(root, name) for name in among(folders, authors))
            folders.clear()
        seen.add(real)
