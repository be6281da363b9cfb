"""Members' other names, a key's first use, and a job's lenders, outcome and time."""

from alembic import op
from sqlalchemy import JSON, Column, Double, Text, column, select, table

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("members", Column("aliases", JSON))
    op.add_column("keys", Column("used", Double))
    op.add_column("jobs", Column("lenders", JSON))
    op.add_column("jobs", Column("outcome", Text))
    op.add_column("jobs", Column("seconds", Double))
    # Use was not recorded before, so every key counts as having reached its owner.
    op.execute("UPDATE keys SET used = created")
    _fill_outcomes()


def _fill_outcomes() -> None:
    """In Python, since PostgreSQL's JSON operators fail on a result that holds a null byte."""
    jobs = table("jobs", column("id"), column("result", JSON), column("outcome"))
    connection = op.get_bind()
    for job_id in connection.scalars(select(jobs.c.id).where(jobs.c.result.is_not(None))).all():
        result = connection.scalar(select(jobs.c.result).where(jobs.c.id == job_id)) or {}
        outcome = result.get("status") or result.get("verdict")
        connection.execute(jobs.update().where(jobs.c.id == job_id).values(outcome=outcome))
