"""The record of work."""

from sqlalchemy import (
    BigInteger,
    Boolean,
    CheckConstraint,
    Integer,
    PrimaryKeyConstraint,
    Text,
    Uuid,
)
from sqlalchemy.dialects.postgresql import ARRAY, JSONB

from epigraph.storage.tables import Instant, index, optional, refers_to, required, table

ledger = table(
    "ledger",
    required("episode_id", BigInteger, refers_to("episodes")),
    required("domain_id", Integer),
    required("version_id", BigInteger),
    required("bytes", Integer),
    required("stage", Text),
    required("state", Text, default="'queued'"),
    required("is_bulk", Boolean),
    required("queued_at", Instant, default="now()"),
    required("due_at", Instant, default="now()"),
    optional("finished_at", Instant),
    required("attempts", Integer, default="0"),
    required("losses", Integer, default="0"),
    optional("error", Text),
    optional("lease", Uuid),
    optional("leased_until", Instant),
    optional("worker_id", Uuid),
    required("calls", Integer, default="0"),
    required("input_tokens", BigInteger, default="0"),
    required("output_tokens", BigInteger, default="0"),
    required("embedding_tokens", BigInteger, default="0"),
    required("cached_tokens", BigInteger, default="0"),
    required("batch_input_tokens", BigInteger, default="0"),
    required("batch_cached_tokens", BigInteger, default="0"),
    required("batch_output_tokens", BigInteger, default="0"),
    CheckConstraint(
        "stage IN ('extract', 'resolve', 'promote', 'dedupe', 'contradict', 'embed', 'collide')"
    ),
    CheckConstraint(
        "state IN ('queued', 'running', 'done', 'failed', 'paused', 'cancelled', 'forgotten')"
    ),
    CheckConstraint("(state = 'running') = (lease IS NOT NULL)"),
    CheckConstraint("state <> 'failed' OR error IS NOT NULL"),
    CheckConstraint("state <> 'done' OR stage = 'collide'"),
    PrimaryKeyConstraint("episode_id"),
    index("stage, is_bulk, domain_id, due_at, episode_id", where="state = 'queued'"),
    index("stage", where="state = 'queued' AND losses >= 2"),
    index("state, domain_id", where="state IN ('running', 'failed', 'paused')"),
)

workers = table(
    "workers",
    required("id", Uuid),
    required("host", Text),
    required("pid", Integer),
    required("stages", ARRAY(Text)),
    optional("extractor", Text),
    optional("embedder", Text),
    required("leases", ARRAY(Uuid)),
    required("notices", JSONB),
    optional("stalled_since", Instant),
    required("alive_until", Instant),
    required("outages", ARRAY(Text), default="'{}'"),
    required("lock_use", JSONB, default="'{}'"),
    PrimaryKeyConstraint("id"),
)

model_choices = table(
    "model_choices",
    required("domain_id", Integer, refers_to("domains")),
    required("extractor", Text),
    required("embedder", Text),
    PrimaryKeyConstraint("domain_id"),
)

backlog = table(
    "backlog",
    required("domain_id", Integer, refers_to("domains")),
    required("kind", Text),
    required("target_id", BigInteger),
    required("due_at", Instant, default="now()"),
    CheckConstraint("kind IN ('placement', 'collision', 'chunk', 'entity', 'fact')"),
    PrimaryKeyConstraint("domain_id", "kind", "target_id"),
)
