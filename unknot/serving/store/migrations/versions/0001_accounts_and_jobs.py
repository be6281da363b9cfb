"""Accounts and jobs."""

from alembic import op
from sqlalchemy import JSON, Boolean, Column, Double, ForeignKey, Index, Integer, Text

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "users",
        Column("name", Text, primary_key=True),
        Column("administrator", Boolean, nullable=False),
    )
    op.create_table(
        "members",
        Column("user", Text, ForeignKey("users.name", ondelete="CASCADE"), primary_key=True),
        Column("course", Text, primary_key=True),
        Column("role", Text, nullable=False),
        Column("author", Text, nullable=False),
    )
    op.create_table(
        "keys",
        Column("id", Text, primary_key=True),
        Column("hash", Text, nullable=False, unique=True),
        Column("user", Text, ForeignKey("users.name", ondelete="CASCADE"), nullable=False),
        Column("created", Double, nullable=False),
        Column("revoked", Double),
    )
    op.create_table(
        "sessions",
        Column("hash", Text, primary_key=True),
        Column("key", Text, ForeignKey("keys.id", ondelete="CASCADE"), nullable=False),
        Column("expires", Double, nullable=False),
    )
    op.create_table(
        "marks",
        Column("name", Text, primary_key=True),
        Column("time", Double, nullable=False),
    )
    op.create_table(
        "jobs",
        Column("id", Text, primary_key=True),
        Column("kind", Text, nullable=False),
        Column("state", Text, nullable=False),
        Column("lane", Text, nullable=False),
        Column("background", Boolean, nullable=False),
        Column("turn", Integer, nullable=False),
        Column("user", Text, nullable=False),
        Column("course", Text),
        Column("assignment", Text),
        Column("created", Double, nullable=False),
        Column("started", Double),
        Column("finished", Double),
        Column("claim", Text),
        Column("lease", Double),
        Column("losses", Integer, nullable=False),
        Column("progress", Text, nullable=False),
        Column("retry_key", Text, unique=True),
        Column("request_id", Text, nullable=False),
        Column("allowance", JSON, nullable=False),
        Column("error", JSON),
        Column("request", JSON, nullable=False),
        Column("preview", JSON),
        Column("result", JSON),
        Index("jobs_in_line", "state", "lane", "background", "turn", "created"),
        Index("jobs_of_a_user", "user", "created"),
        Index("jobs_of_a_course", "course", "created"),
    )
