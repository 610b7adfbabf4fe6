"""Marks of forgotten messages, which keep them out of later imports."""

from alembic import op

from epigraph.intake.removed_messages import mark_forgotten
from epigraph.storage.database import Transaction

revision = "0010"
down_revision = "0009"

_STATEMENTS = """
CREATE TABLE epigraph.forgotten_messages (
    domain_id integer NOT NULL,
    mark uuid NOT NULL,
    episode_id bigint NOT NULL REFERENCES epigraph.episodes ON DELETE CASCADE,
    PRIMARY KEY (domain_id, mark, episode_id)
);
CREATE INDEX ON epigraph.forgotten_messages (episode_id)
"""
_FORGOTTEN = "SELECT id FROM epigraph.episodes WHERE forgotten_at IS NOT NULL"


def upgrade() -> None:
    op.get_bind().exec_driver_sql(_STATEMENTS)
    # The marks must be those that the running code looks for, so that code makes them.
    tx = Transaction(op.get_bind())
    mark_forgotten(tx, tx.column(_FORGOTTEN), hard=False)
