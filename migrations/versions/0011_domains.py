"""Templates and administrators' keys. Stored domains keep the defaults that they had."""

from alembic import op

revision = "0011"
down_revision = "0010"

_STATEMENTS = """
UPDATE epigraph.domains
SET settings = '{"matching": "rules", "context_episodes": 0}'::jsonb || settings;

CREATE INDEX ON epigraph.domains (id)
    WHERE settings ->> 'retention_days' IS NOT NULL
    OR settings ->> 'retention_episodes' IS NOT NULL;

CREATE TABLE epigraph.domain_templates (prefix text PRIMARY KEY, settings jsonb NOT NULL);

ALTER TABLE epigraph.api_keys DROP CONSTRAINT api_keys_access_check,
    ADD CHECK (access IN ('read', 'write', 'admin'));
"""


def upgrade() -> None:
    op.get_bind().exec_driver_sql(_STATEMENTS)
