SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET transaction_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
CREATE SCHEMA epigraph;
CREATE EXTENSION IF NOT EXISTS vector WITH SCHEMA epigraph;
CREATE FUNCTION epigraph.add_to_count(counted integer, change bigint) RETURNS void
    LANGUAGE plpgsql
    AS $$ BEGIN
    UPDATE epigraph.episode_counts SET episodes = episodes + change WHERE id = (
        SELECT id FROM epigraph.episode_counts WHERE domain_id = counted
        LIMIT 1 FOR UPDATE SKIP LOCKED);
    IF NOT FOUND THEN
        INSERT INTO epigraph.episode_counts (domain_id, episodes)
        SELECT id, change FROM epigraph.domains WHERE id = counted;
    END IF;
END $$;
CREATE FUNCTION epigraph.count_episodes() RETURNS trigger
    LANGUAGE plpgsql
    AS $$ BEGIN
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
CREATE FUNCTION epigraph.drop_summaries() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
DECLARE
    episode bigint;
BEGIN
    IF TG_TABLE_NAME = 'episodes' THEN episode := OLD.id; ELSE episode := OLD.episode_id; END IF;
    DELETE FROM epigraph.summaries WHERE episode_ids @> ARRAY[episode];
    DELETE FROM epigraph.summaries WHERE episode_ids IS NULL AND domain_id = OLD.domain_id;
    RETURN NULL;
END $$;
CREATE FUNCTION epigraph.labels(title text, tags text[], path text) RETURNS text
    LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE
    AS $$ BEGIN
    RETURN left(concat_ws(E'\n', title, path, array_to_string(tags, E'\n')), 100000);
END $$;
CREATE FUNCTION epigraph.spaced(written text) RETURNS text
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN replace(replace(replace(replace(replace(replace(replace(CASE WHEN (octet_length(written) = length(written)) THEN written ELSE regexp_replace(NORMALIZE(regexp_replace(NORMALIZE(written, NFKD), '[\u0300-\u036f]'::text, ''::text, 'g'::text), NFC), '[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7a3]'::text, ' \& '::text, 'g'::text) END, '.'::text, ' '::text), '/'::text, ' '::text), '-'::text, ' '::text), '@'::text, ' '::text), '<'::text, ' '::text), '&'::text, ' '::text), '+'::text, ' '::text);
CREATE TEXT SEARCH DICTIONARY epigraph.stems (
    TEMPLATE = pg_catalog.snowball,
    language = 'english' );
CREATE TEXT SEARCH CONFIGURATION epigraph.words (
    PARSER = pg_catalog."default" );
ALTER TEXT SEARCH CONFIGURATION epigraph.words
    ADD MAPPING FOR asciiword WITH epigraph.stems;
ALTER TEXT SEARCH CONFIGURATION epigraph.words
    ADD MAPPING FOR word WITH simple;
ALTER TEXT SEARCH CONFIGURATION epigraph.words
    ADD MAPPING FOR numword WITH simple;
ALTER TEXT SEARCH CONFIGURATION epigraph.words
    ADD MAPPING FOR email WITH simple;
ALTER TEXT SEARCH CONFIGURATION epigraph.words
    ADD MAPPING FOR url WITH simple;
ALTER TEXT SEARCH CONFIGURATION epigraph.words
    ADD MAPPING FOR host WITH simple;
ALTER TEXT SEARCH CONFIGURATION epigraph.words
    ADD MAPPING FOR sfloat WITH simple;
ALTER TEXT SEARCH CONFIGURATION epigraph.words
    ADD MAPPING FOR version WITH simple;
ALTER TEXT SEARCH CONFIGURATION epigraph.words
    ADD MAPPING FOR hword_numpart WITH simple;
ALTER TEXT SEARCH CONFIGURATION epigraph.words
    ADD MAPPING FOR hword_part WITH simple;
ALTER TEXT SEARCH CONFIGURATION epigraph.words
    ADD MAPPING FOR hword_asciipart WITH simple;
ALTER TEXT SEARCH CONFIGURATION epigraph.words
    ADD MAPPING FOR numhword WITH simple;
ALTER TEXT SEARCH CONFIGURATION epigraph.words
    ADD MAPPING FOR asciihword WITH simple;
ALTER TEXT SEARCH CONFIGURATION epigraph.words
    ADD MAPPING FOR hword WITH simple;
ALTER TEXT SEARCH CONFIGURATION epigraph.words
    ADD MAPPING FOR url_path WITH simple;
ALTER TEXT SEARCH CONFIGURATION epigraph.words
    ADD MAPPING FOR file WITH simple;
ALTER TEXT SEARCH CONFIGURATION epigraph.words
    ADD MAPPING FOR "float" WITH simple;
ALTER TEXT SEARCH CONFIGURATION epigraph.words
    ADD MAPPING FOR "int" WITH simple;
ALTER TEXT SEARCH CONFIGURATION epigraph.words
    ADD MAPPING FOR uint WITH simple;
CREATE FUNCTION epigraph.words(domain_id integer, written text) RETURNS tsvector
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    RETURN (to_tsvector('epigraph.words'::regconfig, epigraph.spaced(written)) || array_to_tsvector(ARRAY[('@'::text || (domain_id)::text)]));
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE epigraph.alembic_version (
    version_num character varying(32) NOT NULL
);
CREATE TABLE epigraph.ambiguities (
    reference_id bigint NOT NULL,
    entity_id bigint NOT NULL,
    score double precision NOT NULL
);
CREATE TABLE epigraph.api_keys (
    id integer NOT NULL,
    name text NOT NULL,
    secret_hash text NOT NULL,
    prefix text NOT NULL,
    domains text[],
    access text NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    revoked_at timestamp with time zone,
    CONSTRAINT api_keys_access_check CHECK ((access = ANY (ARRAY['read'::text, 'write'::text]))),
    CONSTRAINT api_keys_domains_check CHECK ((domains <> '{}'::text[]))
);
ALTER TABLE epigraph.api_keys ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME epigraph.api_keys_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE epigraph.audit_log (
    id bigint NOT NULL,
    domain_id integer NOT NULL,
    domain_hash uuid NOT NULL,
    at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    action text NOT NULL,
    actor text,
    episode_id bigint,
    details jsonb NOT NULL
);
ALTER TABLE epigraph.audit_log ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME epigraph.audit_log_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE epigraph.backlog (
    domain_id integer NOT NULL,
    kind text NOT NULL,
    target_id bigint NOT NULL,
    due_at timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT backlog_kind_check CHECK ((kind = ANY (ARRAY['placement'::text, 'collision'::text, 'chunk'::text, 'entity'::text, 'fact'::text])))
)
WITH (autovacuum_vacuum_scale_factor='0.02', autovacuum_vacuum_threshold='5000');
CREATE TABLE epigraph.chunks (
    id bigint NOT NULL,
    domain_id integer NOT NULL,
    version_id bigint NOT NULL,
    "position" integer NOT NULL,
    text text NOT NULL,
    turns json NOT NULL,
    input_hash uuid NOT NULL,
    words tsvector GENERATED ALWAYS AS (epigraph.words(domain_id, text)) STORED,
    CONSTRAINT chunks_position_check CHECK (("position" >= 0))
);
ALTER TABLE ONLY epigraph.chunks ALTER COLUMN words SET STATISTICS 0;
ALTER TABLE epigraph.chunks ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME epigraph.chunks_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE epigraph.cross_references (
    id bigint NOT NULL,
    domain_id integer NOT NULL,
    source text NOT NULL,
    target_domain text NOT NULL,
    target text NOT NULL,
    description text,
    bidirectional boolean NOT NULL,
    created_at timestamp with time zone NOT NULL,
    extra json NOT NULL
);
ALTER TABLE epigraph.cross_references ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME epigraph.cross_references_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE epigraph.crowded_keys (
    domain_id integer NOT NULL,
    key bigint NOT NULL
);
CREATE TABLE epigraph.curated_marks (
    version_id bigint NOT NULL,
    domain_id integer NOT NULL,
    title uuid,
    content uuid
);
CREATE TABLE epigraph.decision_references (
    decision_id bigint NOT NULL,
    reference_id bigint NOT NULL,
    side text NOT NULL,
    CONSTRAINT decision_references_side_check CHECK ((side = ANY (ARRAY['a'::text, 'b'::text])))
);
CREATE TABLE epigraph.decisions (
    id bigint NOT NULL,
    domain_id integer NOT NULL,
    verdict text NOT NULL,
    reviewer text NOT NULL,
    decided_at timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT decisions_verdict_check CHECK ((verdict = ANY (ARRAY['same'::text, 'apart'::text, 'defer'::text])))
);
ALTER TABLE epigraph.decisions ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME epigraph.decisions_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE epigraph.domains (
    id integer NOT NULL,
    name text NOT NULL,
    description text DEFAULT ''::text NOT NULL,
    settings jsonb DEFAULT '{}'::jsonb NOT NULL,
    extractor text,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    extra json DEFAULT '{}'::json NOT NULL,
    CONSTRAINT domains_name_check CHECK (((length(name) >= 1) AND (length(name) <= 100)))
);
ALTER TABLE epigraph.domains ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME epigraph.domains_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE epigraph.embedding_spaces (
    id integer NOT NULL,
    domain_id integer NOT NULL,
    embedder text NOT NULL,
    dimensions integer,
    is_current boolean DEFAULT true NOT NULL,
    CONSTRAINT embedding_spaces_dimensions_check CHECK ((dimensions > 0))
);
ALTER TABLE epigraph.embedding_spaces ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME epigraph.embedding_spaces_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE epigraph.embeddings (
    space_id integer NOT NULL,
    kind text NOT NULL,
    chunk_id bigint,
    entity_id bigint,
    fact_id bigint,
    text_hash uuid NOT NULL,
    vector epigraph.halfvec NOT NULL,
    dimensions integer GENERATED ALWAYS AS (epigraph.vector_dims(vector)) STORED,
    CONSTRAINT one_target CHECK (((kind = ANY (ARRAY['chunk'::text, 'entity'::text, 'fact'::text])) AND ((kind = 'chunk'::text) = (chunk_id IS NOT NULL)) AND ((kind = 'entity'::text) = (entity_id IS NOT NULL)) AND ((kind = 'fact'::text) = (fact_id IS NOT NULL))))
);
ALTER TABLE ONLY epigraph.embeddings ALTER COLUMN vector SET STORAGE MAIN;
CREATE TABLE epigraph.entities (
    id bigint NOT NULL,
    domain_id integer NOT NULL,
    name text,
    type text NOT NULL,
    anchor_id bigint,
    merged_into bigint,
    words tsvector GENERATED ALWAYS AS (epigraph.words(domain_id, name)) STORED,
    CONSTRAINT entities_check CHECK ((merged_into <> id)),
    CONSTRAINT merged_keeps_no_name CHECK (((merged_into IS NULL) = (name IS NOT NULL)))
);
ALTER TABLE ONLY epigraph.entities ALTER COLUMN words SET STATISTICS 0;
ALTER TABLE epigraph.entities ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME epigraph.entities_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE epigraph.entity_aliases (
    entity_id bigint,
    type text,
    value text NOT NULL,
    is_shared boolean NOT NULL,
    CONSTRAINT entity_aliases_type_check CHECK ((type = ANY (ARRAY['email'::text, 'phone'::text, 'handle'::text, 'username'::text, 'nickname'::text])))
);
CREATE TABLE epigraph.entity_merge_candidates (
    id bigint NOT NULL,
    domain_id integer NOT NULL,
    a bigint NOT NULL,
    b bigint NOT NULL,
    status text NOT NULL,
    confidence double precision NOT NULL,
    reason text NOT NULL,
    matches text[] NOT NULL,
    conflicts text[] NOT NULL,
    CONSTRAINT entity_merge_candidates_check CHECK ((a < b)),
    CONSTRAINT entity_merge_candidates_confidence_check CHECK (((confidence >= (0)::double precision) AND (confidence <= (1)::double precision))),
    CONSTRAINT entity_merge_candidates_status_check CHECK ((status = ANY (ARRAY['pending'::text, 'deferred'::text, 'rejected'::text, 'merged'::text])))
);
ALTER TABLE epigraph.entity_merge_candidates ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME epigraph.entity_merge_candidates_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE epigraph.entity_merge_events (
    id bigint NOT NULL,
    domain_id integer NOT NULL,
    action text NOT NULL,
    actor text NOT NULL,
    rule text NOT NULL,
    confidence double precision NOT NULL,
    entity_id bigint NOT NULL,
    other_entity_id bigint,
    a bigint[] NOT NULL,
    b bigint[] NOT NULL,
    decision_id bigint,
    undone_at timestamp with time zone,
    at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    CONSTRAINT entity_merge_events_action_check CHECK ((action = ANY (ARRAY['merge'::text, 'undo'::text, 'split'::text, 'reject'::text, 'defer'::text])))
);
ALTER TABLE epigraph.entity_merge_events ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME epigraph.entity_merge_events_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE epigraph.entity_references (
    id bigint NOT NULL,
    domain_id integer NOT NULL,
    fingerprint uuid NOT NULL,
    type text NOT NULL,
    name text NOT NULL,
    identifiers text[] NOT NULL,
    births text[] NOT NULL,
    channel text,
    speaker uuid,
    single uuid,
    entity_id bigint,
    resolved_type text,
    shared text[],
    seeks bigint[],
    CONSTRAINT entity_references_check CHECK (((resolved_type IS NULL) = (entity_id IS NULL))),
    CONSTRAINT entity_references_check1 CHECK (((name <> ''::text) OR (identifiers <> '{}'::text[])))
);
ALTER TABLE epigraph.entity_references ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME epigraph.entity_references_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE epigraph.episode_counts (
    id bigint NOT NULL,
    domain_id integer NOT NULL,
    episodes bigint NOT NULL
);
ALTER TABLE epigraph.episode_counts ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME epigraph.episode_counts_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE epigraph.episode_entity_mentions (
    id bigint NOT NULL,
    episode_id bigint NOT NULL,
    version_id bigint NOT NULL,
    state text NOT NULL,
    slot integer NOT NULL,
    name text NOT NULL,
    type text NOT NULL,
    origin text NOT NULL,
    key text,
    given jsonb NOT NULL,
    count integer NOT NULL,
    occurred_at timestamp with time zone NOT NULL,
    reference_id bigint,
    told_apart boolean DEFAULT false NOT NULL,
    entity_id bigint,
    placed_by double precision,
    CONSTRAINT episode_entity_mentions_check CHECK (((state <> 'live'::text) OR (reference_id IS NOT NULL))),
    CONSTRAINT episode_entity_mentions_count_check CHECK ((count >= 1)),
    CONSTRAINT episode_entity_mentions_origin_check CHECK ((origin = ANY (ARRAY['speaker'::text, 'recipient'::text, 'supplied'::text, 'extracted'::text]))),
    CONSTRAINT episode_entity_mentions_state_check CHECK ((state = ANY (ARRAY['staged'::text, 'live'::text, 'retired'::text])))
);
ALTER TABLE epigraph.episode_entity_mentions ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME epigraph.episode_entity_mentions_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE epigraph.episode_links (
    id bigint NOT NULL,
    domain_id integer NOT NULL,
    source text NOT NULL,
    target text NOT NULL,
    type text NOT NULL,
    strength double precision NOT NULL,
    created_at timestamp with time zone NOT NULL,
    extra json NOT NULL,
    CONSTRAINT episode_links_strength_check CHECK (((strength >= (0)::double precision) AND (strength <= (1)::double precision)))
);
ALTER TABLE epigraph.episode_links ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME epigraph.episode_links_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE epigraph.episode_relationship_mentions (
    id bigint NOT NULL,
    episode_id bigint NOT NULL,
    version_id bigint NOT NULL,
    state text NOT NULL,
    source_mention_id bigint NOT NULL,
    relation text NOT NULL,
    target_mention_id bigint,
    literal text,
    literal_hash uuid,
    wording text NOT NULL,
    valid_at text,
    invalid_at text,
    ended boolean NOT NULL,
    source_type text NOT NULL,
    said_at timestamp with time zone NOT NULL,
    speaker text,
    part integer,
    tiebreak uuid NOT NULL,
    source_id bigint,
    pair text,
    fact_id bigint,
    is_folded boolean DEFAULT false NOT NULL,
    folds_until timestamp with time zone,
    CONSTRAINT entity_or_literal CHECK (((target_mention_id IS NULL) <> (literal IS NULL))),
    CONSTRAINT episode_relationship_mentions_check CHECK (((state = 'live'::text) OR (pair IS NULL))),
    CONSTRAINT episode_relationship_mentions_source_type_check CHECK ((source_type = ANY (ARRAY['self_disclosed'::text, 'mentioned'::text, 'inferred'::text]))),
    CONSTRAINT episode_relationship_mentions_state_check CHECK ((state = ANY (ARRAY['staged'::text, 'live'::text, 'retired'::text])))
);
ALTER TABLE epigraph.episode_relationship_mentions ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME epigraph.episode_relationship_mentions_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE epigraph.episode_versions (
    id bigint NOT NULL,
    domain_id integer NOT NULL,
    episode_id bigint NOT NULL,
    version integer NOT NULL,
    payload json NOT NULL,
    payload_hash uuid NOT NULL,
    occurred_at timestamp with time zone NOT NULL,
    channel text,
    thread text,
    title text,
    path text,
    tags text[] NOT NULL,
    import_id bigint,
    accepted_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    published_at timestamp with time zone,
    is_live boolean DEFAULT false NOT NULL,
    words tsvector GENERATED ALWAYS AS (
CASE
    WHEN ((title IS NOT NULL) OR (path IS NOT NULL) OR (tags <> '{}'::text[])) THEN epigraph.words(domain_id, epigraph.labels(title, tags, path))
    ELSE NULL::tsvector
END) STORED,
    CONSTRAINT episode_versions_check CHECK (((NOT is_live) OR (published_at IS NOT NULL))),
    CONSTRAINT episode_versions_version_check CHECK ((version >= 1))
);
ALTER TABLE ONLY epigraph.episode_versions ALTER COLUMN words SET STATISTICS 0;
ALTER TABLE epigraph.episode_versions ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME epigraph.episode_versions_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE epigraph.episodes (
    id bigint NOT NULL,
    domain_id integer NOT NULL,
    key text NOT NULL,
    version integer DEFAULT 1 NOT NULL,
    accepted_at timestamp with time zone DEFAULT now() NOT NULL,
    forgotten_at timestamp with time zone,
    CONSTRAINT episodes_key_check CHECK (((length(key) >= 1) AND (length(key) <= 500))),
    CONSTRAINT episodes_version_check CHECK ((version >= 1))
);
ALTER TABLE epigraph.episodes ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME epigraph.episodes_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE epigraph.extractions (
    episode_id bigint NOT NULL,
    input_hash uuid NOT NULL,
    extraction json NOT NULL,
    dropped jsonb NOT NULL,
    extractor text NOT NULL,
    prompt_version text NOT NULL,
    input_tokens integer NOT NULL,
    output_tokens integer NOT NULL,
    saw bigint[],
    is_outdated boolean DEFAULT false NOT NULL
);
CREATE TABLE epigraph.import_episodes (
    import_id bigint NOT NULL,
    episode_id bigint NOT NULL
);
CREATE TABLE epigraph.imports (
    id bigint NOT NULL,
    domain_id integer NOT NULL,
    name text NOT NULL,
    state text DEFAULT 'active'::text NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT imports_state_check CHECK ((state = ANY (ARRAY['active'::text, 'paused'::text, 'cancelled'::text])))
);
ALTER TABLE epigraph.imports ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME epigraph.imports_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE epigraph.ledger (
    episode_id bigint NOT NULL,
    domain_id integer NOT NULL,
    version_id bigint NOT NULL,
    bytes integer NOT NULL,
    stage text NOT NULL,
    state text DEFAULT 'queued'::text NOT NULL,
    is_bulk boolean NOT NULL,
    queued_at timestamp with time zone DEFAULT now() NOT NULL,
    due_at timestamp with time zone DEFAULT now() NOT NULL,
    finished_at timestamp with time zone,
    attempts integer DEFAULT 0 NOT NULL,
    losses integer DEFAULT 0 NOT NULL,
    error text,
    lease uuid,
    leased_until timestamp with time zone,
    worker_id uuid,
    calls integer DEFAULT 0 NOT NULL,
    input_tokens bigint DEFAULT 0 NOT NULL,
    output_tokens bigint DEFAULT 0 NOT NULL,
    embedding_tokens bigint DEFAULT 0 NOT NULL,
    CONSTRAINT done_after_last_stage CHECK (((state <> 'done'::text) OR (stage = 'collide'::text))),
    CONSTRAINT failure_has_reason CHECK (((state <> 'failed'::text) OR (error IS NOT NULL))),
    CONSTRAINT ledger_stage_check CHECK ((stage = ANY (ARRAY['extract'::text, 'resolve'::text, 'promote'::text, 'dedupe'::text, 'contradict'::text, 'embed'::text, 'collide'::text]))),
    CONSTRAINT ledger_state_check CHECK ((state = ANY (ARRAY['queued'::text, 'running'::text, 'done'::text, 'failed'::text, 'paused'::text, 'cancelled'::text, 'forgotten'::text]))),
    CONSTRAINT running_means_leased CHECK (((state = 'running'::text) = (lease IS NOT NULL)))
)
WITH (autovacuum_vacuum_scale_factor='0.02', autovacuum_vacuum_threshold='5000');
CREATE TABLE epigraph.lookalikes (
    a bigint NOT NULL,
    b bigint NOT NULL,
    CONSTRAINT lookalikes_check CHECK ((a < b))
);
CREATE TABLE epigraph.reference_keys (
    key bigint NOT NULL,
    reference_id bigint NOT NULL
);
CREATE TABLE epigraph.relationships (
    id bigint NOT NULL,
    domain_id integer NOT NULL,
    pair text NOT NULL,
    source_id bigint NOT NULL,
    relation text NOT NULL,
    target_id bigint,
    literal text,
    wording text NOT NULL,
    valid_at text,
    invalid_at text,
    holds_from timestamp with time zone,
    holds_until timestamp with time zone,
    ended_by_id bigint,
    confidence double precision NOT NULL,
    words tsvector GENERATED ALWAYS AS (epigraph.words(domain_id, ((((wording || ' '::text) || relation) || ' '::text) || COALESCE(literal, ''::text)))) STORED,
    CONSTRAINT ends_after_start CHECK ((holds_from <= holds_until)),
    CONSTRAINT entity_or_literal CHECK (((target_id IS NULL) <> (literal IS NULL))),
    CONSTRAINT no_self_loop CHECK ((source_id <> target_id)),
    CONSTRAINT relationships_confidence_check CHECK (((confidence >= (0)::double precision) AND (confidence <= (1)::double precision)))
);
ALTER TABLE ONLY epigraph.relationships ALTER COLUMN words SET STATISTICS 0;
ALTER TABLE epigraph.relationships ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME epigraph.relationships_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE epigraph.summaries (
    domain_id integer NOT NULL,
    subject uuid NOT NULL,
    input_hash uuid NOT NULL,
    text text NOT NULL,
    episode_ids bigint[]
);
CREATE TABLE epigraph.token_usage (
    domain_id integer NOT NULL,
    calls bigint DEFAULT 0 NOT NULL,
    input_tokens bigint DEFAULT 0 NOT NULL,
    output_tokens bigint DEFAULT 0 NOT NULL,
    embedding_tokens bigint DEFAULT 0 NOT NULL
);
CREATE TABLE epigraph.tombstones (
    domain_id integer NOT NULL,
    mark uuid NOT NULL
);
CREATE TABLE epigraph.workers (
    id uuid NOT NULL,
    host text NOT NULL,
    pid integer NOT NULL,
    stages text[] NOT NULL,
    extractor text,
    embedder text,
    leases uuid[] NOT NULL,
    notices jsonb NOT NULL,
    stalled_since timestamp with time zone,
    alive_until timestamp with time zone NOT NULL
);
INSERT INTO epigraph.alembic_version VALUES
	('0004');
