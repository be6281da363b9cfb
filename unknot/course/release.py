"""An assignment's release date, and what a server gives students before it."""

from datetime import UTC, date, datetime
from enum import StrEnum

from pydantic import BaseModel, field_serializer, field_validator

from unknot.core.errors import InputError
from unknot.core.times import parse_time


class Limit(StrEnum):
    """From the least help to the most."""

    NOTHING = "nothing"
    TIPS = "tips"
    RULES = "rules"
    EVERYTHING = "everything"


class Release(BaseModel):
    """The keys of `assignment.toml` that hold help back. They bind students on a server only."""

    release: datetime | None = None
    before_release: Limit = Limit.RULES

    @field_validator("release", mode="before")
    @classmethod
    def _is_a_moment(cls, given: object) -> datetime | None:
        """A date alone is its first moment. With no offset, the time is this machine's."""
        if given is None:
            return None
        if not isinstance(given, date | str):
            raise ValueError("give a date, such as 2027-03-01 or 2027-03-01T17:00:00")
        try:
            return parse_time(
                given if isinstance(given, str) else given.isoformat(), "it", zone=None
            )
        except InputError as error:
            raise ValueError(str(error)) from None

    @field_serializer("release")
    def _as_text(self, moment: datetime | None) -> str | None:
        return moment.isoformat() if moment else None

    @property
    def lacks_date(self) -> bool:
        """Whether `before_release` is written to hold help back, with no date to hold it until."""
        is_written = "before_release" in self.model_fields_set
        return is_written and self.before_release is not Limit.EVERYTHING and not self.release

    def released(self) -> bool:
        return self.release is None or self.release <= datetime.now(UTC)

    def limit(self) -> Limit:
        """What a student gets now."""
        return Limit.EVERYTHING if self.released() else self.before_release
