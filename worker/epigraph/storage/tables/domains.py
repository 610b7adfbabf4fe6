"""Domains, their keys and their token usage."""

from sqlalchemy import (
    BigInteger,
    CheckConstraint,
    Integer,
    PrimaryKeyConstraint,
    Text,
    UniqueConstraint,
)
from sqlalchemy.dialects.postgresql import ARRAY, JSON, JSONB

from epigraph.storage.tables import Instant, index, optional, refers_to, required, serial_id, table

domains = table(
    "domains",
    serial_id(Integer),
    required("name", Text),
    required("description", Text, default="''"),
    required("settings", JSONB, default="'{}'"),
    optional("extractor", Text),
    required("created_at", Instant, default="now()"),
    required("extra", JSON, default="'{}'"),
    CheckConstraint("length(name) >= 1 AND length(name) <= 100"),
    UniqueConstraint("name"),
    index(
        "id",
        where="settings ->> 'retention_days' IS NOT NULL "
        "OR settings ->> 'retention_episodes' IS NOT NULL",
    ),
)

token_usage = table(
    "token_usage",
    required("domain_id", Integer, refers_to("domains")),
    required("calls", BigInteger, default="0"),
    required("input_tokens", BigInteger, default="0"),
    required("output_tokens", BigInteger, default="0"),
    required("embedding_tokens", BigInteger, default="0"),
    required("cached_tokens", BigInteger, default="0"),
    required("batch_input_tokens", BigInteger, default="0"),
    required("batch_cached_tokens", BigInteger, default="0"),
    required("batch_output_tokens", BigInteger, default="0"),
    PrimaryKeyConstraint("domain_id"),
)

api_keys = table(
    "api_keys",
    serial_id(Integer),
    required("name", Text),
    required("secret_hash", Text),
    required("prefix", Text),
    optional("domains", ARRAY(Text)),
    required("access", Text),
    required("created_at", Instant, default="now()"),
    optional("revoked_at", Instant),
    CheckConstraint("domains <> '{}'"),
    CheckConstraint("access IN ('read', 'write', 'admin')"),
    UniqueConstraint("secret_hash"),
)

domain_templates = table(
    "domain_templates",
    required("prefix", Text),
    required("settings", JSONB),
    PrimaryKeyConstraint("prefix"),
)
