"""Members' other names, the first use of a key, and whose code an answer drew on."""

from alembic import op
from sqlalchemy import JSON, Column, Double

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("members", Column("aliases", JSON))
    op.add_column("jobs", Column("lenders", JSON))
    op.add_column("keys", Column("used", Double))
    # Use was not recorded before, so every key counts as having reached its owner.
    op.execute("UPDATE keys SET used = created")
