"""The Batch API, and the tokens that are priced apart."""

from alembic import op

revision = "0014"
down_revision = "0013"

_TOKENS = """
ALTER TABLE epigraph.{}
    ADD cached_tokens bigint NOT NULL DEFAULT 0,
    ADD batch_input_tokens bigint NOT NULL DEFAULT 0,
    ADD batch_cached_tokens bigint NOT NULL DEFAULT 0,
    ADD batch_output_tokens bigint NOT NULL DEFAULT 0
"""


def upgrade() -> None:
    for table in ("ledger", "token_usage"):
        op.get_bind().exec_driver_sql(_TOKENS.format(table))
