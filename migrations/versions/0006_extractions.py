"""Extractions."""

from alembic import op

revision = "0006"
down_revision = "0005"

_STATEMENTS = """
SELECT
"""


def upgrade() -> None:
    op.get_bind().exec_driver_sql(_STATEMENTS)
