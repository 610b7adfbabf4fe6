"""The facts that are pinned to a profile."""

from sqlalchemy import BigInteger, Integer, PrimaryKeyConstraint, Uuid

from epigraph.storage.tables import index, refers_to, required, table

pins = table(
    "pins",
    required("domain_id", Integer),
    required("episode_id", BigInteger, refers_to("episodes")),
    required("mark", Uuid),
    PrimaryKeyConstraint("episode_id", "mark"),
    index("domain_id"),
)
