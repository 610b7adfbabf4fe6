"""Pinned facts."""

from alembic import op

revision = "0013"
down_revision = "0012"

_STATEMENTS = """
-- A pin names what an episode says, and not a fact's id, so it outlives a rebuild or an export.
CREATE TABLE epigraph.pins (
    domain_id integer NOT NULL,
    episode_id bigint NOT NULL REFERENCES epigraph.episodes ON DELETE CASCADE,
    -- A hash of the assertion's subject, relation and target, as the episode names them.
    mark uuid NOT NULL,
    PRIMARY KEY (episode_id, mark)
);
CREATE INDEX ON epigraph.pins (domain_id);
"""


def upgrade() -> None:
    op.get_bind().exec_driver_sql(_STATEMENTS)
