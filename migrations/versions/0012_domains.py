"""Stored domains keep the behaviour that their graphs were made under."""

from alembic import op

revision = "0012"
down_revision = "0011"

_STATEMENTS = """
UPDATE epigraph.domains SET settings = '{"matching": "rules"}'::jsonb || settings;

CREATE INDEX ON epigraph.domains (id)
    WHERE settings ->> 'retention_days' IS NOT NULL
    OR settings ->> 'retention_episodes' IS NOT NULL;
"""


def upgrade() -> None:
    op.get_bind().exec_driver_sql(_STATEMENTS)
