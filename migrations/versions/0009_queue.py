"""Due work is found by index, commands record their models, and workers report outages."""

from alembic import op

revision = "0009"
down_revision = "0008"

_STATEMENTS = """
DROP INDEX epigraph.ledger_queue;
CREATE INDEX ledger_queue ON epigraph.ledger (stage, is_bulk, domain_id, due_at, episode_id)
    WHERE state = 'queued';
CREATE INDEX spaces_being_replaced ON epigraph.embedding_spaces (domain_id) WHERE NOT is_current;

CREATE TABLE epigraph.model_choices (
    domain_id integer PRIMARY KEY REFERENCES epigraph.domains ON DELETE CASCADE,
    extractor text NOT NULL,
    embedder text NOT NULL
);

ALTER TABLE epigraph.workers
    ADD outages text[] NOT NULL DEFAULT '{}',
    ADD lock_use jsonb NOT NULL DEFAULT '{}';
"""


def upgrade() -> None:
    op.get_bind().exec_driver_sql(_STATEMENTS)
