"""Full-text search and summaries."""

from alembic import op

revision = "0002"
down_revision = "0001"

_FUNCTIONS = r"""
-- English stems with no stop list: "Will" is a name, and "not happy" is not "happy".
CREATE TEXT SEARCH DICTIONARY epigraph.stems (TEMPLATE = snowball, LANGUAGE = english);
CREATE TEXT SEARCH CONFIGURATION epigraph.words (COPY = pg_catalog.simple);
ALTER TEXT SEARCH CONFIGURATION epigraph.words ALTER MAPPING FOR asciiword WITH epigraph.stems;

-- Without accents, with each character of an unspaced script as a word, and without the marks
-- that make the parser keep an address or a path whole, or skip what looks like HTML.
CREATE FUNCTION epigraph.spaced(written text) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN replace(replace(replace(replace(replace(replace(replace(
    CASE WHEN octet_length(written) = length(written) THEN written ELSE regexp_replace(
        normalize(regexp_replace(normalize(written, NFKD), '[\u0300-\u036f]', '', 'g'), NFC),
        '[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7a3]',
        ' \& ', 'g') END,
    '.', ' '), '/', ' '), '-', ' '), '@', ' '), '<', ' '), '&', ' '), '+', ' ');

-- The domain is one more word, which no text can hold, so that one index scan finds both.
CREATE FUNCTION epigraph.words(domain_id integer, written text) RETURNS tsvector
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN to_tsvector('epigraph.words', epigraph.spaced(written))
    || array_to_tsvector(ARRAY['@' || domain_id::text]);

CREATE FUNCTION epigraph.labels(title text, tags text[], path text) RETURNS text
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE AS $$ BEGIN
    RETURN left(concat_ws(E'\n', title, path, array_to_string(tags, E'\n')), 100000);
END $$;
"""

# Every search reads an index's list of pending entries whole, so the lists are kept short.
# The columns have no statistics: those would keep words that were erased.
_WORDS = """
ALTER TABLE epigraph.{table} ADD words tsvector GENERATED ALWAYS AS ({words}) STORED,
    ALTER words SET STATISTICS 0;
CREATE INDEX ON epigraph.{table} USING gin (words) WITH (gin_pending_list_limit = 512) {only};
"""
_SEARCHED = [
    ("chunks", "epigraph.words(domain_id, text)", ""),
    (
        "episode_versions",
        """CASE WHEN title IS NOT NULL OR path IS NOT NULL OR tags <> '{}'
        THEN epigraph.words(domain_id, epigraph.labels(title, tags, path)) END""",
        "WHERE words IS NOT NULL",
    ),
    ("entities", "epigraph.words(domain_id, name)", ""),
    (
        "relationships",
        "epigraph.words(domain_id, wording || ' ' || relation || ' ' || coalesce(literal, ''))",
        "",
    ),
]

_INDEXES = """
CREATE INDEX ON epigraph.chunks (domain_id, id);
CREATE INDEX ON epigraph.episode_versions (domain_id, id) WHERE words IS NOT NULL;
CREATE INDEX ON epigraph.episode_versions (domain_id, occurred_at, episode_id);
CREATE INDEX ON epigraph.episode_versions (domain_id, channel, occurred_at, episode_id)
    WHERE channel IS NOT NULL;

-- One more column each, to read a thread in order and the latest sources first.
DROP INDEX IF EXISTS epigraph.episode_versions_domain_id_thread_occurred_at_idx,
    epigraph.episode_entity_mentions_entity_id_state_idx,
    epigraph.episode_relationship_mentions_fact_id_idx;
CREATE INDEX ON epigraph.episode_versions (domain_id, thread, occurred_at, episode_id)
    WHERE thread IS NOT NULL;
CREATE INDEX ON epigraph.episode_entity_mentions (entity_id, state, version_id)
    WHERE entity_id IS NOT NULL;
CREATE INDEX ON epigraph.episode_relationship_mentions (fact_id, version_id)
    WHERE fact_id IS NOT NULL;
"""

_SUMMARIES = """
CREATE TABLE epigraph.summaries (
    domain_id integer REFERENCES epigraph.domains ON DELETE CASCADE,
    -- Hashes of what was asked for, and of what the model was shown.
    subject uuid,
    input_hash uuid NOT NULL,
    text text NOT NULL,
    -- Null for an entity's: any episode may have given a name in it, or ended one of its facts.
    episode_ids bigint[],
    PRIMARY KEY (domain_id, subject)
);
CREATE INDEX ON epigraph.summaries USING gin (episode_ids) WITH (fastupdate = off);
CREATE INDEX ON epigraph.summaries (domain_id) WHERE episode_ids IS NULL;

CREATE FUNCTION epigraph.drop_summaries() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    episode bigint;
BEGIN
    IF TG_TABLE_NAME = 'episodes' THEN episode := OLD.id; ELSE episode := OLD.episode_id; END IF;
    DELETE FROM epigraph.summaries WHERE episode_ids @> ARRAY[episode];
    DELETE FROM epigraph.summaries WHERE episode_ids IS NULL AND domain_id = OLD.domain_id;
    RETURN NULL;
END $$;

CREATE TRIGGER erased AFTER DELETE ON epigraph.episodes
    FOR EACH ROW EXECUTE FUNCTION epigraph.drop_summaries();
CREATE TRIGGER forgotten AFTER UPDATE OF forgotten_at ON epigraph.episodes
    FOR EACH ROW WHEN (NEW.forgotten_at IS NOT NULL) EXECUTE FUNCTION epigraph.drop_summaries();
CREATE TRIGGER replaced AFTER UPDATE OF is_live ON epigraph.episode_versions
    FOR EACH ROW WHEN (OLD.is_live OR NEW.version > 1) EXECUTE FUNCTION epigraph.drop_summaries();
"""


def upgrade() -> None:
    words = [_WORDS.format(table=table, words=words, only=only) for table, words, only in _SEARCHED]
    for statements in (_FUNCTIONS, *words, _INDEXES, _SUMMARIES):
        op.get_bind().exec_driver_sql(statements)
