"""What a roster would change in a course, and making those changes."""

from dataclasses import dataclass

from unknot.peers.consent import opt_out_account, read_opt_outs
from unknot.serving.access.accounts import Accounts, Enrolment
from unknot.serving.access.links import Links
from unknot.serving.access.people import Member
from unknot.serving.access.roster import read_roster
from unknot.serving.courses.catalog import Course

_MOST_NAMED = 10


@dataclass(frozen=True)
class MemberChange:
    user: str
    field: str
    before: str
    after: str


@dataclass(frozen=True)
class RosterPreview:
    added: list[str]
    changed: list[MemberChange]
    unchanged: int
    keys: int
    """How many keys would be made."""
    notes: list[str]


class RosterUpload:
    def __init__(self, accounts: Accounts, course: Course, data: bytes, with_keys: bool) -> None:
        self._accounts, self._course, self._with_keys = accounts, course, with_keys
        self._before = {member.user: member for member in accounts.members(course=course.name)}
        self._roster = read_roster(data, course.name, self._before.values())

    def preview(self) -> RosterPreview:
        after = {member.user: member for member in self._roster.members}
        changed = [change for old, new in self._changed() for change in _differences(old, new)]
        keyless = after.keys() - self._accounts.users_with_used_keys()
        return RosterPreview(
            added=[user for user in after if user not in self._before],
            changed=changed,
            unchanged=len((after.keys() & self._before.keys()) - {each.user for each in changed}),
            keys=len(keyless) if self._with_keys else 0,
            notes=[*self._roster.notes, *self._unlinked(self._before | after)],
        )

    def apply(self) -> list[Enrolment]:
        """A student who has opted out stays out under their new names."""
        folder = self._course.folder
        opt_outs = read_opt_outs(folder)
        renamed = [(old, new) for old, new in self._changed() if opt_outs.has(old.names)]
        in_use = {new.author.lower() for _, new in renamed}
        for old, new in renamed:
            formerly = None if old.author.lower() in in_use else old.author
            opt_out_account(folder, new.names, formerly)
        return self._accounts.enrol(self._roster.members, self._with_keys)

    def _changed(self) -> list[tuple[Member, Member]]:
        pairs = ((self._before.get(new.user, new), new) for new in self._roster.members)
        return [(old, new) for old, new in pairs if old != new]

    def _unlinked(self, everyone: dict[str, Member]) -> list[str]:
        links = Links(self._course.folder, list(everyone.values()))
        if not (users := [each.user for each in self._roster.members if links.doubt(each)]):
            return []
        named = ", ".join(users[:_MOST_NAMED])
        more = f" and {len(users) - _MOST_NAMED} more" if len(users) > _MOST_NAMED else ""
        cure = "if they have handed in work, give their folder's name or export id as `author`"
        return [f"no work is linked to {named}{more}; {links.missing_keys or cure}"]


def _differences(old: Member, new: Member) -> list[MemberChange]:
    before, after = (
        {"role": each.role, "author": each.author, "aliases": "; ".join(sorted(each.aliases))}
        for each in (old, new)
    )
    return [MemberChange(new.user, f, before[f], after[f]) for f in before if before[f] != after[f]]
