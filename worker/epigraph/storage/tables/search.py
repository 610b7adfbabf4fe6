"""What search keeps between queries."""

from sqlalchemy import BigInteger, Integer, PrimaryKeyConstraint, Text, Uuid
from sqlalchemy.dialects.postgresql import ARRAY

from epigraph.storage.tables import index, optional, refers_to, required, table

summaries = table(
    "summaries",
    required("domain_id", Integer, refers_to("domains")),
    required("subject", Uuid),
    required("input_hash", Uuid),
    required("text", Text),
    optional("episode_ids", ARRAY(BigInteger)),
    PrimaryKeyConstraint("domain_id", "subject"),
    index("episode_ids", using="gin", fastupdate="off"),
    index("domain_id", where="episode_ids IS NULL"),
)
