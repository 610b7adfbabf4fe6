"""Chunks, and what an extractor found in each."""

from sqlalchemy import (
    BigInteger,
    Boolean,
    CheckConstraint,
    Computed,
    Integer,
    PrimaryKeyConstraint,
    Text,
    UniqueConstraint,
    Uuid,
)
from sqlalchemy.dialects.postgresql import ARRAY, JSON, JSONB, TSVECTOR

from epigraph.storage.tables import index, optional, refers_to, required, serial_id, table

chunks = table(
    "chunks",
    serial_id(),
    required("domain_id", Integer),
    required("version_id", BigInteger, refers_to("episode_versions")),
    required("position", Integer),
    required("text", Text),
    required("turns", JSON),
    required("input_hash", Uuid),
    optional("words", TSVECTOR, Computed("epigraph.words(domain_id, text)", persisted=True)),
    CheckConstraint('"position" >= 0'),
    UniqueConstraint("version_id", "position"),
    index("words", using="gin", gin_pending_list_limit="512"),
    index("domain_id, id"),
)

extractions = table(
    "extractions",
    required("episode_id", BigInteger, refers_to("episodes")),
    required("input_hash", Uuid),
    required("extraction", JSON),
    required("dropped", JSONB),
    required("extractor", Text),
    required("prompt_version", Text),
    required("input_tokens", Integer),
    required("output_tokens", Integer),
    optional("saw", ARRAY(BigInteger)),
    required("is_outdated", Boolean, default="false"),
    required("is_raw", Boolean, default="false"),
    optional("context_hash", Uuid),
    PrimaryKeyConstraint("episode_id", "input_hash"),
    index("saw", using="gin", where="saw IS NOT NULL"),
)

dropped = table(
    "dropped",
    required("episode_id", BigInteger, refers_to("episodes")),
    required("number", Integer),
    required("domain_id", Integer),
    required("position", Integer),
    required("kind", Text),
    required("text", Text),
    required("cause", Text),
    required("reason", Text),
    PrimaryKeyConstraint("episode_id", "number"),
    index("domain_id, cause"),
)