INSERT INTO epigraph.api_keys OVERRIDING SYSTEM VALUE VALUES
	(1, 'reader', '7a4b48df3e0f5457a96044cc4c70f11f24450c01f6da114f811a9c370818f1c5', 'epg_42c3ff', '{story}', 'read', '2026-12-25 19:14:58.125892+00', NULL);
INSERT INTO epigraph.audit_log OVERRIDING SYSTEM VALUE VALUES
	(1, 1, '5246b87c-a926-c10d-2af4-356f9703e24c', '2026-12-25 19:14:56.749545+00', 'configure', NULL, NULL, '{}'),
	(2, 1, '5246b87c-a926-c10d-2af4-356f9703e24c', '2026-12-25 19:14:56.825636+00', 'configure', NULL, NULL, '{}'),
	(3, 1, '5246b87c-a926-c10d-2af4-356f9703e24c', '2026-12-25 19:14:56.979319+00', 'configure', NULL, NULL, '{"retention_episodes": 500}'),
	(4, 1, '5246b87c-a926-c10d-2af4-356f9703e24c', '2026-12-25 19:14:58.062542+00', 'forget', NULL, 9, '{"selector": "episode"}'),
	(5, 1, '5246b87c-a926-c10d-2af4-356f9703e24c', '2026-12-25 19:14:58.068958+00', 'link', NULL, 2, '{"target": 1, "strength": 0.5}'),
	(6, 1, '5246b87c-a926-c10d-2af4-356f9703e24c', '2026-12-25 19:14:58.074548+00', 'link', NULL, 2, '{"target": 11, "bidirectional": false}');
INSERT INTO epigraph.backlog VALUES
	(1, 'fact', 11, '2020-01-01 00:00:00+00'),
	(1, 'entity', 17, '2020-01-01 00:00:00+00');
INSERT INTO epigraph.chunks OVERRIDING SYSTEM VALUE VALUES
	(1, 1, 1, 0, 'Dana Whitfield: I live in Portland.', '[[0,"Dana Whitfield","2019-03-01T00:00:00+00:00",19]]', '00c2a0b0-2a48-d28e-7e2d-8bb242d46bb0', DEFAULT),
	(2, 1, 2, 0, 'Dana Whitfield: I live in Seattle.', '[[0,"Dana Whitfield","2023-03-01T00:00:00+00:00",18]]', '31b2ffdd-7663-dc90-4696-265cdfb2cf1e', DEFAULT),
	(3, 1, 3, 0, 'Dana Whitfield: I work at Norvale Labs.', '[[0,"Dana Whitfield","2021-03-01T00:00:00+00:00",23]]', '6c6f5542-7ea3-22b8-aac3-8d0b7532dc1e', DEFAULT),
	(4, 1, 4, 0, 'Sam Idris: I work at Kiln Row.', '[[0,"Sam Idris","2022-03-01T00:00:00+00:00",19]]', 'b818f392-4622-b74b-097a-4ead407bade2', DEFAULT),
	(5, 1, 5, 0, 'Sam Idris: I work at Halden Freight.', '[[0,"Sam Idris","2024-03-01T00:00:00+00:00",25]]', 'a6b47368-079c-9f84-da8b-2f0a30963189', DEFAULT),
	(6, 1, 6, 0, 'Inês Brandão: I sail Petrel.', '[[0,"Inês Brandão","2020-03-01T00:00:00+00:00",14]]', 'feeace52-5bfd-7d76-a156-2f41b9a2a32b', DEFAULT),
	(7, 1, 7, 0, 'Inês Brandão: I sail Skua.', '[[0,"Inês Brandão","2022-03-01T00:00:00+00:00",12]]', '70272df1-b88c-8b15-4575-adc4e22a2e81', DEFAULT),
	(8, 1, 8, 0, 'Inês Brandão: I live in Porto.', '[[0,"Inês Brandão","2021-03-01T00:00:00+00:00",16]]', '4ec05cda-8ccc-eebd-98db-eeecd430bab3', DEFAULT),
	(9, 1, 9, 0, 'Dana Whitfield: I live in Denver.', '[[0,"Dana Whitfield","2024-03-01T00:00:00+00:00",17]]', '159c480e-3c90-3abc-65fa-179c81063b67', DEFAULT),
	(10, 1, 10, 0, 'Dana Whitfield: I work at Brightwater.', '[[0,"Dana Whitfield","2018-03-01T00:00:00+00:00",22]]', '7c7b2242-760b-f9df-626c-758fe73d7a34', DEFAULT),
	(11, 2, 11, 0, 'Moving is hard work.', '[[0,null,"2026-12-25T19:14:57.003852+00:00",20]]', '240959be-9002-9cb5-9ef7-0413442c0500', DEFAULT),
	(12, 1, 12, 0, 'Sam Idris: I live in Tallow.', '[[0,"Sam Idris","2010-03-01T00:00:00+00:00",17]]', 'e0b6648e-df69-9111-725d-3fac3677ceb2', DEFAULT),
	(13, 1, 13, 0, 'Sam Idris: I live in Birchgate.', '[[0,"Sam Idris","2011-03-01T00:00:00+00:00",20]]', 'ecddc5ba-da69-6115-952b-73bfb8cc64c0', DEFAULT),
	(14, 1, 14, 0, 'Sam Idris: I live in Oxmere.', '[[0,"Sam Idris","2012-03-01T00:00:00+00:00",17]]', 'c992ca7a-a2b6-a523-097a-e9141b04b0c5', DEFAULT),
	(15, 1, 15, 0, 'Sam Idris: I live in Fennick.', '[[0,"Sam Idris","2013-03-01T00:00:00+00:00",18]]', '883286c0-3280-ecc3-cd9e-6f7a0c5a435e', DEFAULT),
	(16, 1, 16, 0, 'Sam Idris: I live in Larkhill.', '[[0,"Sam Idris","2014-03-01T00:00:00+00:00",19]]', 'a558b130-0506-59b9-5a4a-87966cf12c5e', DEFAULT),
	(17, 1, 17, 0, 'Sam Idris: I live in Dunmoor.', '[[0,"Sam Idris","2015-03-01T00:00:00+00:00",18]]', 'd9f4114a-18e1-1102-c96f-fdd5118784b7', DEFAULT),
	(18, 1, 18, 0, 'Sam Idris: I live in Wexcombe.', '[[0,"Sam Idris","2016-03-01T00:00:00+00:00",19]]', '9080ae21-d690-7afe-0cfe-48168f45efad', DEFAULT);
