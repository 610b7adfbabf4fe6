"""Links, references across domains, curated domains, the audit log and the count of episodes."""

from alembic import op

revision = "0003"
down_revision = "0002"

# `extra` holds what another program's store said of a thing, as written, for its export.
# Both ends are named by key, as such a store may point at an episode that it does not hold.
_LINKS = """
ALTER TABLE epigraph.domains ADD extra json NOT NULL DEFAULT '{}';

CREATE TABLE epigraph.episode_links (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    domain_id integer NOT NULL REFERENCES epigraph.domains ON DELETE CASCADE,
    source text NOT NULL,
    target text NOT NULL,
    type text NOT NULL,
    strength double precision NOT NULL CHECK (strength BETWEEN 0 AND 1),
    created_at timestamptz NOT NULL,
    extra json NOT NULL
);
CREATE UNIQUE INDEX ON epigraph.episode_links (domain_id, source, md5(target), md5(type));
CREATE INDEX ON epigraph.episode_links (domain_id, target);

CREATE TABLE epigraph.cross_references (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    domain_id integer NOT NULL REFERENCES epigraph.domains ON DELETE CASCADE,
    source text NOT NULL,
    target_domain text NOT NULL,
    target text NOT NULL,
    description text,
    bidirectional boolean NOT NULL,
    created_at timestamptz NOT NULL,
    extra json NOT NULL
);
CREATE UNIQUE INDEX ON epigraph.cross_references (domain_id, source, target_domain, md5(target));
CREATE INDEX ON epigraph.cross_references (target_domain, target);
"""

_CURATED = """
-- In curated domains only: hashes of a version's title and content, each with its scope.
CREATE TABLE epigraph.curated_marks (
    version_id bigint PRIMARY KEY REFERENCES epigraph.episode_versions ON DELETE CASCADE,
    domain_id integer NOT NULL,
    title uuid,
    content uuid
);
CREATE INDEX ON epigraph.curated_marks (domain_id, version_id);
CREATE INDEX ON epigraph.curated_marks (title);
CREATE INDEX ON epigraph.curated_marks (content);
"""

_AUDIT = """
-- It outlives what it tells of, so it holds numbers and hashes, and no word of any episode.
CREATE TABLE epigraph.audit_log (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    domain_id integer NOT NULL,
    domain_hash uuid NOT NULL,
    at timestamptz NOT NULL DEFAULT clock_timestamp(),
    action text NOT NULL,
    actor text,
    episode_id bigint,
    details jsonb NOT NULL
);
CREATE INDEX ON epigraph.audit_log (domain_hash, action, at);
"""

_COUNTS = """
CREATE INDEX ON epigraph.episodes (domain_id) WHERE forgotten_at IS NOT NULL;

-- A domain's rows add up to the number of its episodes that are not forgotten.
CREATE TABLE epigraph.episode_counts (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    domain_id integer NOT NULL REFERENCES epigraph.domains ON DELETE CASCADE,
    episodes bigint NOT NULL
);
CREATE INDEX ON epigraph.episode_counts (domain_id);
INSERT INTO epigraph.episode_counts (domain_id, episodes)
SELECT domain_id, count(*) FROM epigraph.episodes WHERE forgotten_at IS NULL GROUP BY domain_id;

-- A writer takes any row that is free, or adds one, so that writers never wait for each other.
CREATE FUNCTION epigraph.add_to_count(counted integer, change bigint) RETURNS void
LANGUAGE plpgsql AS $$ BEGIN
    UPDATE epigraph.episode_counts SET episodes = episodes + change WHERE id = (
        SELECT id FROM epigraph.episode_counts WHERE domain_id = counted
        LIMIT 1 FOR UPDATE SKIP LOCKED);
    IF NOT FOUND THEN
        INSERT INTO epigraph.episode_counts (domain_id, episodes)
        SELECT id, change FROM epigraph.domains WHERE id = counted;
    END IF;
END $$;

CREATE FUNCTION epigraph.count_episodes() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    IF TG_OP <> 'DELETE' THEN
        PERFORM epigraph.add_to_count(domain_id, count(*)) FROM new_rows
        WHERE forgotten_at IS NULL GROUP BY domain_id;
    END IF;
    IF TG_OP <> 'INSERT' THEN
        PERFORM epigraph.add_to_count(domain_id, -count(*)) FROM old_rows
        WHERE forgotten_at IS NULL GROUP BY domain_id;
    END IF;
    RETURN NULL;
END $$;

CREATE TRIGGER count_inserted AFTER INSERT ON epigraph.episodes
REFERENCING NEW TABLE AS new_rows EXECUTE FUNCTION epigraph.count_episodes();
CREATE TRIGGER count_updated AFTER UPDATE ON epigraph.episodes
REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows EXECUTE FUNCTION epigraph.count_episodes();
CREATE TRIGGER count_deleted AFTER DELETE ON epigraph.episodes
REFERENCING OLD TABLE AS old_rows EXECUTE FUNCTION epigraph.count_episodes();
"""


def upgrade() -> None:
    for statements in (_LINKS, _CURATED, _AUDIT, _COUNTS):
        op.get_bind().exec_driver_sql(statements)
