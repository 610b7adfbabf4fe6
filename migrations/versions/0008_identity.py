"""References to unnamed things and corrections, and ids that outlast a soft forget."""

from alembic import op

revision = "0008"
down_revision = "0007"

_STATEMENTS = """
ALTER TABLE epigraph.entity_references RENAME seeks TO sought_keys;
ALTER TABLE epigraph.entity_references ADD unnamed uuid, ADD correction text,
    ADD former_entity_id bigint;
ALTER TABLE epigraph.entity_merge_events DROP CONSTRAINT entity_merge_events_action_check,
    ADD CHECK (action IN ('merge', 'undo', 'split', 'reject', 'defer', 'correct'));
CREATE INDEX ON epigraph.entity_references (domain_id, speaker) WHERE speaker IS NOT NULL;
CREATE INDEX ON epigraph.entity_references (domain_id, md5(channel)) WHERE channel IS NOT NULL
"""


def upgrade() -> None:
    op.get_bind().exec_driver_sql(_STATEMENTS)
