"""Which of a course's submissions belong to which of its members."""

from collections.abc import Sequence
from pathlib import Path

from unknot.peers.identities import Identity, folders_of, read_directory
from unknot.serving.access.people import Member, Role
from unknot.serving.refusals import ConflictError

_CURE = "upload a roster that gives their folder's name, or their id in the export, as `author`"


class Links:
    def __init__(self, course: Path, members: Sequence[Member]) -> None:
        self.members, self.directory = members, read_directory(course)
        self.missing_keys = self.directory.missing_keys
        self._people = {each.user: self.directory.linked(each.names) for each in members}
        claimed = {person for people in self._people.values() for person in people}
        self.unlinked = self.directory.authors - folders_of(claimed)
        """The authors who have work and no account."""
        # A team's folder can belong to one member's account while another member has none.
        in_teams = folders_of(self.directory.imported - claimed) & self.directory.authors
        self._all_linked = not (self.unlinked or in_teams)

    def authors(self, member: Member) -> list[str]:
        return sorted(folders_of(self._people[member.user]) & self.directory.authors)

    def users(self, people: set[Identity]) -> list[str]:
        """The members who may be one of these people."""
        return sorted(user for user, theirs in self._people.items() if theirs & people)

    def doubt(self, member: Member) -> str | None:
        """Why a student may have work that is not linked to them."""
        if self._people[member.user] or member.role is not Role.STUDENT or self._all_linked:
            return None
        return self.missing_keys or (
            f"no work is linked to {member.user}, and some is linked to nobody. If they "
            f"have handed in work, an administrator must {_CURE}"
        )

    def only_theirs(self, member: Member) -> set[Identity]:
        """Who the member is, with the certainty that a deletion needs."""
        people = self._people[member.user]
        guessed = people - self.directory.with_id(member.author)
        if self.directory.is_ambiguous(member.names) or len(self.users(guessed)) > 1:
            raise ConflictError(f"the work of {member.user} cannot be told from another's; {_CURE}")
        return people
