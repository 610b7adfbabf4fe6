"""Kinds and values of facts, what each assertion means for the others, and corrections."""

from alembic import op

revision = "0005"
down_revision = "0004"

_KINDS = """
SET kind = CASE WHEN relation IN ('LIKES', 'DISLIKES') THEN 'preference' ELSE 'event' END
WHERE relation IN ('LIKES', 'DISLIKES', 'ATTENDED', 'FOUNDED')"""

_STATEMENTS = f"""
ALTER TABLE epigraph.episode_relationship_mentions
    ADD COLUMN kind text NOT NULL DEFAULT 'state',
    ADD COLUMN value text,
    ADD COLUMN withdrawn boolean NOT NULL DEFAULT false,
    -- The message that says it, or of a long one the sentence.
    ADD COLUMN quote text,
    -- The correction that withdraws it. Like `pair`, this is computed.
    ADD COLUMN withdrawn_by bigint,
    -- Null in assertions stored before this migration, whose facts therefore stay as they are.
    ADD COLUMN meaning jsonb;

ALTER TABLE epigraph.relationships
    ADD COLUMN kind text NOT NULL DEFAULT 'state',
    ADD COLUMN value text,
    ADD COLUMN denied boolean NOT NULL DEFAULT false,
    ADD COLUMN withdrawn boolean NOT NULL DEFAULT false,
    -- Hashes by which the facts that may end one another are found.
    ADD COLUMN topics bigint[];

CREATE INDEX ON epigraph.relationships USING gin (topics) WITH (fastupdate = off)
    WHERE topics IS NOT NULL;
CREATE INDEX ON epigraph.relationships (domain_id) WHERE kind = 'instruction';
-- Assertions of identifiers, which have a subject but make no fact.
CREATE INDEX ON epigraph.episode_relationship_mentions (source_id)
    WHERE pair IS NULL AND source_id IS NOT NULL;

CREATE TABLE epigraph.corrections (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    domain_id integer NOT NULL REFERENCES epigraph.domains ON DELETE CASCADE,
    -- Names it in exports.
    key uuid NOT NULL,
    kind text NOT NULL CHECK (kind IN ('withdraw', 'correct', 'add')),
    at timestamptz NOT NULL DEFAULT clock_timestamp(),
    actor text,
    -- The episode that states the corrected or added fact.
    episode_id bigint REFERENCES epigraph.episodes ON DELETE SET NULL
);
CREATE UNIQUE INDEX ON epigraph.corrections (domain_id, key);
CREATE INDEX ON epigraph.corrections (episode_id) WHERE episode_id IS NOT NULL;

-- A hash of each assertion that a correction withdraws. Unlike an id, it outlives `reextract`.
CREATE TABLE epigraph.correction_marks (
    episode_id bigint NOT NULL REFERENCES epigraph.episodes ON DELETE CASCADE,
    mark uuid NOT NULL,
    correction_id bigint NOT NULL REFERENCES epigraph.corrections ON DELETE CASCADE,
    PRIMARY KEY (episode_id, mark, correction_id)
);
CREATE INDEX ON epigraph.correction_marks (correction_id);

UPDATE epigraph.episode_relationship_mentions a SET source_id = (
    SELECT entity_id FROM epigraph.episode_entity_mentions WHERE id = a.source_mention_id)
WHERE state = 'live' AND pair IS NULL;
UPDATE epigraph.episode_relationship_mentions {_KINDS};
UPDATE epigraph.relationships {_KINDS};
"""


def upgrade() -> None:
    op.get_bind().exec_driver_sql(_STATEMENTS)