INSERT INTO epigraph.cross_references OVERRIDING SYSTEM VALUE VALUES
	(1, 1, 'seattle', 'notes', 'note', 'On moving', false, '2026-12-25 19:14:58.069777+00', '{}');
INSERT INTO epigraph.decision_references VALUES
	(1, 12, 'a'),
	(1, 10, 'b'),
	(2, 8, 'a'),
	(2, 7, 'b');
INSERT INTO epigraph.decisions OVERRIDING SYSTEM VALUE VALUES
	(1, 1, 'same', 'ada', '2026-12-25 19:14:57.966232+00'),
	(2, 1, 'apart', 'ada', '2026-12-25 19:14:58.017454+00');
INSERT INTO epigraph.domains OVERRIDING SYSTEM VALUE VALUES
	(1, 'story', 'Who lives where.', '{"types": ["Boat"], "region": "GB", "relations": {"SAILS": {"synonyms": ["SKIPPERS"], "exclusive": true}}, "instructions": "Boats matter.", "retention_episodes": 500}', 'openai:gpt-6-luna', '2026-12-25 19:14:56.744784+00', '{}'),
	(2, 'notes', '', '{}', 'openai:gpt-6-luna', '2026-12-25 19:14:57.003852+00', '{}');
INSERT INTO epigraph.embedding_spaces OVERRIDING SYSTEM VALUE VALUES
	(1, 1, 'openai:text-embedding-3-small', 8, true),
	(2, 2, 'openai:text-embedding-3-small', 8, true);
INSERT INTO epigraph.embeddings VALUES
	(1, 'chunk', 1, NULL, NULL, '505a4a86-4c04-0757-497b-13f3a08275d9', '[-0.70703125,0.35351562,0,0,-0.35351562,0,-0.35351562,-0.35351562]', DEFAULT),
	(1, 'chunk', 2, NULL, NULL, 'bce2c1bf-dbbe-d39a-6453-e8fd56ded3ca', '[-0.81640625,0.40820312,0,0,0,0,-0.40820312,0]', DEFAULT),
	(1, 'chunk', 3, NULL, NULL, 'd9241eff-d736-d500-3434-3fa1f35f85f2', '[-0.83203125,0.27734375,0,0.27734375,-0.27734375,0.27734375,0,0]', DEFAULT),
	(1, 'chunk', 4, NULL, NULL, '545349a9-4b4d-55ff-af6e-fbfaccdd19b2', '[0,0.3779297,0,0.7558594,-0.3779297,0.3779297,0,0]', DEFAULT),
	(1, 'chunk', 5, NULL, NULL, '6e404230-a2ed-e6c2-4797-385a737e6216', '[0.57714844,0.57714844,0,0,-0.57714844,0,0,0]', DEFAULT),
	(1, 'chunk', 6, NULL, NULL, 'c281608b-e84d-2fa9-659f-963bbbd0974b', '[-0.44726562,0.44726562,0,-0.44726562,0.44726562,0.44726562,0,0]', DEFAULT),
	(1, 'chunk', 7, NULL, NULL, 'e54e9963-b66b-d5ab-73d2-18d1751a2804', '[-0.44726562,0.44726562,-0.44726562,0,0.44726562,0.44726562,0,0]', DEFAULT),
	(1, 'chunk', 8, NULL, NULL, '06eb8524-446e-e9de-1c71-abdbd2ef6803', '[-0.40820312,0.40820312,0.40820312,0,0,0.40820312,-0.40820312,-0.40820312]', DEFAULT),
	(1, 'chunk', 9, NULL, NULL, 'abb332be-3118-9016-a16b-6111cfb61d94', '[-0.70703125,0.35351562,-0.35351562,0,0,0,-0.35351562,-0.35351562]', DEFAULT),
	(1, 'entity', NULL, 1, NULL, 'a022afb9-a1d9-32c1-50e9-d9d0f00b0258', '[0,0,0,-1,0,0,0,0]', DEFAULT),
	(1, 'entity', NULL, 2, NULL, 'cfcabed5-e30c-650d-c02b-3cb7ca45a7dc', '[-0.70703125,0,0,0,0,0.70703125,0,0]', DEFAULT),
	(1, 'entity', NULL, 3, NULL, '390de2a8-3952-1c6f-7cb2-1c363382018c', '[0,0,0,0.70703125,0,0.70703125,0,0]', DEFAULT),
	(1, 'entity', NULL, 5, NULL, 'a8a971f4-d1a0-08ac-1abb-1bc5077e54c3', '[0,0,1,0,0,0,0,0]', DEFAULT),
	(1, 'entity', NULL, 6, NULL, 'ccad53b9-d25d-6910-621d-127dcc1bfbcc', '[0,0,0,0.70703125,0,0.70703125,0,0]', DEFAULT),
	(1, 'entity', NULL, 7, NULL, '0cfc1306-1b23-ae1e-d887-7a62b8beaf57', '[0.70703125,0,0,0.70703125,0,0,0,0]', DEFAULT),
	(1, 'entity', NULL, 8, NULL, '0cfc1306-1b23-ae1e-d887-7a62b8beaf57', '[0.70703125,0,0,0.70703125,0,0,0,0]', DEFAULT),
	(1, 'entity', NULL, 9, NULL, 'f514070e-5386-3031-e7ac-c0d5e114b57c', '[0,0,0,0,-1,0,0,0]', DEFAULT),
	(1, 'entity', NULL, 10, NULL, '2feb354e-c376-1716-0931-69e3853b5391', '[-1,0,0,0,0,0,0,0]', DEFAULT),
	(1, 'entity', NULL, 11, NULL, '52235717-290f-5d20-9639-646478dbd364', '[0,0,0,0,0,0,0,1]', DEFAULT),
	(1, 'entity', NULL, 13, NULL, 'cfcabed5-e30c-650d-c02b-3cb7ca45a7dc', '[-0.70703125,0,0,0,0,0.70703125,0,0]', DEFAULT),
	(1, 'entity', NULL, 14, NULL, '9a727110-882b-5d1d-938a-80fe96540521', '[0,0,-1,0,0,0,0,0]', DEFAULT),
	(1, 'entity', NULL, 15, NULL, '13bfc9b4-644f-1919-c006-aa43605575b6', '[0.70703125,0,0,-0.70703125,0,0,0,0]', DEFAULT),
	(1, 'fact', NULL, NULL, 1, 'e00f76a8-ac91-2e4f-519a-2a2846e0fc5c', '[-0.6665039,0,0,0,-0.33325195,0,-0.6665039,0]', DEFAULT),
	(1, 'fact', NULL, NULL, 2, '0c3b007c-4be8-4ad0-8835-217708e32632', '[-0.6665039,0,0,0,0,0,-0.6665039,0.33325195]', DEFAULT),
	(1, 'fact', NULL, NULL, 4, 'd6def9ec-a64e-46a1-e644-4d921961a618', '[0.81640625,0,0,0.40820312,-0.40820312,0,0,0]', DEFAULT),
	(1, 'fact', NULL, NULL, 5, '9a90ab11-6446-c05b-bd7a-fbe8de0232e7', '[-0.5,0,0,-0.5,0,0.5,0.5,0]', DEFAULT),
	(1, 'fact', NULL, NULL, 6, 'a2021824-5341-825f-3f47-eb572dad37f7', '[-0.5,0,-0.5,0,0,0.5,0.5,0]', DEFAULT),
	(1, 'fact', NULL, NULL, 7, '35fabcc0-6e2c-e83c-ef48-c695c9db45cc', '[-0.3779297,0,0.3779297,0,0,0.3779297,-0.7558594,0]', DEFAULT),
	(1, 'fact', NULL, NULL, 9, '89f8e16e-7c39-76ff-d64a-34f89b75f97e', '[0.28857422,0,0,0.86621094,-0.28857422,0.28857422,0,0]', DEFAULT),
	(2, 'chunk', 11, NULL, NULL, '3b55c7d4-3184-753a-0c87-47dfa5ef0939', '[-0.5,0,0.5,0,0,0,-0.5,-0.5]', DEFAULT),
	(1, 'fact', NULL, NULL, 10, '2e35efaf-58d1-ae96-ed81-c2d38d46410f', '[-0.6323242,0,0,0.6323242,-0.3161621,0.3161621,0,0]', DEFAULT),
	(1, 'chunk', 18, NULL, NULL, 'df8eebae-ad38-6010-de21-206e7fdaccf4', '[0.35351562,0.35351562,0,0.35351562,0,0,-0.35351562,-0.70703125]', DEFAULT),
	(1, 'entity', NULL, 16, NULL, 'fa2afa2b-1be8-c55f-360e-982b05be58b4', '[0,0,0,0,0,0,0,-1]', DEFAULT),
	(1, 'fact', NULL, NULL, 12, '8846e1c0-98dc-b2af-a444-81bbe568b7de', '[0.3779297,0,0,0.3779297,0,0,-0.7558594,-0.3779297]', DEFAULT);
INSERT INTO epigraph.entities VALUES
	(1, 1, 'Petrel', 'Boat', 1, NULL, DEFAULT),
	(2, 1, 'Inês Brandão', 'Person', 2, NULL, DEFAULT),
	(3, 1, 'Norvale Labs', 'Company', 3, NULL, DEFAULT),
	(5, 1, 'Porto', 'Location', 5, NULL, DEFAULT),
	(6, 1, 'Kiln Row', 'Company', 6, NULL, DEFAULT),
	(7, 1, 'Sam Idris', 'Person', 7, NULL, DEFAULT),
	(8, 1, 'Sam Idris', 'Person', 8, NULL, DEFAULT),
	(9, 1, 'Portland', 'Location', 9, NULL, DEFAULT),
	(10, 1, 'Dana Whitfield', 'Person', 10, NULL, DEFAULT),
	(11, 1, 'Seattle', 'Location', 11, NULL, DEFAULT),
	(13, 1, 'Inês Brandão', 'Person', 13, NULL, DEFAULT),
	(14, 1, 'Skua', 'Boat', 14, NULL, DEFAULT),
	(15, 1, 'Halden Freight', 'Company', 15, NULL, DEFAULT),
	(12, 1, NULL, 'Person', 12, 10, DEFAULT),
	(16, 1, 'Wexcombe', 'Location', 16, NULL, DEFAULT),
	(17, 1, 'Dunmoor', 'Location', 19, NULL, DEFAULT);
INSERT INTO epigraph.entity_aliases VALUES
	(2, 'email', 'ines@example.com', false),
	(13, 'email', 'ib@example.org', false),
	(10, 'email', 'dana@example.com', false),
	(10, 'email', 'd.whitfield@norvale.example', false),
	(7, 'email', 'si@example.org', false),
	(8, 'email', 'sam@kiln.example', false);
INSERT INTO epigraph.entity_merge_candidates OVERRIDING SYSTEM VALUE VALUES
	(1, 1, 2, 13, 'pending', 0.75, 'same name', '{name}', '{email}'),
	(2, 1, 3, 6, 'pending', 0.45, 'similar vectors', '{}', '{}'),
	(4, 1, 10, 12, 'merged', 0.75, 'same name', '{name}', '{email}'),
	(3, 1, 7, 8, 'rejected', 0.75, 'same name', '{name}', '{email}');
INSERT INTO epigraph.entity_merge_events OVERRIDING SYSTEM VALUE VALUES
	(1, 1, 'merge', 'ada', 'same name', 0.75, 10, 12, '{10}', '{12}', 1, NULL, '2026-12-25 19:14:58.011416+00'),
	(2, 1, 'reject', 'ada', 'same name', 0.75, 7, 8, '{7}', '{8}', 2, NULL, '2026-12-25 19:14:58.037321+00');
