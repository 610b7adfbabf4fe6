"""Finds due work and leases it. The cost depends on the domains with queued work, and no others."""

from collections.abc import Collection
from typing import NamedTuple
from uuid import uuid4

from epigraph.storage.batches import RESERVED_BY
from epigraph.storage.database import Transaction
from epigraph.storage.ledger import STAGES, SUSPECT_LOSSES, Job, Stage
from epigraph.storage.model_choices import EMBEDDER_OF, EXTRACTOR_OF, NO_EMBEDDER

_MAX_BATCH_BYTES = 4 << 20
_LAST_ID = 2**31 - 1

# Whether this worker may extract for the domain `head.domain_id`.
MAY_EXTRACT = f"""(
    SELECT coalesce({EXTRACTOR_OF.format("d.id")} = %(extractor)s, true) AND (
        d.settings ->> 'token_budget' IS NULL
        OR (d.settings ->> 'token_budget')::bigint > {RESERVED_BY.format("d.id")} + coalesce((
            SELECT input_tokens + output_tokens + embedding_tokens FROM epigraph.token_usage
            WHERE domain_id = d.id), 0))
    FROM epigraph.domains d WHERE d.id = head.domain_id)"""
# Whether it may do that domain's work at a stage.
_IS_ABLE = f"""CASE {{stage}}
    WHEN 'extract' THEN {MAY_EXTRACT}
    WHEN 'embed' THEN coalesce({EMBEDDER_OF.format("head.domain_id")} = %(embedder)s, true)
    ELSE true END"""
# Steps through the queue's index a domain at a time, within each span of ids in turn. Postgres
# takes only as many steps as the LIMIT that follows needs.
_DUE_DOMAINS = """FROM unnest(%(lanes)s::boolean[], %(lows)s::integer[], %(highs)s::integer[])
        span (is_bulk, low, high),
    LATERAL (
        WITH RECURSIVE heads (domain_id, due_at) AS (
            SELECT span.low, NULL::timestamptz
            UNION ALL
            SELECT following.* FROM heads, LATERAL (
                SELECT domain_id, due_at FROM epigraph.ledger
                WHERE state = 'queued' AND stage = {stage} AND is_bulk = span.is_bulk
                    AND domain_id > heads.domain_id AND domain_id <= span.high AND {losses}
                ORDER BY domain_id, due_at LIMIT 1) following)
        SELECT * FROM heads) head
    WHERE head.due_at <= now()"""


class Claimant(NamedTuple):
    worker_id: str
    lease_seconds: float
    extractor: str | None
    embedder: str | None


class Turn(NamedTuple):
    """Where a claim begins: in which lane, and in each lane after which domain."""

    is_bulk_first: bool = False
    after_live: int = 0
    after_bulk: int = 0


class _DueDomain(NamedTuple):
    domain_id: int
    is_bulk: bool


class _Leased(NamedTuple):
    domain_id: int
    episode_id: int
    key: str
    version_id: int


def _models(claimant: Claimant) -> dict[str, object]:
    return {"extractor": claimant.extractor, "embedder": claimant.embedder or NO_EMBEDDER}


def _spans(turn: Turn) -> dict[str, object]:
    spans = []
    for is_bulk in (turn.is_bulk_first, not turn.is_bulk_first):
        after = turn.after_bulk if is_bulk else turn.after_live
        spans += [(is_bulk, after, _LAST_ID), (is_bulk, 0, after)]
    return dict(zip(("lanes", "lows", "highs"), map(list, zip(*spans, strict=True)), strict=True))


def _losses(suspect: bool) -> str:
    return f"losses {'>=' if suspect else '<'} {SUSPECT_LOSSES}"


def due_domains(
    tx: Transaction,
    stage: Stage,
    claimant: Claimant,
    limit: int,
    turn: Turn,
    skipped: Collection[int],
    *,
    suspect: bool = False,
) -> list[_DueDomain]:
    return tx.rows(
        _DueDomain,
        f"""SELECT head.domain_id, span.is_bulk
        {_DUE_DOMAINS.format(stage="%(stage)s", losses=_losses(suspect))}
            AND head.domain_id <> ALL(%(skipped)s::integer[])
            AND {_IS_ABLE.format(stage="%(stage)s::text")}
        LIMIT %(limit)s""",
        stage=stage,
        limit=limit,
        skipped=set(skipped),
        **_spans(turn),
        **_models(claimant),
    )


