"""LTI: platforms, their courses, people and sessions, used launches, and the server's key."""

from typing import Any

from alembic import op
from sqlalchemy import JSON, Boolean, Column, Double, ForeignKey, Text

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table("lti_platforms", _key("name"), Column("registration", JSON, nullable=False))
    op.create_table(
        "lti_contexts",
        _owner("platform", "lti_platforms.name", primary_key=True),
        _key("id"),
        Column("title", Text, nullable=False),
        Column("course", Text),
    )
    op.create_table(
        "lti_users",
        _key("subject"),
        Column("issuer", Text, nullable=False),
        _owner("user", "users.name"),
        Column("made", Boolean, nullable=False),
    )
    op.create_table(
        "lti_sessions",
        _key("hash"),
        _owner("user", "users.name"),
        _owner("platform", "lti_platforms.name"),
        *(Column(name, Text, nullable=False) for name in ("context", "course", "role")),
        Column("expires", Double, nullable=False),
        Column("choosing", JSON),
    )
    op.create_table("lti_nonces", _key("nonce"), Column("expires", Double, nullable=False))
    op.create_table(
        "lti_keys", Column("created", Double, primary_key=True), Column("pem", Text, nullable=False)
    )


def _key(name: str) -> Column[str]:
    return Column(name, Text, primary_key=True)


def _owner(name: str, target: str, **more: Any) -> Column[str]:
    return Column(name, Text, ForeignKey(target, ondelete="CASCADE"), nullable=False, **more)
