"""The change feed."""

from alembic import op

revision = "0012"
down_revision = "0011"

_TABLES = """
-- Ids alone, so that an erasure has nothing to do here. It outlives a deleted domain.
CREATE TABLE epigraph.changes (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    domain_id integer NOT NULL,
    type text NOT NULL,
    -- A fact's, a merge event's or an episode's.
    target_id bigint NOT NULL,
    at timestamptz NOT NULL DEFAULT now(),
    -- Its place in the feed. Ids are not committed in order, so the first reader gives it this.
    position bigint
);
CREATE INDEX ON epigraph.changes (id) WHERE position IS NULL;
CREATE INDEX ON epigraph.changes (domain_id, id) WHERE position IS NULL;
CREATE INDEX ON epigraph.changes (position) WHERE position IS NOT NULL;
CREATE INDEX ON epigraph.changes (domain_id, position) WHERE position IS NOT NULL;
CREATE SEQUENCE epigraph.change_positions;

-- A cursor before this position has missed changes that were pruned.
CREATE TABLE epigraph.change_horizons (domain_id integer PRIMARY KEY, position bigint NOT NULL);
CREATE INDEX ON epigraph.change_horizons (position);

-- So that a replay from the start arrives at the facts that are stored already.
INSERT INTO epigraph.changes (domain_id, type, target_id)
SELECT domain_id, 'fact.began', id FROM epigraph.relationships ORDER BY id;
"""

_TRIGGERS = """
CREATE FUNCTION epigraph.log_facts() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    INSERT INTO epigraph.changes (domain_id, type, target_id)
    SELECT domain_id, TG_ARGV[0], id FROM facts ORDER BY id;
    RETURN NULL;
END $$;
CREATE TRIGGER log_began AFTER INSERT ON epigraph.relationships
REFERENCING NEW TABLE AS facts EXECUTE FUNCTION epigraph.log_facts('fact.began');
CREATE TRIGGER log_went AFTER DELETE ON epigraph.relationships
REFERENCING OLD TABLE AS facts EXECUTE FUNCTION epigraph.log_facts('fact.went');

CREATE FUNCTION epigraph.log_changed_fact() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    INSERT INTO epigraph.changes (domain_id, type, target_id) VALUES (NEW.domain_id,
        CASE WHEN OLD.holds_until IS NULL AND NEW.holds_until IS NOT NULL
        THEN 'fact.ended' ELSE 'fact.changed' END, NEW.id);
    RETURN NULL;
END $$;
CREATE TRIGGER log_changed AFTER UPDATE ON epigraph.relationships
FOR EACH ROW WHEN (OLD.* IS DISTINCT FROM NEW.*) EXECUTE FUNCTION epigraph.log_changed_fact();

-- A fact shows its entities' names. A new entity's name is empty until its facts are written.
CREATE FUNCTION epigraph.log_renamed() RETURNS trigger LANGUAGE plpgsql
SET enable_seqscan = off AS $$ BEGIN
    INSERT INTO epigraph.changes (domain_id, type, target_id)
    SELECT domain_id, 'fact.changed', id FROM epigraph.relationships
    WHERE source_id = NEW.id OR target_id = NEW.id;
    RETURN NULL;
END $$;
CREATE TRIGGER log_renamed AFTER UPDATE OF name ON epigraph.entities
FOR EACH ROW WHEN (OLD.name NOT IN ('', NEW.name) AND NEW.name IS NOT NULL)
EXECUTE FUNCTION epigraph.log_renamed();

CREATE FUNCTION epigraph.log_merge() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    INSERT INTO epigraph.changes (domain_id, type, target_id) VALUES (NEW.domain_id,
        CASE NEW.action WHEN 'merge' THEN 'entity.merged' WHEN 'split' THEN 'entity.split'
        ELSE 'decision.undone' END, NEW.id);
    RETURN NULL;
END $$;
CREATE TRIGGER log_merge AFTER INSERT ON epigraph.entity_merge_events
FOR EACH ROW WHEN (NEW.action IN ('merge', 'split', 'undo')) EXECUTE FUNCTION epigraph.log_merge();

CREATE FUNCTION epigraph.log_episode() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    INSERT INTO epigraph.changes (domain_id, type, target_id)
    VALUES (NEW.domain_id, 'episode.' || NEW.state, NEW.episode_id);
    RETURN NULL;
END $$;
CREATE TRIGGER log_episode AFTER UPDATE OF state ON epigraph.ledger
FOR EACH ROW WHEN (NEW.state IN ('done', 'failed') AND OLD.state <> NEW.state)
EXECUTE FUNCTION epigraph.log_episode();
"""


def upgrade() -> None:
    for statements in (_TABLES, _TRIGGERS):
        op.get_bind().exec_driver_sql(statements)
