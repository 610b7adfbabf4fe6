"""Facts."""

from alembic import op

revision = "0005"
down_revision = "0004"

_STATEMENTS = """
SELECT
"""


def upgrade() -> None:
    op.get_bind().exec_driver_sql(_STATEMENTS)
