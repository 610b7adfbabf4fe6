"""What keeps forgotten messages out of later imports."""

from sqlalchemy import BigInteger, Integer, PrimaryKeyConstraint, Uuid

from epigraph.storage.tables import index, refers_to, required, table

# The marks of softly forgotten episodes' messages. Those of erased ones are among the tombstones.
forgotten_messages = table(
    "forgotten_messages",
    required("domain_id", Integer),
    required("mark", Uuid),
    required("episode_id", BigInteger, refers_to("episodes")),
    PrimaryKeyConstraint("domain_id", "mark", "episode_id"),
    index("episode_id"),
)
