"""A server's privacy chores: leaving a student out, and forgetting old data."""

import shutil
import time
from contextlib import suppress

from unknot.core.cache import Cache
from unknot.core.errors import InputError
from unknot.peers.consent import opt_in, opt_out_account, read_opt_outs
from unknot.peers.identities import plain
from unknot.serving.access.people import Member
from unknot.serving.collecting import Collector
from unknot.serving.courses.catalog import Course
from unknot.serving.data import ServerData
from unknot.serving.editing import versions
from unknot.serving.jobs.records import Lane
from unknot.serving.refusals import ConflictError
from unknot.serving.store.database import ServerEvent
from unknot.serving.store.tables import jobs

_DAY = 86400


class Privacy:
    def __init__(self, data: ServerData, cache: Cache) -> None:
        self._data, self._cache = data, cache
        self.collector = Collector(data)

    def leave_out(self, course: Course, member: Member, out: bool) -> None:
        if not out:
            opt_in(course.folder, *member.names)
            return
        opt_out_account(course.folder, member.names)
        self.collector.tidy(course)
        links = self._data.links(course)
        # Without the keys nobody's work is used, so the choice holds.
        if links.doubt(member) and not links.missing_keys:
            user = member.user
            raise ConflictError(
                f"the choice is saved, and holds for all work that is later linked to {user}. "
                f"None of the work that the course holds now is linked to {user}. If {user} has "
                "handed in nothing yet, there is no more to do. Otherwise that work can still be "
                "used until the course's staff link it to this account"
            )

    def tidy(self, retention_days: float) -> None:
        """Every server does this now and then."""
        oldest = time.time() - retention_days * _DAY
        self._data.history.delete(jobs.c.finished < oldest)
        self._delete_stray_runs()
        self._clear_cache_if_due(oldest)
        for course in self._data.catalog.courses.values():
            with suppress(InputError):  # such as a course that may only be read
                self.collector.tidy(course, oldest)
                versions.expire(course.folder)
                self._mark_accounts_without_work(course)

    def _delete_stray_runs(self) -> None:
        """A run's process may still write after its job was deleted."""
        folders = list((self._data.database.folder / "runs").glob("*"))
        live = set(self._data.history.ids(jobs.c.lane == Lane.BATCH)) if folders else set()
        for folder in folders:
            if folder.name not in live:
                shutil.rmtree(folder, ignore_errors=True)

    def _clear_cache_if_due(self, oldest: float) -> None:
        due = self._data.database.marked(ServerEvent.CACHE_CLEARED)
        if due is None:  # a first start keeps the cache
            self._cache.put("cleared", self._data.database.mark(ServerEvent.CACHE_CLEARED))
            return
        if due < oldest:
            due = self._data.database.mark(ServerEvent.CACHE_CLEARED)
        if self._cache.get("cleared") != due:
            self._cache.clear()
            self._cache.put("cleared", due)

    def _mark_accounts_without_work(self, course: Course) -> None:
        """A name in the opt-out list that matches no work is no slip if it is a member's."""
        if not (unknown := set(map(plain, read_opt_outs(course.folder).unknown))):
            return
        links = self._data.links(course)
        for member in links.members:
            written = unknown.intersection(map(plain, (member.user, *member.names)))
            if written and not links.doubt(member):
                opt_out_account(course.folder, member.names, formerly=min(written))