def claim(
    tx: Transaction,
    stage: Stage,
    claimant: Claimant,
    limit: int,
    turn: Turn,
    skipped: Collection[int] = (),
    *,
    suspect: bool = False,
) -> list[Job]:
    """Leases due episodes of one lane, live or bulk. They come by domain, in the domains' turn."""
    due = due_domains(tx, stage, claimant, limit, turn, skipped, suspect=suspect)
    if not due:
        return []
    is_bulk, lease = due[0].is_bulk, str(uuid4())
    domain_ids = [each.domain_id for each in due if each.is_bulk == is_bulk]
    # The models are checked again: a command may have queued text under others meanwhile.
    rows = tx.rows(
        _Leased,
        f"""WITH taken AS MATERIALIZED (
            SELECT job.*, head.position
            FROM unnest(%(domains)s::integer[]) WITH ORDINALITY head (domain_id, position),
            LATERAL (
                SELECT episode_id, bytes FROM epigraph.ledger
                WHERE state = 'queued' AND stage = %(stage)s AND is_bulk = %(is_bulk)s
                    AND domain_id = head.domain_id AND due_at <= now() AND {_losses(suspect)}
                ORDER BY due_at, episode_id LIMIT %(limit)s FOR UPDATE SKIP LOCKED) job
            WHERE {_IS_ABLE.format(stage="%(stage)s::text")} LIMIT %(limit)s)
        UPDATE epigraph.ledger SET state = 'running', lease = %(lease)s, worker_id = %(worker)s,
            leased_until = now() + make_interval(secs => %(seconds)s)
        WHERE episode_id = ANY(ARRAY(
            SELECT episode_id FROM (
                SELECT episode_id, sum(bytes) OVER (ORDER BY position, episode_id) - bytes
                FROM taken
            ) sized (episode_id, bytes_before) WHERE bytes_before < {_MAX_BATCH_BYTES}))
        RETURNING domain_id, episode_id,
            (SELECT key FROM epigraph.episodes WHERE id = episode_id), version_id""",
        domains=domain_ids,
        stage=stage,
        is_bulk=is_bulk,
        limit=limit,
        lease=lease,
        worker=claimant.worker_id,
        seconds=claimant.lease_seconds,
        **_models(claimant),
    )
    position = {domain_id: number for number, domain_id in enumerate(domain_ids)}
    return [
        Job(row.episode_id, row.key, row.version_id, row.domain_id, stage, lease, is_bulk, suspect)
        for row in sorted(rows, key=lambda row: (position[row.domain_id], row.episode_id))
    ]


def is_idle(tx: Transaction) -> bool:
    """Whether nothing at all is waiting. It costs a small part of what `due_stages` does."""
    is_empty: bool = tx.value(
        """SELECT (SELECT min(stage) FROM epigraph.ledger WHERE state = 'queued') IS NULL
        AND (SELECT min(domain_id) FROM epigraph.backlog) IS NULL
        AND (SELECT min(domain_id) FROM epigraph.embedding_spaces WHERE NOT is_current) IS NULL"""
    )
    return is_empty


def due_stages(tx: Transaction, claimant: Claimant | None = None) -> dict[Stage, bool]:
    """The stages that have work due (for this worker), and whether any of it is a suspect."""
    return tx.mapping(
        f"""SELECT s.stage, (
            SELECT true FROM epigraph.ledger
            WHERE state = 'queued' AND losses >= {SUSPECT_LOSSES} AND stage = s.stage LIMIT 1
        ) IS NOT NULL
        FROM unnest(%(stages)s::text[]) s (stage) WHERE (
            SELECT true {_DUE_DOMAINS.format(stage="s.stage", losses="true")}
                AND {_IS_ABLE.format(stage="s.stage") if claimant else "true"} LIMIT 1)""",
        stages=list(STAGES),
        **_spans(Turn()),
        **(_models(claimant) if claimant else {}),
    )
