"""The tables as they are now. A change needs a migration. Times are seconds since 1970."""

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    MetaData,
    Table,
    Text,
)

metadata = MetaData()
_Json = JSON(none_as_null=True)

users = Table(
    "users",
    metadata,
    Column("name", Text, primary_key=True),
    Column("administrator", Boolean, nullable=False),
)
members = Table(
    "members",
    metadata,
    Column("user", Text, ForeignKey("users.name", ondelete="CASCADE"), primary_key=True),
    Column("course", Text, primary_key=True),
    Column("role", Text, nullable=False),
    Column("author", Text, nullable=False),
    Column("aliases", _Json),
)
keys = Table(
    "keys",
    metadata,
    Column("id", Text, primary_key=True),
    Column("hash", Text, nullable=False, unique=True),
    Column("user", Text, ForeignKey("users.name", ondelete="CASCADE"), nullable=False),
    Column("created", Double, nullable=False),
    Column("revoked", Double),
    Column("used", Double),  # when it first signed someone in
)
sessions = Table(
    "sessions",
    metadata,
    Column("hash", Text, primary_key=True),
    Column("key", Text, ForeignKey("keys.id", ondelete="CASCADE"), nullable=False),
    Column("expires", Double, nullable=False),
)
marks = Table(
    "marks",
    metadata,
    Column("name", Text, primary_key=True),
    Column("time", Double, nullable=False),
)
jobs = Table(
    "jobs",
    metadata,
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
    Column("allowance", _Json, nullable=False),
    Column("error", _Json),
    Column("request", _Json, nullable=False),
    Column("preview", _Json),
    Column("result", _Json),
    Column("lenders", _Json),  # the authors whose code the answer drew on; null if not known
    Column("outcome", Text),  # the result's status, or else its verdict
    Column("seconds", Double),  # the workers' time that it has had
    Index("jobs_in_line", "state", "lane", "background", "turn", "created"),
    Index("jobs_of_a_user", "user", "created"),
    Index("jobs_of_a_course", "course", "created"),
)
opinions = Table(
    "opinions",
    metadata,
    Column("course", Text, primary_key=True),
    Column("assignment", Text, primary_key=True),
    Column("user", Text, primary_key=True),
    Column("suggestion", Text, primary_key=True),
    Column("lesson", Text, nullable=False),
    Column("mark", Text, nullable=False),
)
lti_platforms = Table(
    "lti_platforms",
    metadata,
    Column("name", Text, primary_key=True),
    Column("registration", _Json, nullable=False),
)
lti_contexts = Table(
    "lti_contexts",
    metadata,
    Column(
        "platform", Text, ForeignKey("lti_platforms.name", ondelete="CASCADE"), primary_key=True
    ),
    Column("id", Text, primary_key=True),
    Column("title", Text, nullable=False),
    Column("course", Text),
)
lti_users = Table(
    "lti_users",
    metadata,
    Column("subject", Text, primary_key=True),  # a hash of the issuer and its id for the person
    Column("issuer", Text, nullable=False),
    Column("user", Text, ForeignKey("users.name", ondelete="CASCADE"), nullable=False),
    Column("made", Boolean, nullable=False),  # a launch made the account, and no roster
)
lti_sessions = Table(
    "lti_sessions",
    metadata,
    Column("hash", Text, primary_key=True),
    Column("user", Text, ForeignKey("users.name", ondelete="CASCADE"), nullable=False),
    Column("platform", Text, ForeignKey("lti_platforms.name", ondelete="CASCADE"), nullable=False),
    Column("context", Text, nullable=False),
    Column("course", Text, nullable=False),
    Column("role", Text, nullable=False),
    Column("expires", Double, nullable=False),
    Column("choosing", _Json),  # what the answer to a request for a deep link needs
)
lti_nonces = Table(
    "lti_nonces",
    metadata,
    Column("nonce", Text, primary_key=True),
    Column("expires", Double, nullable=False),
)
lti_keys = Table(
    "lti_keys",
    metadata,
    Column("created", Double, primary_key=True),
    Column("pem", Text, nullable=False),
)
