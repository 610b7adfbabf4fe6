"""Assertions, and the facts that they add up to."""

from sqlalchemy import BigInteger, Boolean, CheckConstraint, Computed, Double, Integer, Text, Uuid
from sqlalchemy.dialects.postgresql import TSVECTOR

from epigraph.storage.tables import Instant, index, optional, refers_to, required, serial_id, table

relationships = table(
    "relationships",
    serial_id(always=False),
    required("domain_id", Integer),
    required("pair", Text),
    required("source_id", BigInteger, refers_to("entities")),
    required("relation", Text),
    optional("target_id", BigInteger, refers_to("entities")),
    optional("literal", Text),
    required("wording", Text),
    optional("valid_at", Text),
    optional("invalid_at", Text),
    optional("holds_from", Instant),
    optional("holds_until", Instant),
    optional(
        "ended_by_id", BigInteger, refers_to("relationships", on_delete="SET NULL", deferred=True)
    ),
    required("confidence", Double),
    optional(
        "words",
        TSVECTOR,
        Computed(
            "epigraph.words(domain_id, wording || ' ' || relation || ' ' || coalesce(literal, ''))",
            persisted=True,
        ),
    ),
    CheckConstraint("confidence >= 0 AND confidence <= 1"),
    CheckConstraint("(target_id IS NULL) <> (literal IS NULL)"),
    CheckConstraint("source_id <> target_id"),
    CheckConstraint("holds_from <= holds_until"),
    index("pair"),
    index("source_id, relation"),
    index("target_id, relation", where="target_id IS NOT NULL"),
    index("domain_id, id"),
    index("ended_by_id", where="ended_by_id IS NOT NULL"),
    index("words", using="gin", gin_pending_list_limit="512"),
)

episode_relationship_mentions = table(
    "episode_relationship_mentions",
    serial_id(),
    required("episode_id", BigInteger, refers_to("episodes")),
    required("version_id", BigInteger),
    required("state", Text),
    required("source_mention_id", BigInteger, refers_to("episode_entity_mentions")),
    required("relation", Text),
    optional("target_mention_id", BigInteger, refers_to("episode_entity_mentions")),
    optional("literal", Text),
    optional("literal_hash", Uuid),
    required("wording", Text),
    optional("valid_at", Text),
    optional("invalid_at", Text),
    required("ended", Boolean),
    required("source_type", Text),
    required("said_at", Instant),
    optional("speaker", Text),
    optional("part", Integer),
    required("tiebreak", Uuid),
    optional("source_id", BigInteger),
    optional("pair", Text),
    optional("fact_id", BigInteger, refers_to("relationships", on_delete="SET NULL")),
    required("is_folded", Boolean, default="false"),
    optional("folds_until", Instant),
    CheckConstraint("state IN ('staged', 'live', 'retired')"),
    CheckConstraint("source_type IN ('self_disclosed', 'mentioned', 'inferred')"),
    CheckConstraint("state = 'live' OR pair IS NULL"),
    CheckConstraint("(target_mention_id IS NULL) <> (literal IS NULL)"),
    index("episode_id"),
    index("source_mention_id"),
    index("target_mention_id"),
    index("pair, is_folded", where="pair IS NOT NULL"),
    index("fact_id, version_id", where="fact_id IS NOT NULL"),
)
