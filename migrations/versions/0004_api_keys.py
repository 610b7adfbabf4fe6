"""API keys."""

from alembic import op

revision = "0004"
down_revision = "0003"

_KEYS = """
CREATE TABLE epigraph.api_keys (
    id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name text NOT NULL,
    secret_hash text NOT NULL UNIQUE,
    -- The secret's first characters, by which its holder can tell which key this is.
    prefix text NOT NULL,
    -- By name, since a key can be made before its domain is. Null is every domain.
    domains text[] CHECK (domains <> '{}'),
    access text NOT NULL CHECK (access IN ('read', 'write')),
    created_at timestamptz NOT NULL DEFAULT now(),
    revoked_at timestamptz
);
"""


def upgrade() -> None:
    op.get_bind().exec_driver_sql(_KEYS)