INSERT INTO epigraph.entity_references OVERRIDING SYSTEM VALUE VALUES
	(3, 1, '0a239a21-e3e8-877a-0a92-3b0f00384711', 'Company', 'Norvale Labs', '{}', '{}', NULL, NULL, NULL, 3, 'Company', '{}', NULL),
	(5, 1, '27986cb1-069c-7809-53e4-3b082a4658d2', 'Location', 'Porto', '{}', '{}', NULL, NULL, NULL, 5, 'Location', '{}', NULL),
	(6, 1, '38add20c-54aa-3dc7-6f21-85fdcbabd761', 'Company', 'Kiln Row', '{}', '{}', NULL, NULL, NULL, 6, 'Company', '{}', NULL),
	(7, 1, '3aa3d971-7522-f1ec-281b-d029957579d4', 'Person', 'Sam Idris', '{email:si@example.org}', '{}', NULL, '0a26129e-59a8-102e-fa8f-13a75840bf4e', NULL, 7, 'Person', '{}', NULL),
	(8, 1, '4a946e08-afdf-4ed8-7968-194657c7e65d', 'Person', 'Sam Idris', '{email:sam@kiln.example}', '{}', NULL, '38a1bc79-73d9-d405-d106-615fe259c628', NULL, 8, 'Person', '{}', NULL),
	(9, 1, '4e5422c8-7d3b-6665-a602-cb25ec98a18d', 'Location', 'Portland', '{}', '{}', NULL, NULL, NULL, 9, 'Location', '{}', NULL),
	(10, 1, '665a996f-fb07-d1cb-2a09-20e596ec18d3', 'Person', 'Dana Whitfield', '{email:dana@example.com}', '{}', NULL, 'f8efe046-d37a-2ec3-8ffb-9c772c4d1c7c', NULL, 10, 'Person', '{}', NULL),
	(11, 1, '6771dcfb-adf4-6962-e6ab-a8fcf58a4654', 'Location', 'Seattle', '{}', '{}', NULL, NULL, NULL, 11, 'Location', '{}', NULL),
	(1, 1, '7ef7df78-1e71-fe66-19fb-00d1f1b56f7d', 'Boat', 'Petrel', '{}', '{}', NULL, NULL, NULL, 1, 'Boat', '{}', NULL),
	(2, 1, 'a8b59ae2-b6cb-bb83-a8dc-b14335e52bef', 'Person', 'Inês Brandão', '{email:ines@example.com}', '{}', NULL, '84cf3f80-b724-5d98-e014-d500400495e8', NULL, 2, 'Person', '{}', NULL),
	(13, 1, 'ede1f5e7-f1b4-c6fb-429b-97198cf3e0a7', 'Person', 'Inês Brandão', '{email:ib@example.org}', '{}', NULL, '90c30e65-668e-77c0-7340-6a5f81385371', NULL, 13, 'Person', '{}', NULL),
	(14, 1, 'f1d9ef83-a42d-0c4f-245e-6c0097b17fd9', 'Boat', 'Skua', '{}', '{}', NULL, NULL, NULL, 14, 'Boat', '{}', NULL),
	(15, 1, 'f8d14717-8671-2649-6fdb-3e6b025ec2f5', 'Company', 'Halden Freight', '{}', '{}', NULL, NULL, NULL, 15, 'Company', '{}', NULL),
	(12, 1, 'cfcebe32-da87-0d7e-1e56-d78358f3e526', 'Person', 'Dana Whitfield', '{email:d.whitfield@norvale.example}', '{}', NULL, '18b24c09-ad2f-c165-a45f-ee50adabf2f6', NULL, 10, 'Person', '{}', NULL),
	(4, 1, '1fd88859-7c17-cf14-c87a-b69c10bbd25f', 'Location', 'Denver', '{}', '{}', NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(17, 1, '170f22f2-a72b-4851-1422-c805ed12d0ca', 'Location', 'Larkhill', '{}', '{}', NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(18, 1, '46030bbb-a4bf-fc56-7c95-2eadf8962693', 'Location', 'Fennick', '{}', '{}', NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(16, 1, '0b25a243-3827-e004-4998-27e759a818a3', 'Location', 'Wexcombe', '{}', '{}', NULL, NULL, NULL, 16, 'Location', '{}', NULL),
	(19, 1, 'c9b65ced-d2f5-f084-d559-7c9491870b19', 'Location', 'Dunmoor', '{}', '{}', NULL, NULL, NULL, 17, 'Location', '{}', NULL);
INSERT INTO epigraph.episode_counts OVERRIDING SYSTEM VALUE VALUES
	(2, 2, 1),
	(1, 1, 16);
INSERT INTO epigraph.episode_entity_mentions VALUES
	(1, 6, 6, 'live', 0, 'Inês Brandão', 'Person', 'speaker', NULL, '{"email": "ines@example.com"}', 1, '2020-03-01 00:00:00+00', 2, false, 2, NULL),
	(2, 6, 6, 'live', 1, 'Petrel', 'Boat', 'extracted', NULL, '{}', 1, '2020-03-01 00:00:00+00', 1, false, 1, NULL),
	(3, 1, 1, 'live', 0, 'Dana Whitfield', 'Person', 'speaker', NULL, '{"email": "dana@example.com"}', 1, '2019-03-01 00:00:00+00', 10, false, 10, NULL),
	(4, 1, 1, 'live', 1, 'Portland', 'Location', 'extracted', NULL, '{}', 1, '2019-03-01 00:00:00+00', 9, false, 9, NULL),
	(5, 2, 2, 'live', 0, 'Dana Whitfield', 'Person', 'speaker', NULL, '{"email": "dana@example.com"}', 1, '2023-03-01 00:00:00+00', 10, false, 10, NULL),
	(6, 2, 2, 'live', 1, 'Seattle', 'Location', 'extracted', NULL, '{}', 1, '2023-03-01 00:00:00+00', 11, false, 11, NULL),
	(8, 3, 3, 'live', 1, 'Norvale Labs', 'Company', 'extracted', NULL, '{}', 1, '2021-03-01 00:00:00+00', 3, false, 3, NULL),
	(9, 4, 4, 'live', 0, 'Sam Idris', 'Person', 'speaker', NULL, '{"email": "sam@kiln.example"}', 1, '2022-03-01 00:00:00+00', 8, false, 8, NULL),
	(10, 4, 4, 'live', 1, 'Kiln Row', 'Company', 'extracted', NULL, '{}', 1, '2022-03-01 00:00:00+00', 6, false, 6, NULL),
	(11, 5, 5, 'live', 0, 'Sam Idris', 'Person', 'speaker', NULL, '{"email": "si@example.org"}', 1, '2024-03-01 00:00:00+00', 7, false, 7, NULL),
	(12, 5, 5, 'live', 1, 'Halden Freight', 'Company', 'extracted', NULL, '{}', 1, '2024-03-01 00:00:00+00', 15, false, 15, NULL),
	(13, 7, 7, 'live', 0, 'Inês Brandão', 'Person', 'speaker', NULL, '{"email": "ines@example.com"}', 1, '2022-03-01 00:00:00+00', 2, false, 2, NULL),
	(14, 7, 7, 'live', 1, 'Skua', 'Boat', 'extracted', NULL, '{}', 1, '2022-03-01 00:00:00+00', 14, false, 14, NULL),
	(15, 8, 8, 'live', 0, 'Inês Brandão', 'Person', 'speaker', NULL, '{"email": "ib@example.org"}', 1, '2021-03-01 00:00:00+00', 13, false, 13, NULL),
	(16, 8, 8, 'live', 1, 'Porto', 'Location', 'extracted', NULL, '{}', 1, '2021-03-01 00:00:00+00', 5, false, 5, NULL),
	(7, 3, 3, 'live', 0, 'Dana Whitfield', 'Person', 'speaker', NULL, '{"email": "d.whitfield@norvale.example"}', 1, '2021-03-01 00:00:00+00', 12, false, 10, NULL),
	(18, 9, 9, 'retired', 1, 'Denver', 'Location', 'extracted', NULL, '{}', 1, '2024-03-01 00:00:00+00', 4, false, NULL, NULL),
	(19, 14, 14, 'staged', 0, 'Sam Idris', 'Person', 'speaker', NULL, '{"email": "sam@kiln.example"}', 1, '2012-03-01 00:00:00+00', NULL, false, NULL, NULL),
	(20, 14, 14, 'staged', 1, 'Oxmere', 'Location', 'extracted', NULL, '{}', 1, '2012-03-01 00:00:00+00', NULL, false, NULL, NULL),
	(21, 15, 15, 'staged', 0, 'Sam Idris', 'Person', 'speaker', NULL, '{"email": "sam@kiln.example"}', 1, '2013-03-01 00:00:00+00', 8, false, NULL, NULL),
	(22, 15, 15, 'staged', 1, 'Fennick', 'Location', 'extracted', NULL, '{}', 1, '2013-03-01 00:00:00+00', 18, false, NULL, NULL),
	(23, 16, 16, 'staged', 0, 'Sam Idris', 'Person', 'speaker', NULL, '{"email": "sam@kiln.example"}', 1, '2014-03-01 00:00:00+00', 8, false, NULL, NULL),
	(24, 16, 16, 'staged', 1, 'Larkhill', 'Location', 'extracted', NULL, '{}', 1, '2014-03-01 00:00:00+00', 17, false, NULL, NULL),
	(25, 17, 17, 'live', 0, 'Sam Idris', 'Person', 'speaker', NULL, '{"email": "sam@kiln.example"}', 1, '2015-03-01 00:00:00+00', 8, false, 8, NULL),
	(27, 18, 18, 'live', 0, 'Sam Idris', 'Person', 'speaker', NULL, '{"email": "sam@kiln.example"}', 1, '2016-03-01 00:00:00+00', 8, false, 8, NULL),
	(26, 17, 17, 'live', 1, 'Dunmoor', 'Location', 'extracted', NULL, '{}', 1, '2015-03-01 00:00:00+00', 19, false, 17, NULL),
	(28, 18, 18, 'live', 1, 'Wexcombe', 'Location', 'extracted', NULL, '{}', 1, '2016-03-01 00:00:00+00', 16, false, 16, NULL),
	(17, 9, 9, 'retired', 0, 'Dana Whitfield', 'Person', 'speaker', NULL, '{"email": "dana@example.com"}', 1, '2024-03-01 00:00:00+00', 10, false, 10, NULL);
INSERT INTO epigraph.episode_links OVERRIDING SYSTEM VALUE VALUES
	(1, 1, 'seattle', 'portland', 'follows', 0.5, '2026-12-25 19:14:58.065265+00', '{}');
INSERT INTO epigraph.episode_relationship_mentions OVERRIDING SYSTEM VALUE VALUES
	(4, 3, 3, 'live', 7, 'WORKS_AT', 8, NULL, NULL, 'Dana Whitfield works at Norvale Labs', NULL, NULL, false, 'self_disclosed', '2021-03-01 00:00:00+00', 'Dana Whitfield', 0, 'e34a63ed-777d-5205-6c35-dbccf7590d05', 10, '10|WORKS_AT|3', 10, false, NULL),
	(9, 9, 9, 'retired', 17, 'LIVES_IN', 18, NULL, NULL, 'Dana Whitfield lives in Denver', NULL, NULL, false, 'self_disclosed', '2024-03-01 00:00:00+00', 'Dana Whitfield', 0, '6ffc4347-1236-4875-0e3d-f3f07c0bbb53', NULL, NULL, NULL, false, NULL),
	(10, 14, 14, 'staged', 19, 'LIVES_IN', 20, NULL, NULL, 'Sam Idris lives in Oxmere', NULL, NULL, false, 'self_disclosed', '2012-03-01 00:00:00+00', 'Sam Idris', 0, '318bf95d-f344-06ba-25a4-107907ad1274', NULL, NULL, NULL, false, NULL),
	(11, 15, 15, 'staged', 21, 'LIVES_IN', 22, NULL, NULL, 'Sam Idris lives in Fennick', NULL, NULL, false, 'self_disclosed', '2013-03-01 00:00:00+00', 'Sam Idris', 0, '3c233a65-32ee-e445-6f3e-6d999ba33129', NULL, NULL, NULL, false, NULL),
	(12, 16, 16, 'staged', 23, 'LIVES_IN', 24, NULL, NULL, 'Sam Idris lives in Larkhill', NULL, NULL, false, 'self_disclosed', '2014-03-01 00:00:00+00', 'Sam Idris', 0, '81cc8e80-c7a8-8083-2717-9a5920d28b98', NULL, NULL, NULL, false, NULL),
	(2, 1, 1, 'live', 3, 'LIVES_IN', 4, NULL, NULL, 'Dana Whitfield lives in Portland', NULL, NULL, false, 'self_disclosed', '2019-03-01 00:00:00+00', 'Dana Whitfield', 0, 'cfdd3660-09c1-1d28-fd84-d2ec22ce975b', 10, '10|LIVES_IN|9', 1, false, NULL),
	(3, 2, 2, 'live', 5, 'LIVES_IN', 6, NULL, NULL, 'Dana Whitfield lives in Seattle', NULL, NULL, false, 'self_disclosed', '2023-03-01 00:00:00+00', 'Dana Whitfield', 0, '79fbf56a-9a07-b556-ed1e-4db815b1114a', 10, '10|LIVES_IN|11', 2, false, NULL),
	(6, 5, 5, 'live', 11, 'WORKS_AT', 12, NULL, NULL, 'Sam Idris works at Halden Freight', NULL, NULL, false, 'self_disclosed', '2024-03-01 00:00:00+00', 'Sam Idris', 0, '14b2f72e-1774-3266-f746-649232e14542', 7, '7|WORKS_AT|15', 4, false, NULL),
	(1, 6, 6, 'live', 1, 'SAILS', 2, NULL, NULL, 'Inês Brandão sails Petrel', NULL, NULL, false, 'self_disclosed', '2020-03-01 00:00:00+00', 'Inês Brandão', 0, '68324757-52b1-e711-af55-3ef9c93c1b77', 2, '2|SAILS|1', 5, false, NULL),
	(7, 7, 7, 'live', 13, 'SAILS', 14, NULL, NULL, 'Inês Brandão sails Skua', NULL, NULL, false, 'self_disclosed', '2022-03-01 00:00:00+00', 'Inês Brandão', 0, 'beacf8d7-6d34-97b2-3131-12d153d9ed7c', 2, '2|SAILS|14', 6, false, NULL),
	(8, 8, 8, 'live', 15, 'LIVES_IN', 16, NULL, NULL, 'Inês Brandão lives in Porto', NULL, NULL, false, 'self_disclosed', '2021-03-01 00:00:00+00', 'Inês Brandão', 0, '68ad5502-5f08-f30d-a521-04c201df26a8', 13, '13|LIVES_IN|5', 7, false, NULL),
	(5, 4, 4, 'live', 9, 'WORKS_AT', 10, NULL, NULL, 'Sam Idris works at Kiln Row', NULL, NULL, false, 'self_disclosed', '2022-03-01 00:00:00+00', 'Sam Idris', 0, '5590ca34-d9ed-7c18-778b-6bc7e0ac0837', 8, '8|WORKS_AT|6', 9, false, NULL),
	(13, 17, 17, 'live', 25, 'LIVES_IN', 26, NULL, NULL, 'Sam Idris lives in Dunmoor', NULL, NULL, false, 'self_disclosed', '2015-03-01 00:00:00+00', 'Sam Idris', 0, '32a91968-e30d-9ae6-ae84-7a03549fd4b4', 8, '8|LIVES_IN|17', 11, false, NULL),
	(14, 18, 18, 'live', 27, 'LIVES_IN', 28, NULL, NULL, 'Sam Idris lives in Wexcombe', NULL, NULL, false, 'self_disclosed', '2016-03-01 00:00:00+00', 'Sam Idris', 0, '40be5db0-3e90-53f5-3701-66119f0dbddd', 8, '8|LIVES_IN|16', 12, false, NULL);
INSERT INTO epigraph.episode_versions OVERRIDING SYSTEM VALUE VALUES
	(10, 1, 10, 1, '{"id":"failed","occurred_at":"2018-03-01","thread":"dana@example.com","tags":["news"],"messages":[{"speaker":{"name":"Dana Whitfield","email":"dana@example.com"},"text":"I work at Brightwater."}]}', 'f96f6a61-fa2e-8e24-9a36-1df4dbbeb751', '2018-03-01 00:00:00+00', NULL, 'dana@example.com', NULL, NULL, '{news}', NULL, '2026-12-25 19:14:56.990836+00', NULL, false, DEFAULT),
	(1, 1, 1, 1, '{"id":"portland","occurred_at":"2019-03-01","thread":"dana@example.com","tags":["news"],"messages":[{"speaker":{"name":"Dana Whitfield","email":"dana@example.com"},"text":"I live in Portland."}]}', 'b2350841-efe6-0a97-bd47-79ab0dd11275', '2019-03-01 00:00:00+00', NULL, 'dana@example.com', NULL, NULL, '{news}', NULL, '2026-12-25 19:14:56.989077+00', '2026-12-25 19:14:57.70346+00', true, DEFAULT),
	(2, 1, 2, 1, '{"id":"seattle","occurred_at":"2023-03-01","thread":"dana@example.com","tags":["news"],"messages":[{"speaker":{"name":"Dana Whitfield","email":"dana@example.com"},"text":"I live in Seattle."}]}', 'e49267b2-f93a-d643-548a-50391afae6cb', '2023-03-01 00:00:00+00', NULL, 'dana@example.com', NULL, NULL, '{news}', NULL, '2026-12-25 19:14:56.990636+00', '2026-12-25 19:14:57.703676+00', true, DEFAULT),
	(3, 1, 3, 1, '{"id":"norvale","occurred_at":"2021-03-01","thread":"d.whitfield@norvale.example","tags":["news"],"messages":[{"speaker":{"name":"Dana Whitfield","email":"d.whitfield@norvale.example"},"text":"I work at Norvale Labs."}]}', '05d5fa7c-020c-f043-fbc6-c66c4d32422a', '2021-03-01 00:00:00+00', NULL, 'd.whitfield@norvale.example', NULL, NULL, '{news}', NULL, '2026-12-25 19:14:56.990701+00', '2026-12-25 19:14:57.703694+00', true, DEFAULT),
	(4, 1, 4, 1, '{"id":"kiln","occurred_at":"2022-03-01","thread":"sam@kiln.example","tags":["news"],"messages":[{"speaker":{"name":"Sam Idris","email":"sam@kiln.example"},"text":"I work at Kiln Row."}]}', '8d2e8f61-b4e8-9197-bd00-79be418edd72', '2022-03-01 00:00:00+00', NULL, 'sam@kiln.example', NULL, NULL, '{news}', NULL, '2026-12-25 19:14:56.990727+00', '2026-12-25 19:14:57.703708+00', true, DEFAULT),
	(5, 1, 5, 1, '{"id":"halden","occurred_at":"2024-03-01","thread":"si@example.org","tags":["news"],"messages":[{"speaker":{"name":"Sam Idris","email":"si@example.org"},"text":"I work at Halden Freight."}]}', '335ac548-4b71-8f8f-a01e-21d19d7a68bb', '2024-03-01 00:00:00+00', NULL, 'si@example.org', NULL, NULL, '{news}', NULL, '2026-12-25 19:14:56.990751+00', '2026-12-25 19:14:57.703718+00', true, DEFAULT),
	(6, 1, 6, 1, '{"id":"petrel","occurred_at":"2020-03-01","thread":"ines@example.com","tags":["news"],"messages":[{"speaker":{"name":"Inês Brandão","email":"ines@example.com"},"text":"I sail Petrel."}]}', 'd55e8c96-ffd9-4d35-e48a-f1f66f29b7d9', '2020-03-01 00:00:00+00', NULL, 'ines@example.com', NULL, NULL, '{news}', NULL, '2026-12-25 19:14:56.990771+00', '2026-12-25 19:14:57.703727+00', true, DEFAULT),
	(7, 1, 7, 1, '{"id":"skua","occurred_at":"2022-03-01","thread":"ines@example.com","tags":["news"],"messages":[{"speaker":{"name":"Inês Brandão","email":"ines@example.com"},"text":"I sail Skua."}]}', '8c33d735-e0c7-2cbd-fca8-44469da03733', '2022-03-01 00:00:00+00', NULL, 'ines@example.com', NULL, NULL, '{news}', NULL, '2026-12-25 19:14:56.9908+00', '2026-12-25 19:14:57.703736+00', true, DEFAULT),
	(8, 1, 8, 1, '{"id":"porto","occurred_at":"2021-03-01","thread":"ib@example.org","tags":["news"],"messages":[{"speaker":{"name":"Inês Brandão","email":"ib@example.org"},"text":"I live in Porto."}]}', '653f2ebd-23cc-633b-3c85-255a95069c46', '2021-03-01 00:00:00+00', NULL, 'ib@example.org', NULL, NULL, '{news}', NULL, '2026-12-25 19:14:56.990812+00', '2026-12-25 19:14:57.703745+00', true, DEFAULT),
	(11, 2, 11, 1, '{"id":"note","content":"Moving is hard work."}', 'a04fd291-48d6-de37-31ac-814a010b8823', '2026-12-25 19:14:57.003852+00', NULL, NULL, NULL, NULL, '{}', NULL, '2026-12-25 19:14:57.01179+00', '2026-12-25 19:14:57.790859+00', true, DEFAULT),
	(9, 1, 9, 1, '{"id":"denver","occurred_at":"2024-03-01","thread":"dana@example.com","tags":["news"],"messages":[{"speaker":{"name":"Dana Whitfield","email":"dana@example.com"},"text":"I live in Denver."}]}', '1a6eb130-569e-7e6c-baef-e52a159df543', '2024-03-01 00:00:00+00', NULL, 'dana@example.com', NULL, NULL, '{news}', NULL, '2026-12-25 19:14:56.990823+00', '2026-12-25 19:14:57.703754+00', false, DEFAULT),
	(12, 1, 12, 1, '{"id":"at-extract","occurred_at":"2010-03-01","thread":"sam@kiln.example","tags":["news"],"messages":[{"speaker":{"name":"Sam Idris","email":"sam@kiln.example"},"text":"I live in Tallow."}]}', '6116fcb1-99eb-b369-3a65-bb96a6c77462', '2010-03-01 00:00:00+00', NULL, 'sam@kiln.example', NULL, NULL, '{news}', NULL, '2026-12-25 19:14:58.15178+00', NULL, false, DEFAULT),
	(13, 1, 13, 1, '{"id":"at-resolve","occurred_at":"2011-03-01","thread":"sam@kiln.example","tags":["news"],"messages":[{"speaker":{"name":"Sam Idris","email":"sam@kiln.example"},"text":"I live in Birchgate."}]}', '6f7159d9-2781-6b90-26ae-0abdc711d603', '2011-03-01 00:00:00+00', NULL, 'sam@kiln.example', NULL, NULL, '{news}', NULL, '2026-12-25 19:14:58.152+00', NULL, false, DEFAULT),
	(14, 1, 14, 1, '{"id":"at-promote","occurred_at":"2012-03-01","thread":"sam@kiln.example","tags":["news"],"messages":[{"speaker":{"name":"Sam Idris","email":"sam@kiln.example"},"text":"I live in Oxmere."}]}', '02c8e734-a98e-38b7-573f-2943945cd3f4', '2012-03-01 00:00:00+00', NULL, 'sam@kiln.example', NULL, NULL, '{news}', NULL, '2026-12-25 19:14:58.152025+00', NULL, false, DEFAULT),
	(15, 1, 15, 1, '{"id":"at-dedupe","occurred_at":"2013-03-01","thread":"sam@kiln.example","tags":["news"],"messages":[{"speaker":{"name":"Sam Idris","email":"sam@kiln.example"},"text":"I live in Fennick."}]}', 'a91cdcd1-0554-8fbd-2828-6df3d847bb45', '2013-03-01 00:00:00+00', NULL, 'sam@kiln.example', NULL, NULL, '{news}', NULL, '2026-12-25 19:14:58.152039+00', NULL, false, DEFAULT),
	(16, 1, 16, 1, '{"id":"at-contradict","occurred_at":"2014-03-01","thread":"sam@kiln.example","tags":["news"],"messages":[{"speaker":{"name":"Sam Idris","email":"sam@kiln.example"},"text":"I live in Larkhill."}]}', 'e1439b26-fc60-ccd2-331a-91c356e1c397', '2014-03-01 00:00:00+00', NULL, 'sam@kiln.example', NULL, NULL, '{news}', NULL, '2026-12-25 19:14:58.152051+00', NULL, false, DEFAULT),
	(17, 1, 17, 1, '{"id":"at-embed","occurred_at":"2015-03-01","thread":"sam@kiln.example","tags":["news"],"messages":[{"speaker":{"name":"Sam Idris","email":"sam@kiln.example"},"text":"I live in Dunmoor."}]}', '51e265fa-6221-8282-9906-b3bf0b7928ea', '2015-03-01 00:00:00+00', NULL, 'sam@kiln.example', NULL, NULL, '{news}', NULL, '2026-12-25 19:14:58.152063+00', '2026-12-25 19:14:58.238277+00', true, DEFAULT),
	(18, 1, 18, 1, '{"id":"at-collide","occurred_at":"2016-03-01","thread":"sam@kiln.example","tags":["news"],"messages":[{"speaker":{"name":"Sam Idris","email":"sam@kiln.example"},"text":"I live in Wexcombe."}]}', 'd0946b5f-9bf6-7e8c-32c0-f7c6843ec7cb', '2016-03-01 00:00:00+00', NULL, 'sam@kiln.example', NULL, NULL, '{news}', NULL, '2026-12-25 19:14:58.152074+00', '2026-12-25 19:14:58.238399+00', true, DEFAULT);
INSERT INTO epigraph.episodes VALUES
	(10, 1, 'failed', 1, '2026-12-25 19:14:56.982617+00', NULL),
	(5, 1, 'halden', 1, '2026-12-25 19:14:56.982617+00', NULL),
	(4, 1, 'kiln', 1, '2026-12-25 19:14:56.982617+00', NULL),
	(3, 1, 'norvale', 1, '2026-12-25 19:14:56.982617+00', NULL),
	(6, 1, 'petrel', 1, '2026-12-25 19:14:56.982617+00', NULL),
	(1, 1, 'portland', 1, '2026-12-25 19:14:56.982617+00', NULL),
	(8, 1, 'porto', 1, '2026-12-25 19:14:56.982617+00', NULL),
	(2, 1, 'seattle', 1, '2026-12-25 19:14:56.982617+00', NULL),
	(7, 1, 'skua', 1, '2026-12-25 19:14:56.982617+00', NULL),
	(11, 2, 'note', 1, '2026-12-25 19:14:57.003852+00', NULL),
	(9, 1, 'denver', 1, '2026-12-25 19:14:56.982617+00', '2026-12-25 19:14:58.039632+00'),
	(18, 1, 'at-collide', 1, '2026-12-25 19:14:58.148786+00', NULL),
	(16, 1, 'at-contradict', 1, '2026-12-25 19:14:58.148786+00', NULL),
	(15, 1, 'at-dedupe', 1, '2026-12-25 19:14:58.148786+00', NULL),
	(17, 1, 'at-embed', 1, '2026-12-25 19:14:58.148786+00', NULL),
	(12, 1, 'at-extract', 1, '2026-12-25 19:14:58.148786+00', NULL),
	(14, 1, 'at-promote', 1, '2026-12-25 19:14:58.148786+00', NULL),
	(13, 1, 'at-resolve', 1, '2026-12-25 19:14:58.148786+00', NULL);
INSERT INTO epigraph.extractions VALUES
	(6, 'feeace52-5bfd-7d76-a156-2f41b9a2a32b', '{"entities":[{"name":"Inês Brandão","type":"Person"},{"name":"Petrel","type":"Boat"}],"facts":[{"source":"Inês Brandão","relation":"SAILS","target":"Petrel","message":1}]}', '{"identifiers": 1}', 'openai:gpt-6-luna', '3', 100, 20, NULL, false),
	(4, 'b818f392-4622-b74b-097a-4ead407bade2', '{"entities":[{"name":"Sam Idris","type":"Person"},{"name":"Kiln Row","type":"Company"}],"facts":[{"source":"Sam Idris","relation":"WORKS_AT","target":"Kiln Row","message":1}]}', '{"identifiers": 1}', 'openai:gpt-6-luna', '3', 100, 20, NULL, false),
	(7, '70272df1-b88c-8b15-4575-adc4e22a2e81', '{"entities":[{"name":"Inês Brandão","type":"Person"},{"name":"Skua","type":"Boat"}],"facts":[{"source":"Inês Brandão","relation":"SAILS","target":"Skua","message":1}]}', '{"identifiers": 1}', 'openai:gpt-6-luna', '3', 100, 20, NULL, false),
	(3, '6c6f5542-7ea3-22b8-aac3-8d0b7532dc1e', '{"entities":[{"name":"Dana Whitfield","type":"Person"},{"name":"Norvale Labs","type":"Company"}],"facts":[{"source":"Dana Whitfield","relation":"WORKS_AT","target":"Norvale Labs","message":1}]}', '{"identifiers": 1}', 'openai:gpt-6-luna', '3', 100, 20, NULL, false),
	(8, '4ec05cda-8ccc-eebd-98db-eeecd430bab3', '{"entities":[{"name":"Inês Brandão","type":"Person"},{"name":"Porto","type":"Location"}],"facts":[{"source":"Inês Brandão","relation":"LIVES_IN","target":"Porto","message":1}]}', '{"identifiers": 1}', 'openai:gpt-6-luna', '3', 100, 20, NULL, false),
	(9, '159c480e-3c90-3abc-65fa-179c81063b67', '{"entities":[{"name":"Dana Whitfield","type":"Person"},{"name":"Denver","type":"Location"}],"facts":[{"source":"Dana Whitfield","relation":"LIVES_IN","target":"Denver","message":1}]}', '{"identifiers": 1}', 'openai:gpt-6-luna', '3', 100, 20, NULL, false),
	(5, 'a6b47368-079c-9f84-da8b-2f0a30963189', '{"entities":[{"name":"Sam Idris","type":"Person"},{"name":"Halden Freight","type":"Company"}],"facts":[{"source":"Sam Idris","relation":"WORKS_AT","target":"Halden Freight","message":1}]}', '{"identifiers": 1}', 'openai:gpt-6-luna', '3', 100, 20, NULL, false),
	(2, '31b2ffdd-7663-dc90-4696-265cdfb2cf1e', '{"entities":[{"name":"Dana Whitfield","type":"Person"},{"name":"Seattle","type":"Location"}],"facts":[{"source":"Dana Whitfield","relation":"LIVES_IN","target":"Seattle","message":1}]}', '{"identifiers": 1}', 'openai:gpt-6-luna', '3', 100, 20, NULL, false),
	(1, '00c2a0b0-2a48-d28e-7e2d-8bb242d46bb0', '{"entities":[{"name":"Dana Whitfield","type":"Person"},{"name":"Portland","type":"Location"}],"facts":[{"source":"Dana Whitfield","relation":"LIVES_IN","target":"Portland","message":1}]}', '{"identifiers": 1}', 'openai:gpt-6-luna', '3', 100, 20, NULL, false),
	(11, '240959be-9002-9cb5-9ef7-0413442c0500', '{"entities":[],"facts":[]}', '{}', 'openai:gpt-6-luna', '3', 100, 20, NULL, false),
	(13, 'ecddc5ba-da69-6115-952b-73bfb8cc64c0', '{"entities":[{"name":"Sam Idris","type":"Person"},{"name":"Birchgate","type":"Location"}],"facts":[{"source":"Sam Idris","relation":"LIVES_IN","target":"Birchgate","message":1}]}', '{"identifiers": 1}', 'openai:gpt-6-luna', '3', 100, 20, NULL, false),
	(14, 'c992ca7a-a2b6-a523-097a-e9141b04b0c5', '{"entities":[{"name":"Sam Idris","type":"Person"},{"name":"Oxmere","type":"Location"}],"facts":[{"source":"Sam Idris","relation":"LIVES_IN","target":"Oxmere","message":1}]}', '{"identifiers": 1}', 'openai:gpt-6-luna', '3', 100, 20, NULL, false),
	(15, '883286c0-3280-ecc3-cd9e-6f7a0c5a435e', '{"entities":[{"name":"Sam Idris","type":"Person"},{"name":"Fennick","type":"Location"}],"facts":[{"source":"Sam Idris","relation":"LIVES_IN","target":"Fennick","message":1}]}', '{"identifiers": 1}', 'openai:gpt-6-luna', '3', 100, 20, NULL, false),
	(16, 'a558b130-0506-59b9-5a4a-87966cf12c5e', '{"entities":[{"name":"Sam Idris","type":"Person"},{"name":"Larkhill","type":"Location"}],"facts":[{"source":"Sam Idris","relation":"LIVES_IN","target":"Larkhill","message":1}]}', '{"identifiers": 1}', 'openai:gpt-6-luna', '3', 100, 20, NULL, false),
	(17, 'd9f4114a-18e1-1102-c96f-fdd5118784b7', '{"entities":[{"name":"Sam Idris","type":"Person"},{"name":"Dunmoor","type":"Location"}],"facts":[{"source":"Sam Idris","relation":"LIVES_IN","target":"Dunmoor","message":1}]}', '{"identifiers": 1}', 'openai:gpt-6-luna', '3', 100, 20, NULL, false),
	(18, '9080ae21-d690-7afe-0cfe-48168f45efad', '{"entities":[{"name":"Sam Idris","type":"Person"},{"name":"Wexcombe","type":"Location"}],"facts":[{"source":"Sam Idris","relation":"LIVES_IN","target":"Wexcombe","message":1}]}', '{"identifiers": 1}', 'openai:gpt-6-luna', '3', 100, 20, NULL, false);
INSERT INTO epigraph.ledger VALUES
	(10, 1, 10, 196, 'extract', 'failed', false, '2026-12-25 19:14:56.982617+00', '2020-01-01 00:00:00+00', NULL, 1, 0, 'the provider answered 400: no', NULL, NULL, NULL, 0, 0, 0, 0),
	(6, 1, 6, 188, 'collide', 'done', false, '2026-12-25 19:14:56.982617+00', '2020-01-01 00:00:00+00', '2026-12-25 19:14:57.880396+00', 0, 0, NULL, NULL, NULL, NULL, 1, 100, 20, 3),
	(1, 1, 1, 195, 'collide', 'done', false, '2026-12-25 19:14:56.982617+00', '2020-01-01 00:00:00+00', '2026-12-25 19:14:57.880396+00', 0, 0, NULL, NULL, NULL, NULL, 1, 100, 20, 4),
	(2, 1, 2, 193, 'collide', 'done', false, '2026-12-25 19:14:56.982617+00', '2020-01-01 00:00:00+00', '2026-12-25 19:14:57.880396+00', 0, 0, NULL, NULL, NULL, NULL, 1, 100, 20, 4),
	(3, 1, 3, 220, 'collide', 'done', false, '2026-12-25 19:14:56.982617+00', '2020-01-01 00:00:00+00', '2026-12-25 19:14:57.880396+00', 0, 0, NULL, NULL, NULL, NULL, 1, 100, 20, 4),
	(4, 1, 4, 186, 'collide', 'done', false, '2026-12-25 19:14:56.982617+00', '2020-01-01 00:00:00+00', '2026-12-25 19:14:57.880396+00', 0, 0, NULL, NULL, NULL, NULL, 1, 100, 20, 3),
	(5, 1, 5, 190, 'collide', 'done', false, '2026-12-25 19:14:56.982617+00', '2020-01-01 00:00:00+00', '2026-12-25 19:14:57.880396+00', 0, 0, NULL, NULL, NULL, NULL, 1, 100, 20, 3),
	(7, 1, 7, 184, 'collide', 'done', false, '2026-12-25 19:14:56.982617+00', '2020-01-01 00:00:00+00', '2026-12-25 19:14:57.880396+00', 0, 0, NULL, NULL, NULL, NULL, 1, 100, 20, 3),
	(11, 2, 11, 46, 'collide', 'done', false, '2026-12-25 19:14:57.003852+00', '2020-01-01 00:00:00+00', '2026-12-25 19:14:57.919283+00', 0, 0, NULL, NULL, NULL, NULL, 1, 100, 20, 1),
	(13, 1, 13, 193, 'resolve', 'queued', false, '2026-12-25 19:14:58.148786+00', '2020-01-01 00:00:00+00', NULL, 0, 0, NULL, NULL, NULL, NULL, 1, 100, 20, 0),
	(8, 1, 8, 185, 'collide', 'done', false, '2026-12-25 19:14:56.982617+00', '2020-01-01 00:00:00+00', '2026-12-25 19:14:57.880396+00', 0, 0, NULL, NULL, NULL, NULL, 1, 100, 20, 3),
	(9, 1, 9, 191, 'collide', 'forgotten', false, '2026-12-25 19:14:56.982617+00', '2020-01-01 00:00:00+00', '2026-12-25 19:14:57.880396+00', 0, 0, NULL, NULL, NULL, NULL, 1, 100, 20, 3),
	(12, 1, 12, 190, 'extract', 'queued', false, '2026-12-25 19:14:58.148786+00', '2020-01-01 00:00:00+00', NULL, 0, 0, NULL, NULL, NULL, NULL, 0, 0, 0, 0),
	(17, 1, 17, 189, 'embed', 'queued', false, '2026-12-25 19:14:58.148786+00', '2020-01-01 00:00:00+00', NULL, 0, 0, NULL, NULL, NULL, NULL, 1, 100, 20, 0),
	(14, 1, 14, 190, 'promote', 'queued', false, '2026-12-25 19:14:58.148786+00', '2020-01-01 00:00:00+00', NULL, 0, 0, NULL, NULL, NULL, NULL, 1, 100, 20, 0),
	(15, 1, 15, 190, 'dedupe', 'queued', false, '2026-12-25 19:14:58.148786+00', '2020-01-01 00:00:00+00', NULL, 0, 0, NULL, NULL, NULL, NULL, 1, 100, 20, 0),
	(16, 1, 16, 195, 'contradict', 'queued', false, '2026-12-25 19:14:58.148786+00', '2020-01-01 00:00:00+00', NULL, 0, 0, NULL, NULL, NULL, NULL, 1, 100, 20, 0),
	(18, 1, 18, 192, 'collide', 'queued', false, '2026-12-25 19:14:58.148786+00', '2020-01-01 00:00:00+00', NULL, 0, 0, NULL, NULL, NULL, NULL, 1, 100, 20, 3);
INSERT INTO epigraph.lookalikes VALUES
	(2, 13),
	(3, 6),
	(7, 8);
INSERT INTO epigraph.reference_keys VALUES
	(-3032260816873780653, 1),
	(2921321326248678060, 1),
	(-4251261874067303316, 1),
	(1820611279332599645, 1),
	(4560606833196355181, 1),
	(-231365794076901342, 2),
	(6426008556329617217, 2),
	(660741520337779431, 2),
	(3349549294543836423, 2),
	(6921026195084308747, 2),
	(7377801160114185324, 2),
	(-8169163795316955501, 2),
	(8265319982589914829, 2),
	(7995109584239786801, 2),
	(-5929117533460723529, 2),
	(-5701432606271987693, 3),
	(-8661779909873902332, 3),
	(-8235755007414077305, 3),
	(6772457743955751779, 3),
	(-839267076738542760, 3),
	(5777291474398502542, 5),
	(-4991544808815212197, 5),
	(1373560281504450460, 5),
	(2602906905936214845, 5),
	(3250242522449628974, 5),
	(-5241938989480690858, 6),
	(4722791814982187481, 6),
	(-7822373357955335317, 6),
	(4190339169999620714, 6),
	(4292256976082138797, 6),
	(-1652810904693750687, 7),
	(-5048841892952806492, 7),
	(7494903265751041375, 7),
	(-8299736863734138580, 7),
	(1882522797076716073, 7),
	(-5600961991030759999, 7),
	(2022826641709216525, 7),
	(-4955269816178149411, 7),
	(9177945091925593529, 7),
	(-5434824602129112255, 7),
	(-1652810904693750687, 8),
	(-5048841892952806492, 8),
	(7494903265751041375, 8),
	(-8130950257807784278, 8),
	(-8299736863734138580, 8),
	(1882522797076716073, 8),
	(2022826641709216525, 8),
	(8259005340677173393, 8),
	(9177945091925593529, 8),
	(-5434824602129112255, 8),
	(-284156184652545120, 9),
	(-8450333214196831452, 9),
	(3086389322070085057, 9),
	(-2482605654298980012, 9),
	(-5297820787688188946, 9),
	(7318798191197246880, 10),
	(-740594801342516829, 10),
	(889936322780108745, 10),
	(-6099339730388778355, 10),
	(8399107738324636713, 10),
	(-2186432025616514901, 10),
	(-5449365229475074515, 10),
	(702974332234309488, 10),
	(4780141990911424174, 10),
	(-4207209254075712621, 10),
	(2053798031966868389, 11),
	(-6675997832912396263, 11),
	(5242928273617725718, 11),
	(3901540162209628779, 11),
	(4503879984370552252, 11),
	(7318798191197246880, 12),
	(-740594801342516829, 12),
	(4291607203376521384, 12),
	(889936322780108745, 12),
	(-6099339730388778355, 12),
	(8399107738324636713, 12),
	(-2186432025616514901, 12),
	(-5449365229475074515, 12),
	(9042798348241875020, 12),
	(4780141990911424174, 12),
	(6545655943274346110, 13),
	(6426008556329617217, 13),
	(660741520337779431, 13),
	(3349549294543836423, 13),
	(6573408914298294443, 13),
	(6921026195084308747, 13),
	(7377801160114185324, 13),
	(-8169163795316955501, 13),
	(7995109584239786801, 13),
	(-5929117533460723529, 13),
	(-197712183586487055, 14),
	(8828763540556243936, 14),
	(1833841574744426517, 14),
	(3617834796713346759, 14),
	(3609180370813586812, 14),
	(8716591731289269700, 15),
	(-1368383169330346151, 15),
	(4034568159459231897, 15),
	(2684352343932149917, 15),
	(-8834040422912939310, 15),
	(-2326283215916651231, 16),
	(7864638241199496067, 16),
	(7219618436930617332, 16),
	(2833028473463682362, 16),
	(-7477904413829183888, 16),
	(-4661513440597629662, 19),
	(-2432251230156429846, 19),
	(-85322842675377764, 19),
	(1261635193746444397, 19),
	(-3484877432479294241, 19);
INSERT INTO epigraph.relationships VALUES
	(1, 1, '10|LIVES_IN|9', 10, 'LIVES_IN', 9, NULL, 'Dana Whitfield lives in Portland', NULL, '2023-03-01', '2019-03-01 00:00:00+00', '2023-03-01 00:00:00+00', 2, 0.95, DEFAULT),
	(4, 1, '7|WORKS_AT|15', 7, 'WORKS_AT', 15, NULL, 'Sam Idris works at Halden Freight', NULL, NULL, '2024-03-01 00:00:00+00', NULL, NULL, 0.95, DEFAULT),
	(5, 1, '2|SAILS|1', 2, 'SAILS', 1, NULL, 'Inês Brandão sails Petrel', NULL, '2022-03-01', '2020-03-01 00:00:00+00', '2022-03-01 00:00:00+00', 6, 0.95, DEFAULT),
	(6, 1, '2|SAILS|14', 2, 'SAILS', 14, NULL, 'Inês Brandão sails Skua', NULL, NULL, '2022-03-01 00:00:00+00', NULL, NULL, 0.95, DEFAULT),
	(7, 1, '13|LIVES_IN|5', 13, 'LIVES_IN', 5, NULL, 'Inês Brandão lives in Porto', NULL, NULL, '2021-03-01 00:00:00+00', NULL, NULL, 0.95, DEFAULT),
	(9, 1, '8|WORKS_AT|6', 8, 'WORKS_AT', 6, NULL, 'Sam Idris works at Kiln Row', NULL, NULL, '2022-03-01 00:00:00+00', NULL, NULL, 0.95, DEFAULT),
	(10, 1, '10|WORKS_AT|3', 10, 'WORKS_AT', 3, NULL, 'Dana Whitfield works at Norvale Labs', NULL, NULL, '2021-03-01 00:00:00+00', NULL, NULL, 0.95, DEFAULT),
	(2, 1, '10|LIVES_IN|11', 10, 'LIVES_IN', 11, NULL, 'Dana Whitfield lives in Seattle', NULL, NULL, '2023-03-01 00:00:00+00', NULL, NULL, 0.95, DEFAULT),
	(11, 1, '8|LIVES_IN|17', 8, 'LIVES_IN', 17, NULL, 'Sam Idris lives in Dunmoor', NULL, '2016-03-01', '2015-03-01 00:00:00+00', '2016-03-01 00:00:00+00', 12, 0.95, DEFAULT),
	(12, 1, '8|LIVES_IN|16', 8, 'LIVES_IN', 16, NULL, 'Sam Idris lives in Wexcombe', NULL, NULL, '2016-03-01 00:00:00+00', NULL, NULL, 0.95, DEFAULT);
INSERT INTO epigraph.token_usage VALUES
	(2, 1, 100, 20, 1),
	(1, 15, 1500, 300, 34);
SELECT pg_catalog.setval('epigraph.api_keys_id_seq', 1, true);
SELECT pg_catalog.setval('epigraph.audit_log_id_seq', 6, true);
SELECT pg_catalog.setval('epigraph.chunks_id_seq', 18, true);
SELECT pg_catalog.setval('epigraph.cross_references_id_seq', 1, true);
SELECT pg_catalog.setval('epigraph.decisions_id_seq', 2, true);
SELECT pg_catalog.setval('epigraph.domains_id_seq', 2, true);
SELECT pg_catalog.setval('epigraph.embedding_spaces_id_seq', 2, true);
SELECT pg_catalog.setval('epigraph.entities_id_seq', 17, true);
SELECT pg_catalog.setval('epigraph.entity_merge_candidates_id_seq', 4, true);
SELECT pg_catalog.setval('epigraph.entity_merge_events_id_seq', 2, true);
SELECT pg_catalog.setval('epigraph.entity_references_id_seq', 19, true);
SELECT pg_catalog.setval('epigraph.episode_counts_id_seq', 2, true);
SELECT pg_catalog.setval('epigraph.episode_entity_mentions_id_seq', 28, true);
SELECT pg_catalog.setval('epigraph.episode_links_id_seq', 1, true);
SELECT pg_catalog.setval('epigraph.episode_relationship_mentions_id_seq', 14, true);
SELECT pg_catalog.setval('epigraph.episode_versions_id_seq', 18, true);
SELECT pg_catalog.setval('epigraph.episodes_id_seq', 18, true);
SELECT pg_catalog.setval('epigraph.imports_id_seq', 1, false);
SELECT pg_catalog.setval('epigraph.relationships_id_seq', 12, true);
ALTER TABLE ONLY epigraph.alembic_version
    ADD CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num);
ALTER TABLE ONLY epigraph.ambiguities
    ADD CONSTRAINT ambiguities_pkey PRIMARY KEY (reference_id, entity_id);
ALTER TABLE ONLY epigraph.api_keys
    ADD CONSTRAINT api_keys_pkey PRIMARY KEY (id);
ALTER TABLE ONLY epigraph.api_keys
    ADD CONSTRAINT api_keys_secret_hash_key UNIQUE (secret_hash);
ALTER TABLE ONLY epigraph.audit_log
    ADD CONSTRAINT audit_log_pkey PRIMARY KEY (id);
ALTER TABLE ONLY epigraph.backlog
    ADD CONSTRAINT backlog_pkey PRIMARY KEY (domain_id, kind, target_id);
ALTER TABLE ONLY epigraph.chunks
    ADD CONSTRAINT chunks_pkey PRIMARY KEY (id);
ALTER TABLE ONLY epigraph.chunks
    ADD CONSTRAINT chunks_version_id_position_key UNIQUE (version_id, "position");
ALTER TABLE ONLY epigraph.cross_references
    ADD CONSTRAINT cross_references_pkey PRIMARY KEY (id);
ALTER TABLE ONLY epigraph.crowded_keys
    ADD CONSTRAINT crowded_keys_pkey PRIMARY KEY (domain_id, key);
ALTER TABLE ONLY epigraph.curated_marks
    ADD CONSTRAINT curated_marks_pkey PRIMARY KEY (version_id);
ALTER TABLE ONLY epigraph.decision_references
    ADD CONSTRAINT decision_references_pkey PRIMARY KEY (decision_id, reference_id);
ALTER TABLE ONLY epigraph.decisions
    ADD CONSTRAINT decisions_pkey PRIMARY KEY (id);
ALTER TABLE ONLY epigraph.domains
    ADD CONSTRAINT domains_name_key UNIQUE (name);
ALTER TABLE ONLY epigraph.domains
    ADD CONSTRAINT domains_pkey PRIMARY KEY (id);
ALTER TABLE ONLY epigraph.embedding_spaces
    ADD CONSTRAINT embedding_spaces_domain_id_is_current_key UNIQUE (domain_id, is_current);
ALTER TABLE ONLY epigraph.embedding_spaces
    ADD CONSTRAINT embedding_spaces_id_dimensions_key UNIQUE (id, dimensions);
ALTER TABLE ONLY epigraph.embedding_spaces
    ADD CONSTRAINT embedding_spaces_pkey PRIMARY KEY (id);
ALTER TABLE ONLY epigraph.entities
    ADD CONSTRAINT entities_pkey PRIMARY KEY (id);
ALTER TABLE ONLY epigraph.entity_merge_candidates
    ADD CONSTRAINT entity_merge_candidates_a_b_key UNIQUE (a, b);
ALTER TABLE ONLY epigraph.entity_merge_candidates
    ADD CONSTRAINT entity_merge_candidates_pkey PRIMARY KEY (id);
ALTER TABLE ONLY epigraph.entity_merge_events
    ADD CONSTRAINT entity_merge_events_pkey PRIMARY KEY (id);
ALTER TABLE ONLY epigraph.entity_references
    ADD CONSTRAINT entity_references_domain_id_fingerprint_key UNIQUE (domain_id, fingerprint);
ALTER TABLE ONLY epigraph.entity_references
    ADD CONSTRAINT entity_references_pkey PRIMARY KEY (id);
ALTER TABLE ONLY epigraph.episode_counts
    ADD CONSTRAINT episode_counts_pkey PRIMARY KEY (id);
ALTER TABLE ONLY epigraph.episode_entity_mentions
    ADD CONSTRAINT episode_entity_mentions_pkey PRIMARY KEY (id);
ALTER TABLE ONLY epigraph.episode_links
    ADD CONSTRAINT episode_links_pkey PRIMARY KEY (id);
ALTER TABLE ONLY epigraph.episode_relationship_mentions
    ADD CONSTRAINT episode_relationship_mentions_pkey PRIMARY KEY (id);
ALTER TABLE ONLY epigraph.episode_versions
    ADD CONSTRAINT episode_versions_episode_id_version_key UNIQUE (episode_id, version);
ALTER TABLE ONLY epigraph.episode_versions
    ADD CONSTRAINT episode_versions_pkey PRIMARY KEY (id);
ALTER TABLE ONLY epigraph.episodes
    ADD CONSTRAINT episodes_domain_id_key_key UNIQUE (domain_id, key);
ALTER TABLE ONLY epigraph.episodes
    ADD CONSTRAINT episodes_pkey PRIMARY KEY (id);
ALTER TABLE ONLY epigraph.extractions
    ADD CONSTRAINT extractions_pkey PRIMARY KEY (episode_id, input_hash);
ALTER TABLE ONLY epigraph.import_episodes
    ADD CONSTRAINT import_episodes_pkey PRIMARY KEY (episode_id, import_id);
ALTER TABLE ONLY epigraph.imports
    ADD CONSTRAINT imports_pkey PRIMARY KEY (id);
ALTER TABLE ONLY epigraph.ledger
    ADD CONSTRAINT ledger_pkey PRIMARY KEY (episode_id);
ALTER TABLE ONLY epigraph.lookalikes
    ADD CONSTRAINT lookalikes_pkey PRIMARY KEY (a, b);
ALTER TABLE ONLY epigraph.reference_keys
    ADD CONSTRAINT reference_keys_pkey PRIMARY KEY (key, reference_id);
ALTER TABLE ONLY epigraph.relationships
    ADD CONSTRAINT relationships_pkey PRIMARY KEY (id);
ALTER TABLE ONLY epigraph.summaries
    ADD CONSTRAINT summaries_pkey PRIMARY KEY (domain_id, subject);
ALTER TABLE ONLY epigraph.token_usage
    ADD CONSTRAINT token_usage_pkey PRIMARY KEY (domain_id);
ALTER TABLE ONLY epigraph.tombstones
    ADD CONSTRAINT tombstones_pkey PRIMARY KEY (domain_id, mark);
ALTER TABLE ONLY epigraph.workers
    ADD CONSTRAINT workers_pkey PRIMARY KEY (id);
CREATE INDEX ambiguities_entity_id_idx ON epigraph.ambiguities USING btree (entity_id);
CREATE INDEX audit_log_domain_hash_action_at_idx ON epigraph.audit_log USING btree (domain_hash, action, at);
CREATE INDEX chunks_domain_id_id_idx ON epigraph.chunks USING btree (domain_id, id);
CREATE INDEX chunks_words_idx ON epigraph.chunks USING gin (words) WITH (gin_pending_list_limit='512');
CREATE UNIQUE INDEX cross_references_domain_id_source_target_domain_md5_idx ON epigraph.cross_references USING btree (domain_id, source, target_domain, md5(target));
CREATE INDEX cross_references_target_domain_target_idx ON epigraph.cross_references USING btree (target_domain, target);
CREATE INDEX curated_marks_content_idx ON epigraph.curated_marks USING btree (content);
CREATE INDEX curated_marks_domain_id_version_id_idx ON epigraph.curated_marks USING btree (domain_id, version_id);
CREATE INDEX curated_marks_title_idx ON epigraph.curated_marks USING btree (title);
CREATE INDEX decision_references_reference_id_idx ON epigraph.decision_references USING btree (reference_id);
CREATE INDEX decisions_domain_id_idx ON epigraph.decisions USING btree (domain_id);
CREATE UNIQUE INDEX embeddings_chunk_id_space_id_idx ON epigraph.embeddings USING btree (chunk_id, space_id) WHERE (chunk_id IS NOT NULL);
CREATE UNIQUE INDEX embeddings_entity_id_space_id_idx ON epigraph.embeddings USING btree (entity_id, space_id) WHERE (entity_id IS NOT NULL);
CREATE UNIQUE INDEX embeddings_fact_id_space_id_idx ON epigraph.embeddings USING btree (fact_id, space_id) WHERE (fact_id IS NOT NULL);
CREATE INDEX embeddings_space_id_kind_text_hash_idx ON epigraph.embeddings USING btree (space_id, kind, text_hash);
CREATE INDEX entities_anchor_id_idx ON epigraph.entities USING btree (anchor_id);
CREATE INDEX entities_domain_id_id_idx ON epigraph.entities USING btree (domain_id, id);
CREATE INDEX entities_merged_into_idx ON epigraph.entities USING btree (merged_into) WHERE (merged_into IS NOT NULL);
CREATE INDEX entities_words_idx ON epigraph.entities USING gin (words) WITH (gin_pending_list_limit='512');
CREATE UNIQUE INDEX entity_aliases_entity_id_type_md5_idx ON epigraph.entity_aliases USING btree (entity_id, type, md5(value));
CREATE INDEX entity_merge_candidates_b_idx ON epigraph.entity_merge_candidates USING btree (b);
CREATE INDEX entity_merge_candidates_domain_id_status_idx ON epigraph.entity_merge_candidates USING btree (domain_id, status);
CREATE INDEX entity_merge_events_decision_id_idx ON epigraph.entity_merge_events USING btree (decision_id) WHERE (decision_id IS NOT NULL);
CREATE INDEX entity_merge_events_domain_id_id_idx ON epigraph.entity_merge_events USING btree (domain_id, id);
CREATE INDEX entity_references_domain_id_idx ON epigraph.entity_references USING btree (domain_id) WHERE (seeks IS NOT NULL);
CREATE INDEX entity_references_entity_id_idx ON epigraph.entity_references USING btree (entity_id);
CREATE INDEX entity_references_seeks_idx ON epigraph.entity_references USING gin (seeks) WITH (fastupdate=off) WHERE (seeks IS NOT NULL);
CREATE INDEX entity_references_single_idx ON epigraph.entity_references USING btree (single) WHERE (single IS NOT NULL);
CREATE INDEX episode_counts_domain_id_idx ON epigraph.episode_counts USING btree (domain_id);
CREATE INDEX episode_entity_mentions_entity_id_state_version_id_idx ON epigraph.episode_entity_mentions USING btree (entity_id, state, version_id) WHERE (entity_id IS NOT NULL);
CREATE INDEX episode_entity_mentions_episode_id_idx ON epigraph.episode_entity_mentions USING btree (episode_id);
CREATE INDEX episode_entity_mentions_reference_id_idx ON epigraph.episode_entity_mentions USING btree (reference_id) WHERE told_apart;
CREATE INDEX episode_entity_mentions_reference_id_idx1 ON epigraph.episode_entity_mentions USING btree (reference_id) WHERE (placed_by IS NOT NULL);
CREATE INDEX episode_entity_mentions_reference_id_state_occurred_at_idx ON epigraph.episode_entity_mentions USING btree (reference_id, state, occurred_at) WHERE (reference_id IS NOT NULL);
CREATE UNIQUE INDEX episode_links_domain_id_source_md5_md51_idx ON epigraph.episode_links USING btree (domain_id, source, md5(target), md5(type));
CREATE INDEX episode_links_domain_id_target_idx ON epigraph.episode_links USING btree (domain_id, target);
CREATE INDEX episode_relationship_mentions_episode_id_idx ON epigraph.episode_relationship_mentions USING btree (episode_id);
CREATE INDEX episode_relationship_mentions_fact_id_version_id_idx ON epigraph.episode_relationship_mentions USING btree (fact_id, version_id) WHERE (fact_id IS NOT NULL);
CREATE INDEX episode_relationship_mentions_pair_is_folded_idx ON epigraph.episode_relationship_mentions USING btree (pair, is_folded) WHERE (pair IS NOT NULL);
CREATE INDEX episode_relationship_mentions_source_mention_id_idx ON epigraph.episode_relationship_mentions USING btree (source_mention_id);
CREATE INDEX episode_relationship_mentions_target_mention_id_idx ON epigraph.episode_relationship_mentions USING btree (target_mention_id);
CREATE INDEX episode_versions_domain_id_channel_occurred_at_episode_id_idx ON epigraph.episode_versions USING btree (domain_id, channel, occurred_at, episode_id) WHERE (channel IS NOT NULL);
CREATE INDEX episode_versions_domain_id_id_idx ON epigraph.episode_versions USING btree (domain_id, id) WHERE (words IS NOT NULL);
CREATE INDEX episode_versions_domain_id_occurred_at_episode_id_idx ON epigraph.episode_versions USING btree (domain_id, occurred_at, episode_id);
CREATE INDEX episode_versions_domain_id_thread_occurred_at_episode_id_idx ON epigraph.episode_versions USING btree (domain_id, thread, occurred_at, episode_id) WHERE (thread IS NOT NULL);
CREATE INDEX episode_versions_words_idx ON epigraph.episode_versions USING gin (words) WITH (gin_pending_list_limit='512') WHERE (words IS NOT NULL);
CREATE INDEX episodes_domain_id_idx ON epigraph.episodes USING btree (domain_id) WHERE (forgotten_at IS NOT NULL);
CREATE INDEX extractions_saw_idx ON epigraph.extractions USING gin (saw) WHERE (saw IS NOT NULL);
CREATE INDEX import_episodes_import_id_idx ON epigraph.import_episodes USING btree (import_id);
CREATE INDEX ledger_queue ON epigraph.ledger USING btree (stage, domain_id, is_bulk, due_at, episode_id) WHERE (state = 'queued'::text);
CREATE INDEX ledger_suspects ON epigraph.ledger USING btree (stage) WHERE ((state = 'queued'::text) AND (losses >= 2));
CREATE INDEX ledger_unsettled ON epigraph.ledger USING btree (state, domain_id) WHERE (state = ANY (ARRAY['running'::text, 'failed'::text, 'paused'::text]));
CREATE INDEX lookalikes_b_idx ON epigraph.lookalikes USING btree (b);
CREATE UNIQUE INDEX one_live_version ON epigraph.episode_versions USING btree (episode_id) WHERE is_live;
CREATE INDEX reference_keys_reference_id_idx ON epigraph.reference_keys USING btree (reference_id);
CREATE INDEX relationships_domain_id_id_idx ON epigraph.relationships USING btree (domain_id, id);
CREATE INDEX relationships_ended_by_id_idx ON epigraph.relationships USING btree (ended_by_id) WHERE (ended_by_id IS NOT NULL);
CREATE INDEX relationships_pair_idx ON epigraph.relationships USING btree (pair);
CREATE INDEX relationships_source_id_relation_idx ON epigraph.relationships USING btree (source_id, relation);
CREATE INDEX relationships_target_id_relation_idx ON epigraph.relationships USING btree (target_id, relation) WHERE (target_id IS NOT NULL);
CREATE INDEX relationships_words_idx ON epigraph.relationships USING gin (words) WITH (gin_pending_list_limit='512');
CREATE INDEX summaries_domain_id_idx ON epigraph.summaries USING btree (domain_id) WHERE (episode_ids IS NULL);
CREATE INDEX summaries_episode_ids_idx ON epigraph.summaries USING gin (episode_ids) WITH (fastupdate=off);
CREATE TRIGGER count_deleted AFTER DELETE ON epigraph.episodes REFERENCING OLD TABLE AS old_rows FOR EACH STATEMENT EXECUTE FUNCTION epigraph.count_episodes();
CREATE TRIGGER count_inserted AFTER INSERT ON epigraph.episodes REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION epigraph.count_episodes();
CREATE TRIGGER count_updated AFTER UPDATE ON epigraph.episodes REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION epigraph.count_episodes();
CREATE TRIGGER erased AFTER DELETE ON epigraph.episodes FOR EACH ROW EXECUTE FUNCTION epigraph.drop_summaries();
CREATE TRIGGER forgotten AFTER UPDATE OF forgotten_at ON epigraph.episodes FOR EACH ROW WHEN ((new.forgotten_at IS NOT NULL)) EXECUTE FUNCTION epigraph.drop_summaries();
CREATE TRIGGER replaced AFTER UPDATE OF is_live ON epigraph.episode_versions FOR EACH ROW WHEN ((old.is_live OR (new.version > 1))) EXECUTE FUNCTION epigraph.drop_summaries();
ALTER TABLE ONLY epigraph.ambiguities
    ADD CONSTRAINT ambiguities_entity_id_fkey FOREIGN KEY (entity_id) REFERENCES epigraph.entities(id) ON DELETE CASCADE;
ALTER TABLE ONLY epigraph.ambiguities
    ADD CONSTRAINT ambiguities_reference_id_fkey FOREIGN KEY (reference_id) REFERENCES epigraph.entity_references(id) ON DELETE CASCADE;
ALTER TABLE ONLY epigraph.backlog
    ADD CONSTRAINT backlog_domain_id_fkey FOREIGN KEY (domain_id) REFERENCES epigraph.domains(id) ON DELETE CASCADE;
ALTER TABLE ONLY epigraph.chunks
    ADD CONSTRAINT chunks_version_id_fkey FOREIGN KEY (version_id) REFERENCES epigraph.episode_versions(id) ON DELETE CASCADE;
ALTER TABLE ONLY epigraph.cross_references
    ADD CONSTRAINT cross_references_domain_id_fkey FOREIGN KEY (domain_id) REFERENCES epigraph.domains(id) ON DELETE CASCADE;
ALTER TABLE ONLY epigraph.crowded_keys
    ADD CONSTRAINT crowded_keys_domain_id_fkey FOREIGN KEY (domain_id) REFERENCES epigraph.domains(id) ON DELETE CASCADE;
ALTER TABLE ONLY epigraph.curated_marks
    ADD CONSTRAINT curated_marks_version_id_fkey FOREIGN KEY (version_id) REFERENCES epigraph.episode_versions(id) ON DELETE CASCADE;
ALTER TABLE ONLY epigraph.decision_references
    ADD CONSTRAINT decision_references_decision_id_fkey FOREIGN KEY (decision_id) REFERENCES epigraph.decisions(id) ON DELETE CASCADE;
ALTER TABLE ONLY epigraph.decision_references
    ADD CONSTRAINT decision_references_reference_id_fkey FOREIGN KEY (reference_id) REFERENCES epigraph.entity_references(id) ON DELETE CASCADE;
ALTER TABLE ONLY epigraph.decisions
    ADD CONSTRAINT decisions_domain_id_fkey FOREIGN KEY (domain_id) REFERENCES epigraph.domains(id) ON DELETE CASCADE;
ALTER TABLE ONLY epigraph.embedding_spaces
    ADD CONSTRAINT embedding_spaces_domain_id_fkey FOREIGN KEY (domain_id) REFERENCES epigraph.domains(id) ON DELETE CASCADE;
ALTER TABLE ONLY epigraph.embeddings
    ADD CONSTRAINT embeddings_chunk_id_fkey FOREIGN KEY (chunk_id) REFERENCES epigraph.chunks(id) ON DELETE CASCADE;
ALTER TABLE ONLY epigraph.embeddings
    ADD CONSTRAINT embeddings_entity_id_fkey FOREIGN KEY (entity_id) REFERENCES epigraph.entities(id) ON DELETE CASCADE;
ALTER TABLE ONLY epigraph.embeddings
    ADD CONSTRAINT embeddings_fact_id_fkey FOREIGN KEY (fact_id) REFERENCES epigraph.relationships(id) ON DELETE CASCADE;
ALTER TABLE ONLY epigraph.entities
    ADD CONSTRAINT entities_domain_id_fkey FOREIGN KEY (domain_id) REFERENCES epigraph.domains(id) ON DELETE CASCADE;
ALTER TABLE ONLY epigraph.entities
    ADD CONSTRAINT entities_merged_into_fkey FOREIGN KEY (merged_into) REFERENCES epigraph.entities(id) ON DELETE CASCADE;
ALTER TABLE ONLY epigraph.entity_aliases
    ADD CONSTRAINT entity_aliases_entity_id_fkey FOREIGN KEY (entity_id) REFERENCES epigraph.entities(id) ON DELETE CASCADE;
ALTER TABLE ONLY epigraph.entity_merge_candidates
    ADD CONSTRAINT entity_merge_candidates_a_fkey FOREIGN KEY (a) REFERENCES epigraph.entities(id) ON DELETE CASCADE;
ALTER TABLE ONLY epigraph.entity_merge_candidates
    ADD CONSTRAINT entity_merge_candidates_b_fkey FOREIGN KEY (b) REFERENCES epigraph.entities(id) ON DELETE CASCADE;
ALTER TABLE ONLY epigraph.entity_merge_events
    ADD CONSTRAINT entity_merge_events_decision_id_fkey FOREIGN KEY (decision_id) REFERENCES epigraph.decisions(id) ON DELETE SET NULL;
ALTER TABLE ONLY epigraph.entity_merge_events
    ADD CONSTRAINT entity_merge_events_domain_id_fkey FOREIGN KEY (domain_id) REFERENCES epigraph.domains(id) ON DELETE CASCADE;
ALTER TABLE ONLY epigraph.entity_references
    ADD CONSTRAINT entity_references_domain_id_fkey FOREIGN KEY (domain_id) REFERENCES epigraph.domains(id) ON DELETE CASCADE;
ALTER TABLE ONLY epigraph.entity_references
    ADD CONSTRAINT entity_references_entity_id_fkey FOREIGN KEY (entity_id) REFERENCES epigraph.entities(id);
ALTER TABLE ONLY epigraph.episode_counts
    ADD CONSTRAINT episode_counts_domain_id_fkey FOREIGN KEY (domain_id) REFERENCES epigraph.domains(id) ON DELETE CASCADE;
ALTER TABLE ONLY epigraph.episode_entity_mentions
    ADD CONSTRAINT episode_entity_mentions_entity_id_fkey FOREIGN KEY (entity_id) REFERENCES epigraph.entities(id) ON DELETE SET NULL;
ALTER TABLE ONLY epigraph.episode_entity_mentions
    ADD CONSTRAINT episode_entity_mentions_episode_id_fkey FOREIGN KEY (episode_id) REFERENCES epigraph.episodes(id) ON DELETE CASCADE;
ALTER TABLE ONLY epigraph.episode_entity_mentions
    ADD CONSTRAINT episode_entity_mentions_reference_id_fkey FOREIGN KEY (reference_id) REFERENCES epigraph.entity_references(id);
ALTER TABLE ONLY epigraph.episode_links
    ADD CONSTRAINT episode_links_domain_id_fkey FOREIGN KEY (domain_id) REFERENCES epigraph.domains(id) ON DELETE CASCADE;
ALTER TABLE ONLY epigraph.episode_relationship_mentions
    ADD CONSTRAINT episode_relationship_mentions_episode_id_fkey FOREIGN KEY (episode_id) REFERENCES epigraph.episodes(id) ON DELETE CASCADE;
ALTER TABLE ONLY epigraph.episode_relationship_mentions
    ADD CONSTRAINT episode_relationship_mentions_fact_id_fkey FOREIGN KEY (fact_id) REFERENCES epigraph.relationships(id) ON DELETE SET NULL;
ALTER TABLE ONLY epigraph.episode_relationship_mentions
    ADD CONSTRAINT episode_relationship_mentions_source_mention_id_fkey FOREIGN KEY (source_mention_id) REFERENCES epigraph.episode_entity_mentions(id) ON DELETE CASCADE;
ALTER TABLE ONLY epigraph.episode_relationship_mentions
    ADD CONSTRAINT episode_relationship_mentions_target_mention_id_fkey FOREIGN KEY (target_mention_id) REFERENCES epigraph.episode_entity_mentions(id) ON DELETE CASCADE;
ALTER TABLE ONLY epigraph.episode_versions
    ADD CONSTRAINT episode_versions_episode_id_fkey FOREIGN KEY (episode_id) REFERENCES epigraph.episodes(id) ON DELETE CASCADE;
ALTER TABLE ONLY epigraph.episodes
    ADD CONSTRAINT episodes_domain_id_fkey FOREIGN KEY (domain_id) REFERENCES epigraph.domains(id) ON DELETE CASCADE;
ALTER TABLE ONLY epigraph.extractions
    ADD CONSTRAINT extractions_episode_id_fkey FOREIGN KEY (episode_id) REFERENCES epigraph.episodes(id) ON DELETE CASCADE;
ALTER TABLE ONLY epigraph.import_episodes
    ADD CONSTRAINT import_episodes_episode_id_fkey FOREIGN KEY (episode_id) REFERENCES epigraph.episodes(id) ON DELETE CASCADE;
ALTER TABLE ONLY epigraph.import_episodes
    ADD CONSTRAINT import_episodes_import_id_fkey FOREIGN KEY (import_id) REFERENCES epigraph.imports(id) ON DELETE CASCADE;
ALTER TABLE ONLY epigraph.imports
    ADD CONSTRAINT imports_domain_id_fkey FOREIGN KEY (domain_id) REFERENCES epigraph.domains(id) ON DELETE CASCADE;
ALTER TABLE ONLY epigraph.ledger
    ADD CONSTRAINT ledger_episode_id_fkey FOREIGN KEY (episode_id) REFERENCES epigraph.episodes(id) ON DELETE CASCADE;
ALTER TABLE ONLY epigraph.lookalikes
    ADD CONSTRAINT lookalikes_a_fkey FOREIGN KEY (a) REFERENCES epigraph.entities(id) ON DELETE CASCADE;
ALTER TABLE ONLY epigraph.lookalikes
    ADD CONSTRAINT lookalikes_b_fkey FOREIGN KEY (b) REFERENCES epigraph.entities(id) ON DELETE CASCADE;
ALTER TABLE ONLY epigraph.reference_keys
    ADD CONSTRAINT reference_keys_reference_id_fkey FOREIGN KEY (reference_id) REFERENCES epigraph.entity_references(id) ON DELETE CASCADE;
ALTER TABLE ONLY epigraph.relationships
    ADD CONSTRAINT relationships_ended_by_id_fkey FOREIGN KEY (ended_by_id) REFERENCES epigraph.relationships(id) ON DELETE SET NULL DEFERRABLE INITIALLY DEFERRED;
ALTER TABLE ONLY epigraph.relationships
    ADD CONSTRAINT relationships_source_id_fkey FOREIGN KEY (source_id) REFERENCES epigraph.entities(id) ON DELETE CASCADE;
ALTER TABLE ONLY epigraph.relationships
    ADD CONSTRAINT relationships_target_id_fkey FOREIGN KEY (target_id) REFERENCES epigraph.entities(id) ON DELETE CASCADE;
ALTER TABLE ONLY epigraph.embeddings
    ADD CONSTRAINT spaces_never_mix FOREIGN KEY (space_id, dimensions) REFERENCES epigraph.embedding_spaces(id, dimensions) ON DELETE CASCADE;
ALTER TABLE ONLY epigraph.summaries
    ADD CONSTRAINT summaries_domain_id_fkey FOREIGN KEY (domain_id) REFERENCES epigraph.domains(id) ON DELETE CASCADE;
ALTER TABLE ONLY epigraph.token_usage
    ADD CONSTRAINT token_usage_domain_id_fkey FOREIGN KEY (domain_id) REFERENCES epigraph.domains(id) ON DELETE CASCADE;
ALTER TABLE ONLY epigraph.tombstones
    ADD CONSTRAINT tombstones_domain_id_fkey FOREIGN KEY (domain_id) REFERENCES epigraph.domains(id) ON DELETE CASCADE;
