"""Search."""

from alembic import op

revision = "0009"
down_revision = "0008"

_STATEMENTS = """
SELECT
"""


def upgrade() -> None:
    op.get_bind().exec_driver_sql(_STATEMENTS)
