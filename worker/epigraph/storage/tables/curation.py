"""Links, the hashes by which a curated domain finds repeats, and the audit log."""

from sqlalchemy import (
    BigInteger,
    Boolean,
    CheckConstraint,
    Double,
    Integer,
    PrimaryKeyConstraint,
    Text,
    Uuid,
)
from sqlalchemy.dialects.postgresql import JSON, JSONB

from epigraph.storage.tables import Instant, index, optional, refers_to, required, serial_id, table

episode_links = table(
    "episode_links",
    serial_id(),
    required("domain_id", Integer, refers_to("domains")),
    required("source", Text),
    required("target", Text),
    required("type", Text),
    required("strength", Double),
    required("created_at", Instant),
    required("extra", JSON),
    CheckConstraint("strength >= 0 AND strength <= 1"),
    index("domain_id, source, md5(target), md5(type)", unique=True),
    index("domain_id, target"),
)

cross_references = table(
    "cross_references",
    serial_id(),
    required("domain_id", Integer, refers_to("domains")),
    required("source", Text),
    required("target_domain", Text),
    required("target", Text),
    optional("description", Text),
    required("bidirectional", Boolean),
    required("created_at", Instant),
    required("extra", JSON),
    index("domain_id, source, target_domain, md5(target)", unique=True),
    index("target_domain, target"),
)

curated_marks = table(
    "curated_marks",
    required("version_id", BigInteger, refers_to("episode_versions")),
    required("domain_id", Integer),
    optional("title", Uuid),
    optional("content", Uuid),
    PrimaryKeyConstraint("version_id"),
    index("domain_id, version_id"),
    index("title"),
    index("content"),
)

audit_log = table(
    "audit_log",
    serial_id(),
    required("domain_id", Integer),
    required("domain_hash", Uuid),
    required("at", Instant, default="clock_timestamp()"),
    required("action", Text),
    optional("actor", Text),
    optional("episode_id", BigInteger),
    required("details", JSONB),
    index("domain_hash, action, at"),
)
