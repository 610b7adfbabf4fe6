"""Mentions, their descriptions, the entities that an ambiguous one could mean, and rebuilds."""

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
from sqlalchemy.dialects.postgresql import JSONB

from epigraph.storage.tables import Instant, index, optional, refers_to, required, serial_id, table

episode_entity_mentions = table(
    "episode_entity_mentions",
    serial_id(always=False),
    required("episode_id", BigInteger, refers_to("episodes")),
    required("version_id", BigInteger),
    required("state", Text),
    required("slot", Integer),
    required("name", Text),
    required("type", Text),
    required("origin", Text),
    optional("key", Text),
    required("given", JSONB),
    required("count", Integer),
    required("occurred_at", Instant),
    optional("reference_id", BigInteger, refers_to("entity_references", on_delete=None)),
    required("told_apart", Boolean, default="false"),
    optional("entity_id", BigInteger, refers_to("entities", on_delete="SET NULL")),
    optional("placed_by", Double),
    optional("descriptions", JSONB),
    optional("vote_key", Text(collation="C")),
    optional("vote", Text),
    optional("outcome", Text),
    CheckConstraint("state IN ('staged', 'live', 'retired')"),
    CheckConstraint("origin IN ('speaker', 'recipient', 'supplied', 'extracted')"),
    CheckConstraint("count >= 1"),
    CheckConstraint("state <> 'live' OR reference_id IS NOT NULL"),
    index("episode_id"),
    index("reference_id, state, occurred_at", where="reference_id IS NOT NULL"),
    index("reference_id", where="told_apart"),
    index("reference_id", where="placed_by IS NOT NULL"),
    index("entity_id, state, version_id", where="entity_id IS NOT NULL"),
    index("vote_key, state, vote, outcome", where="outcome IS NOT NULL"),
)

# A projection of live mentions' descriptions. `key` is a hash of the owner's entity and the noun.
descriptions = table(
    "descriptions",
    required("mention_id", BigInteger, refers_to("episode_entity_mentions")),
    required("key", Uuid),
    required("role", Text),
    CheckConstraint("role IN ('unnamed', 'named', 'former', 'rival')"),
    PrimaryKeyConstraint("mention_id", "key", "role"),
    index("key"),
)

# How far a domain's rebuild has come.
rebuilds = table(
    "rebuilds",
    required("domain_id", Integer, refers_to("domains")),
    required("phase", Integer),
    required("after_id", BigInteger),
    required("done", BigInteger),
    required("total", BigInteger),
    PrimaryKeyConstraint("domain_id"),
)

ambiguities = table(
    "ambiguities",
    required("reference_id", BigInteger, refers_to("entity_references")),
    required("entity_id", BigInteger, refers_to("entities")),
    required("score", Double),
    PrimaryKeyConstraint("reference_id", "entity_id"),
    index("entity_id"),
)
