"""Imports that use the Batch API, their batches, and the requests in those."""

from sqlalchemy import (
    BigInteger,
    Boolean,
    CheckConstraint,
    Integer,
    PrimaryKeyConstraint,
    Text,
    Uuid,
)
from sqlalchemy.dialects.postgresql import ARRAY

from epigraph.storage.tables import Instant, index, optional, refers_to, required, serial_id, table

batch_imports = table(
    "batch_imports",
    required("import_id", BigInteger, refers_to("imports")),
    required("domain_id", Integer),
    optional("due_at", Instant),
    optional("token_limit", BigInteger),
    required("failures", Integer, default="0"),
    optional("error", Text),
    PrimaryKeyConstraint("import_id"),
    index("due_at", where="due_at IS NOT NULL"),
)

batches = table(
    "batches",
    serial_id(),
    optional("import_id", BigInteger, refers_to("imports", on_delete="SET NULL")),
    optional("domain_id", Integer, refers_to("domains", on_delete="SET NULL")),
    required("token", Uuid),
    required("server", Uuid),
    required("extractor", Text),
    required("prompt_version", Text),
    required("state", Text, default="'uploading'"),
    required("is_recalled", Boolean, default="false"),
    optional("worker_id", Uuid),
    required("created_at", Instant, default="now()"),
    required("due_at", Instant),
    required("requests", Integer, default="0"),
    required("estimated_tokens", BigInteger, default="0"),
    optional("provider_id", Text),
    optional("status", Text),
    required("completed", Integer, default="0"),
    required("failed", Integer, default="0"),
    required("stored", Integer, default="0"),
    optional("input_file_id", Text),
    required("result_file_ids", ARRAY(Text), default="'{}'"),
    optional("error", Text),
    CheckConstraint("state IN ('uploading', 'submitting', 'submitted', 'deleting', 'closed')"),
    CheckConstraint("state <> 'submitted' OR provider_id IS NOT NULL"),
    index("due_at", where="state <> 'closed'"),
    index("import_id"),
    index("domain_id, state"),
    index("domain_id", unique=True, where="state = 'uploading'"),
)

batch_requests = table(
    "batch_requests",
    required("batch_id", BigInteger, refers_to("batches")),
    required("number", Integer),
    required("estimated_tokens", Integer),
    optional("episode_id", BigInteger),
    optional("version_id", BigInteger),
    optional("input_hash", Uuid),
    optional("context_hash", Uuid),
    optional("saw", ARRAY(BigInteger)),
    optional("context_chunk_ids", ARRAY(BigInteger)),
    required("has_more", Boolean),
    optional("outcome", Text),
    CheckConstraint("outcome IN ('stored', 'unused')"),
    PrimaryKeyConstraint("batch_id", "number"),
    index("episode_id"),
    index("saw", using="gin", where="saw IS NOT NULL"),
)
