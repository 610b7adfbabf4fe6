"""Episodes, their versions and the imports that brought them."""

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
from sqlalchemy.dialects.postgresql import ARRAY, JSON, TSVECTOR

from epigraph.storage.tables import Instant, index, optional, refers_to, required, serial_id, table

episodes = table(
    "episodes",
    serial_id(always=False),
    required("domain_id", Integer, refers_to("domains")),
    required("key", Text),
    required("version", Integer, default="1"),
    required("accepted_at", Instant, default="now()"),
    optional("forgotten_at", Instant),
    CheckConstraint("length(key) >= 1 AND length(key) <= 500"),
    CheckConstraint("version >= 1"),
    UniqueConstraint("domain_id", "key"),
    index("domain_id", where="forgotten_at IS NOT NULL"),
)

episode_versions = table(
    "episode_versions",
    serial_id(),
    required("domain_id", Integer),
    required("episode_id", BigInteger, refers_to("episodes")),
    required("version", Integer),
    required("payload", JSON),
    required("payload_hash", Uuid),
    required("occurred_at", Instant),
    optional("channel", Text),
    optional("thread", Text),
    optional("title", Text),
    optional("path", Text),
    required("tags", ARRAY(Text)),
    optional("import_id", BigInteger),
    required("accepted_at", Instant, default="clock_timestamp()"),
    optional("published_at", Instant),
    required("is_live", Boolean, default="false"),
    optional("thread_order", Text(collation="C")),
    required("opening", Integer, default="0"),
    optional(
        "words",
        TSVECTOR,
        Computed(
            "CASE WHEN title IS NOT NULL OR path IS NOT NULL OR tags <> '{}' THEN "
            "epigraph.words(domain_id, epigraph.labels(title, tags, path)) END",
            persisted=True,
        ),
    ),
    CheckConstraint("version >= 1"),
    CheckConstraint("NOT is_live OR published_at IS NOT NULL"),
    UniqueConstraint("episode_id", "version"),
    index("episode_id", unique=True, where="is_live"),
    index("words", using="gin", where="words IS NOT NULL", gin_pending_list_limit="512"),
    index("domain_id, id", where="words IS NOT NULL"),
    index("domain_id, occurred_at, episode_id"),
    index("domain_id, channel, occurred_at, episode_id", where="channel IS NOT NULL"),
    index("domain_id, thread, occurred_at, episode_id", where="thread IS NOT NULL"),
    index("domain_id, thread, occurred_at, thread_order", where="thread IS NOT NULL"),
)

tombstones = table(
    "tombstones",
    required("domain_id", Integer, refers_to("domains")),
    required("mark", Uuid),
    PrimaryKeyConstraint("domain_id", "mark"),
)

redactions = table(
    "redactions",
    serial_id(),
    required("domain_id", Integer, refers_to("domains")),
    required("salt", Text),
    required("hash", Uuid),
    required("words", Integer),
    required("bucket", Integer),
    optional("until", Instant),
    required("episodes", ARRAY(Uuid)),
    UniqueConstraint("domain_id", "hash"),
)

imports = table(
    "imports",
    serial_id(),
    required("domain_id", Integer, refers_to("domains")),
    required("name", Text),
    required("state", Text, default="'active'"),
    required("created_at", Instant, default="now()"),
    CheckConstraint("state IN ('active', 'paused', 'cancelled')"),
)

import_episodes = table(
    "import_episodes",
    required("import_id", BigInteger, refers_to("imports")),
    required("episode_id", BigInteger, refers_to("episodes")),
    PrimaryKeyConstraint("episode_id", "import_id"),
    index("import_id"),
)

episode_counts = table(
    "episode_counts",
    serial_id(),
    required("domain_id", Integer, refers_to("domains")),
    required("episodes", BigInteger),
    index("domain_id"),
)
