"""Mentions of the unnamed, questions that several episodes settle together, and rebuilds."""

from alembic import op

revision = "0007"
down_revision = "0006"

# Stored mentions of the role `user` get a vote, so that a name or an owner given later applies.
_STATEMENTS = """
ALTER TABLE epigraph.episode_entity_mentions
    ADD descriptions jsonb, ADD vote_key text COLLATE "C", ADD vote text, ADD outcome text;

UPDATE epigraph.episode_entity_mentions m
SET vote = '', outcome = CASE WHEN m.reference_id IS NOT NULL THEN '' END,
    vote_key = v.domain_id || ':user:'
        || left(encode(sha256(convert_to(coalesce(v.channel, ''), 'UTF8')), 'hex'), 32)
FROM epigraph.episode_versions v
WHERE v.id = m.version_id AND m.origin = 'speaker' AND lower(m.name) IN ('user', 'human')
    AND m.given = '{}';

CREATE INDEX ON epigraph.episode_entity_mentions (vote_key, state, vote, outcome)
    WHERE outcome IS NOT NULL;

CREATE TABLE epigraph.descriptions (
    mention_id bigint NOT NULL REFERENCES epigraph.episode_entity_mentions ON DELETE CASCADE,
    key uuid NOT NULL,
    role text NOT NULL CHECK (role IN ('unnamed', 'named', 'former', 'rival')),
    PRIMARY KEY (mention_id, key, role)
);
CREATE INDEX ON epigraph.descriptions (key);

CREATE TABLE epigraph.rebuilds (
    domain_id integer PRIMARY KEY REFERENCES epigraph.domains ON DELETE CASCADE,
    phase integer NOT NULL,
    after_id bigint NOT NULL,
    done bigint NOT NULL,
    total bigint NOT NULL
);
"""


def upgrade() -> None:
    op.get_bind().exec_driver_sql(_STATEMENTS)
