"""Vectors, and the space that each belongs to."""

from pgvector.sqlalchemy import HALFVEC
from sqlalchemy import (
    BigInteger,
    Boolean,
    CheckConstraint,
    Computed,
    ForeignKeyConstraint,
    Integer,
    Text,
    UniqueConstraint,
    Uuid,
)

from epigraph.storage.tables import index, optional, refers_to, required, serial_id, table

embedding_spaces = table(
    "embedding_spaces",
    serial_id(Integer),
    required("domain_id", Integer, refers_to("domains")),
    required("embedder", Text),
    optional("dimensions", Integer),
    required("is_current", Boolean, default="true"),
    CheckConstraint("dimensions > 0"),
    UniqueConstraint("domain_id", "is_current"),
    UniqueConstraint("id", "dimensions"),
    index("domain_id", where="NOT is_current"),
)

embeddings = table(
    "embeddings",
    required("space_id", Integer),
    required("kind", Text),
    optional("chunk_id", BigInteger, refers_to("chunks")),
    optional("entity_id", BigInteger, refers_to("entities")),
    optional("fact_id", BigInteger, refers_to("relationships")),
    required("text_hash", Uuid),
    required("vector", HALFVEC),
    optional("dimensions", Integer, Computed("vector_dims(vector)", persisted=True)),
    CheckConstraint(
        "(kind IN ('chunk', 'entity', 'fact')) AND (kind = 'chunk') = (chunk_id IS NOT "
        "NULL) AND (kind = 'entity') = (entity_id IS NOT NULL) AND (kind = 'fact') = "
        "(fact_id IS NOT NULL)"
    ),
    ForeignKeyConstraint(
        ["space_id", "dimensions"],
        ["embedding_spaces.id", "embedding_spaces.dimensions"],
        ondelete="CASCADE",
    ),
    index("chunk_id, space_id", unique=True, where="chunk_id IS NOT NULL"),
    index("entity_id, space_id", unique=True, where="entity_id IS NOT NULL"),
    index("fact_id, space_id", unique=True, where="fact_id IS NOT NULL"),
    index("space_id, kind, text_hash"),
)
