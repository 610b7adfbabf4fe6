"""Mentions."""

from alembic import op

revision = "0007"
down_revision = "0006"

_STATEMENTS = """
SELECT
"""


def upgrade() -> None:
    op.get_bind().exec_driver_sql(_STATEMENTS)
