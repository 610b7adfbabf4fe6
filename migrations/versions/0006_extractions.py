"""Raw replies, what grounding drops from them, the order of a thread, and redactions."""

from alembic import op

revision = "0006"
down_revision = "0005"

_STATEMENTS = """
-- Orders the episodes of a thread that have one time: "t9" before "t10", and those with no date
-- as they came. A long key is shortened to fit the index.
CREATE FUNCTION epigraph.thread_order(key text, id bigint, is_undated boolean) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
    SELECT CASE WHEN is_undated THEN '#' || lpad(id::text, 19, '0')
        WHEN length(key) > 100 THEN lpad(length(key)::text, 3, '0') || left(key, 68) || md5(key)
        ELSE lpad(length(key)::text, 3, '0') || key END
$$;

ALTER TABLE epigraph.episode_versions
    ADD COLUMN thread_order text COLLATE "C",
    -- The position of the chunk that is read together with the thread's earlier turns.
    ADD COLUMN opening integer NOT NULL DEFAULT 0;
UPDATE epigraph.episode_versions v
SET thread_order = epigraph.thread_order(e.key, e.id, v.occurred_at = e.accepted_at)
FROM epigraph.episodes e WHERE e.id = v.episode_id AND v.thread IS NOT NULL;
CREATE INDEX ON epigraph.episode_versions (domain_id, thread, occurred_at, thread_order)
    WHERE thread IS NOT NULL;

-- Extractions that were stored before were grounded first, and stay as they are.
ALTER TABLE epigraph.extractions
    ADD COLUMN is_raw boolean NOT NULL DEFAULT false,
    ADD COLUMN context_hash uuid;

CREATE TABLE epigraph.dropped (
    episode_id bigint REFERENCES epigraph.episodes ON DELETE CASCADE,
    number integer,
    domain_id integer NOT NULL,
    position integer NOT NULL,
    kind text NOT NULL,
    text text NOT NULL,
    cause text NOT NULL,
    reason text NOT NULL,
    PRIMARY KEY (episode_id, number)
);
CREATE INDEX ON epigraph.dropped (domain_id, cause);

-- Only hashes of what was redacted. See `model/redaction.py`.
CREATE TABLE epigraph.redactions (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    domain_id integer NOT NULL REFERENCES epigraph.domains ON DELETE CASCADE,
    salt text NOT NULL,
    hash uuid NOT NULL,
    words integer NOT NULL,
    bucket integer NOT NULL,
    until timestamptz,
    episodes uuid[] NOT NULL,
    UNIQUE (domain_id, hash)
)
"""


def upgrade() -> None:
    op.get_bind().exec_driver_sql(_STATEMENTS)
