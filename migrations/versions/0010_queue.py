"""Queue."""

from alembic import op

revision = "0010"
down_revision = "0009"

_STATEMENTS = """
SELECT
"""


def upgrade() -> None:
    op.get_bind().exec_driver_sql(_STATEMENTS)
