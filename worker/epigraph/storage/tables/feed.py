"""The change feed."""

from sqlalchemy import BigInteger, Integer, PrimaryKeyConstraint, Text

from epigraph.storage.tables import Instant, index, optional, required, serial_id, table

changes = table(
    "changes",
    serial_id(),
    required("domain_id", Integer),
    required("type", Text),
    required("target_id", BigInteger),
    required("at", Instant, default="now()"),
    optional("position", BigInteger),
    index("id", where="position IS NULL"),
    index("domain_id, id", where="position IS NULL"),
    index("position", where="position IS NOT NULL"),
    index("domain_id, position", where="position IS NOT NULL"),
)

change_horizons = table(
    "change_horizons",
    required("domain_id", Integer),
    required("position", BigInteger),
    PrimaryKeyConstraint("domain_id"),
    index("position"),
)
