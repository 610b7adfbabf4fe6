"""Intake."""

from alembic import op

revision = "0011"
down_revision = "0010"

_STATEMENTS = """
SELECT
"""


def upgrade() -> None:
    op.get_bind().exec_driver_sql(_STATEMENTS)
