"""The Batch API, and the tokens that are priced apart."""

from alembic import op

revision = "0014"
down_revision = "0013"

_TOKENS = """
ALTER TABLE epigraph.{}
    ADD cached_tokens bigint NOT NULL DEFAULT 0,
    ADD batch_input_tokens bigint NOT NULL DEFAULT 0,
    ADD batch_cached_tokens bigint NOT NULL DEFAULT 0,
    ADD batch_output_tokens bigint NOT NULL DEFAULT 0
"""

_TABLES = """
CREATE TABLE epigraph.batch_imports (
    import_id bigint PRIMARY KEY REFERENCES epigraph.imports ON DELETE CASCADE,
    domain_id integer NOT NULL,
    -- When to look for episodes that are in no batch yet. NULL once none is parked.
    due_at timestamptz,
    -- The most tokens in a batch, once the provider has refused one for its size.
    token_limit bigint,
    failures integer NOT NULL DEFAULT 0,
    error text
);
CREATE INDEX ON epigraph.batch_imports (due_at) WHERE due_at IS NOT NULL;

-- A row outlives its domain until its files are deleted.
CREATE TABLE epigraph.batches (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    import_id bigint REFERENCES epigraph.imports ON DELETE SET NULL,
    domain_id integer REFERENCES epigraph.domains ON DELETE SET NULL,
    -- In the name of the file and in the batch's metadata, to find either after a crash.
    token uuid NOT NULL,
    -- A hash of the provider's address.
    server uuid NOT NULL,
    extractor text NOT NULL,
    prompt_version text NOT NULL,
    state text NOT NULL DEFAULT 'uploading'
        CHECK (state IN ('uploading', 'submitting', 'submitted', 'deleting', 'closed')),
    -- It holds erased text, its import was cancelled, or no episode waits for it.
    is_recalled boolean NOT NULL DEFAULT false,
    worker_id uuid,
    created_at timestamptz NOT NULL DEFAULT now(),
    due_at timestamptz NOT NULL,
    requests integer NOT NULL DEFAULT 0,
    estimated_tokens bigint NOT NULL DEFAULT 0,
    provider_id text,
    status text,
    completed integer NOT NULL DEFAULT 0,
    failed integer NOT NULL DEFAULT 0,
    stored integer NOT NULL DEFAULT 0,
    input_file_id text,
    result_file_ids text[] NOT NULL DEFAULT '{}',
    error text,
    CHECK (state <> 'submitted' OR provider_id IS NOT NULL)
);
CREATE INDEX ON epigraph.batches (due_at) WHERE state <> 'closed';
CREATE INDEX ON epigraph.batches (import_id);
CREATE INDEX ON epigraph.batches (domain_id, state);
CREATE UNIQUE INDEX ON epigraph.batches (domain_id) WHERE state = 'uploading';

-- An erasure leaves only a request's number, by which its tokens are still counted.
CREATE TABLE epigraph.batch_requests (
    batch_id bigint NOT NULL REFERENCES epigraph.batches ON DELETE CASCADE,
    number integer NOT NULL,
    estimated_tokens integer NOT NULL,
    episode_id bigint,
    version_id bigint,
    input_hash uuid,
    context_hash uuid,
    saw bigint[],
    context_chunk_ids bigint[],
    -- The episode has chunks that did not fit in this batch.
    has_more boolean NOT NULL,
    outcome text CHECK (outcome IN ('stored', 'unused')),
    PRIMARY KEY (batch_id, number)
);
CREATE INDEX ON epigraph.batch_requests (episode_id);
CREATE INDEX ON epigraph.batch_requests USING gin (saw) WHERE saw IS NOT NULL;
"""


def upgrade() -> None:
    for table in ("ledger", "token_usage"):
        op.get_bind().exec_driver_sql(_TOKENS.format(table))
    op.get_bind().exec_driver_sql(_TABLES)
