"""References, entities, candidates and reviewers' decisions."""

from sqlalchemy import (
    BigInteger,
    Boolean,
    CheckConstraint,
    Computed,
    Double,
    Integer,
    PrimaryKeyConstraint,
    Text,
    UniqueConstraint,
    Uuid,
)
from sqlalchemy.dialects.postgresql import ARRAY, TSVECTOR

from epigraph.storage.tables import Instant, index, optional, refers_to, required, serial_id, table

entities = table(
    "entities",
    serial_id(always=False),
    required("domain_id", Integer, refers_to("domains")),
    optional("name", Text),
    required("type", Text),
    optional("anchor_id", BigInteger),
    optional("merged_into", BigInteger, refers_to("entities")),
    optional("words", TSVECTOR, Computed("epigraph.words(domain_id, name)", persisted=True)),
    CheckConstraint("merged_into <> id"),
    CheckConstraint("(merged_into IS NULL) = (name IS NOT NULL)"),
    index("domain_id, id"),
    index("anchor_id"),
    index("merged_into", where="merged_into IS NOT NULL"),
    index("words", using="gin", gin_pending_list_limit="512"),
)

entity_references = table(
    "entity_references",
    serial_id(),
    required("domain_id", Integer, refers_to("domains")),
    required("fingerprint", Uuid),
    required("type", Text),
    required("name", Text),
    required("identifiers", ARRAY(Text)),
    required("births", ARRAY(Text)),
    optional("channel", Text),
    optional("speaker", Uuid),
    optional("single", Uuid),
    optional("entity_id", BigInteger, refers_to("entities", on_delete=None)),
    optional("resolved_type", Text),
    optional("shared", ARRAY(Text)),
    optional("sought_keys", ARRAY(BigInteger)),
    optional("unnamed", Uuid),
    optional("correction", Text),
    optional("former_entity_id", BigInteger),
    CheckConstraint("(resolved_type IS NULL) = (entity_id IS NULL)"),
    CheckConstraint("name <> '' OR identifiers <> '{}'"),
    UniqueConstraint("domain_id", "fingerprint"),
    index("entity_id"),
    index("domain_id, md5(channel)", where="channel IS NOT NULL"),
    index("domain_id, speaker", where="speaker IS NOT NULL"),
    index("single", where="single IS NOT NULL"),
    index("domain_id", where="sought_keys IS NOT NULL"),
    index("sought_keys", using="gin", where="sought_keys IS NOT NULL", fastupdate="off"),
)

reference_keys = table(
    "reference_keys",
    required("key", BigInteger),
    required("reference_id", BigInteger, refers_to("entity_references")),
    PrimaryKeyConstraint("key", "reference_id"),
    index("reference_id"),
)

crowded_keys = table(
    "crowded_keys",
    required("domain_id", Integer, refers_to("domains")),
    required("key", BigInteger),
    PrimaryKeyConstraint("domain_id", "key"),
)

entity_aliases = table(
    "entity_aliases",
    optional("entity_id", BigInteger, refers_to("entities")),
    optional("type", Text),
    required("value", Text),
    required("is_shared", Boolean),
    CheckConstraint("type IN ('email', 'phone', 'handle', 'username', 'nickname')"),
    index("entity_id, type, md5(value)", unique=True),
)

decisions = table(
    "decisions",
    serial_id(),
    required("domain_id", Integer, refers_to("domains")),
    required("verdict", Text),
    required("reviewer", Text),
    required("decided_at", Instant, default="now()"),
    CheckConstraint("verdict IN ('same', 'apart', 'defer')"),
    index("domain_id"),
)

decision_references = table(
    "decision_references",
    required("decision_id", BigInteger, refers_to("decisions")),
    required("reference_id", BigInteger, refers_to("entity_references")),
    required("side", Text),
    CheckConstraint("side IN ('a', 'b')"),
    PrimaryKeyConstraint("decision_id", "reference_id"),
    index("reference_id"),
)

entity_merge_events = table(
    "entity_merge_events",
    serial_id(),
    required("domain_id", Integer, refers_to("domains")),
    required("action", Text),
    required("actor", Text),
    required("rule", Text),
    required("confidence", Double),
    required("entity_id", BigInteger),
    optional("other_entity_id", BigInteger),
    required("a", ARRAY(BigInteger)),
    required("b", ARRAY(BigInteger)),
    optional("decision_id", BigInteger, refers_to("decisions", on_delete="SET NULL")),
    optional("undone_at", Instant),
    required("at", Instant, default="clock_timestamp()"),
    CheckConstraint("action IN ('merge', 'undo', 'split', 'reject', 'defer', 'correct')"),
    index("domain_id, id"),
    index("decision_id", where="decision_id IS NOT NULL"),
)

lookalikes = table(
    "lookalikes",
    required("a", BigInteger, refers_to("entities")),
    required("b", BigInteger, refers_to("entities")),
    CheckConstraint("a < b"),
    PrimaryKeyConstraint("a", "b"),
    index("b"),
)

entity_merge_candidates = table(
    "entity_merge_candidates",
    serial_id(),
    required("domain_id", Integer),
    required("a", BigInteger, refers_to("entities")),
    required("b", BigInteger, refers_to("entities")),
    required("status", Text),
    required("confidence", Double),
    required("reason", Text),
    required("matches", ARRAY(Text)),
    required("conflicts", ARRAY(Text)),
    CheckConstraint("a < b"),
    CheckConstraint("status IN ('pending', 'deferred', 'rejected', 'merged')"),
    CheckConstraint("confidence >= 0 AND confidence <= 1"),
    UniqueConstraint("a", "b"),
    index("b"),
    index("domain_id, status"),
)
