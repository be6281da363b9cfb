"""Students' marks on their suggestions."""

from alembic import op
from sqlalchemy import Column, Text

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    key = ("course", "assignment", "user", "suggestion")
    op.create_table(
        "opinions",
        *(Column(name, Text, primary_key=True) for name in key),
        *(Column(name, Text, nullable=False) for name in ("lesson", "mark")),
    )
