"""The record of work: which stage each episode is at, and who is doing it.

queued -> running -> queued at the next stage ... -> done
             \\-> queued again after a wait, or failed once its attempts are spent
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, get_args
from uuid import uuid4

from epigraph.storage.database import Transaction, as_json

Stage = Literal["extract", "resolve", "promote", "dedupe", "contradict", "embed", "collide"]
STAGES: tuple[Stage, ...] = get_args(Stage)
# The stages after these work on rows that `resolve` stages, so work can begin again only here.
Start = Literal["extract", "resolve"]

# An episode whose worker was lost this often may be the cause, so a worker runs one at a time.
SUSPECT_LOSSES = 2
MAX_LOSSES = 4
_MAX_BATCH_BYTES = 4 << 20
_MAX_BACKOFF_SECONDS = 300

_RELEASED = "lease = NULL, leased_until = NULL, worker_id = NULL"
_FRESH = f"state = 'queued', due_at = now(), attempts = 0, losses = 0, error = NULL, {_RELEASED}"
# Rows are always locked in this order, so that two statements never deadlock.
_LOCKED = """episode_id = ANY(ARRAY(
    SELECT episode_id FROM epigraph.ledger WHERE episode_id = ANY(%(ids)s::bigint[]) AND {}
    ORDER BY episode_id FOR UPDATE))"""
# A job that was running when its import was paused joins the others when it is given back.
_WAITING = """CASE WHEN stage = 'extract' AND (
    SELECT i.state = 'paused' FROM epigraph.episode_versions v
    JOIN epigraph.imports i ON i.id = v.import_id WHERE v.id = version_id
) THEN 'paused' ELSE 'queued' END"""
_HELD = _LOCKED.format("lease = ANY(%(leases)s::uuid[])")

# Whether a worker with this extractor and embedder may do domain `d`'s work at `s.stage`.
_IS_ABLE = """CASE s.stage
    WHEN 'extract' THEN coalesce(d.extractor = %(extractor)s, true) AND NOT EXISTS (
        SELECT FROM epigraph.token_usage u RIGHT JOIN (SELECT) one ON u.domain_id = d.id
        WHERE coalesce(u.input_tokens + u.output_tokens + u.embedding_tokens, 0)
            >= (d.settings ->> 'token_budget')::bigint)
    WHEN 'embed' THEN NOT EXISTS (
        SELECT FROM epigraph.embedding_spaces
        WHERE domain_id = d.id AND is_current AND embedder IS DISTINCT FROM %(embedder)s)
    ELSE true END"""
_DUE = """FROM epigraph.ledger WHERE state = 'queued' AND due_at <= now()
    AND stage = s.stage AND domain_id = d.id"""


class NewJob(NamedTuple):
    version_id: int
    stage: Stage
    bytes: int


@dataclass(frozen=True, slots=True)
class Job:
    """One episode at one stage, under a lease."""

    episode_id: int
    key: str
    version_id: int
    domain_id: int
    stage: Stage
    lease: str
    is_bulk: bool
    is_suspect: bool


class Claimant(NamedTuple):
    worker_id: str
    lease_seconds: float
    extractor: str | None
    embedder: str | None


class Spending(NamedTuple):
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    embedding_tokens: int = 0


def public_state(state: str) -> str:
    return "queued" if state == "paused" else state


def enqueue(tx: Transaction, domain_id: int, jobs: Mapping[int, NewJob], is_bulk: bool) -> None:
    """A new version takes over its episode's row, which ends any lease on the version before."""
    tx.insert(
        "ledger",
        [
            {"episode_id": episode_id, "domain_id": domain_id, "is_bulk": is_bulk, **job._asdict()}
            for episode_id, job in sorted(jobs.items())
        ],
        f"""ON CONFLICT (episode_id) DO UPDATE SET {_FRESH}, queued_at = now(), finished_at = NULL,
        version_id = excluded.version_id, stage = excluded.stage, bytes = excluded.bytes,
        is_bulk = excluded.is_bulk, {", ".join(f"{name} = 0" for name in Spending._fields)}""",
    )


def rewind(tx: Transaction, episode_ids: Collection[int], stage: Start, *, is_bulk: bool) -> int:
    """Queues episodes again from `stage`, or from where they are if that is earlier."""
    return tx.run(
        f"""UPDATE epigraph.ledger SET {_FRESH}, queued_at = now(), finished_at = NULL,
            is_bulk = %(is_bulk)s,
            stage = CASE WHEN stage = ANY(%(earlier)s) THEN stage ELSE %(stage)s END
        WHERE {_LOCKED.format("true")}""",
        ids=set(episode_ids),
        stage=stage,
        earlier=list(STAGES[: STAGES.index(stage)]),
        is_bulk=is_bulk,
    )


def step_back(tx: Transaction, episode_ids: Collection[int], stage: Start) -> None:
    """Has episodes that are stopped after `stage` go on from there, when they do go on."""
    stopped = "state IN ('failed', 'paused', 'cancelled') AND stage = ANY(%(later)s)"
    tx.run(
        f"UPDATE epigraph.ledger SET stage = %(stage)s WHERE {_LOCKED.format(stopped)}",
        ids=set(episode_ids),
        stage=stage,
        later=list(STAGES[STAGES.index(stage) + 1 :]),
    )


def revive(tx: Transaction, episode_ids: Collection[int]) -> int:
    """Queues episodes that had stopped, at the stage where they stopped."""
    stopped = _LOCKED.format("state IN ('failed', 'paused', 'cancelled')")
    return tx.run(f"UPDATE epigraph.ledger SET {_FRESH} WHERE {stopped}", ids=set(episode_ids))


def halt(
    tx: Transaction,
    episode_ids: Collection[int],
    state: Literal["paused", "cancelled", "forgotten"],
) -> int:
    """Takes episodes out of the queue. Only forgetting halts one whose facts are published."""
    unpublished = "state IN ('queued', 'running', 'paused') AND stage NOT IN ('embed', 'collide')"
    if state == "paused":  # A call in flight is paid for, so it may finish.
        unpublished += " AND state = 'queued'"
    return tx.run(
        f"""UPDATE epigraph.ledger SET state = %(state)s, error = NULL, {_RELEASED}
        WHERE {_LOCKED.format("true" if state == "forgotten" else unpublished)}""",
        ids=set(episode_ids),
        state=state,
    )


def claim(
    tx: Transaction, stage: Stage, claimant: Claimant, limit: int, *, suspect: bool = False
) -> list[Job]:
    """Leases due episodes of one domain, live before bulk.

    The domain is drawn by lot. Live work mostly wins, but no domain can starve another.
    """
    lease = str(uuid4())
    wanted = f"losses {'>=' if suspect else '<'} {SUSPECT_LOSSES}"
    rows = tx.all(
        f"""WITH drawn AS MATERIALIZED (
            SELECT d.id, next.is_bulk
            FROM epigraph.domains d, (SELECT %(stage)s::text) s (stage),
                LATERAL (SELECT is_bulk {_DUE} AND {wanted} ORDER BY is_bulk LIMIT 1) next
            WHERE {_IS_ABLE} ORDER BY next.is_bulk::integer + 1.5 * random() LIMIT 1
        ), taken AS MATERIALIZED (
            SELECT episode_id, bytes FROM epigraph.ledger
            WHERE state = 'queued' AND due_at <= now() AND stage = %(stage)s AND {wanted}
                AND domain_id = (SELECT id FROM drawn) AND is_bulk = (SELECT is_bulk FROM drawn)
            ORDER BY due_at, episode_id LIMIT %(limit)s FOR UPDATE SKIP LOCKED
        )
        UPDATE epigraph.ledger SET state = 'running', lease = %(lease)s, worker_id = %(worker_id)s,
            leased_until = now() + make_interval(secs => %(lease_seconds)s)
        WHERE episode_id = ANY(ARRAY(
            SELECT episode_id FROM (
                SELECT episode_id, sum(bytes) OVER (ORDER BY episode_id) - bytes FROM taken
            ) sized (episode_id, bytes_before) WHERE bytes_before < {_MAX_BATCH_BYTES}))
        RETURNING episode_id, (SELECT key FROM epigraph.episodes WHERE id = episode_id),
            version_id, domain_id, is_bulk""",
        stage=stage,
        limit=limit,
        lease=lease,
        **claimant._asdict(),
    )
    return [
        Job(episode_id, key, version_id, domain_id, stage, lease, is_bulk, suspect)
        for episode_id, key, version_id, domain_id, is_bulk in sorted(rows)
    ]


def due_stages(tx: Transaction, claimant: Claimant | None = None) -> dict[Stage, bool]:
    """The stages that have work due (for this worker), and whether any of it is a suspect."""
    rows = tx.all(
        f"""SELECT s.stage, bool_or(s.stage IN (
                SELECT stage FROM epigraph.ledger
                WHERE state = 'queued' AND losses >= {SUSPECT_LOSSES}))
        FROM unnest(%(stages)s::text[]) s (stage), epigraph.domains d,
            LATERAL (SELECT {_DUE} LIMIT 1) next
        WHERE {_IS_ABLE if claimant else "true"} GROUP BY s.stage""",
        stages=list(STAGES),
        **(claimant._asdict() if claimant else {}),
    )
    return {row.stage: row.bool_or for row in rows}


def _selecting(jobs: Sequence[Job]) -> dict[str, object]:
    return {"ids": {job.episode_id for job in jobs}, "leases": {job.lease for job in jobs}}


def hold(tx: Transaction, jobs: Sequence[Job]) -> list[Job]:
    """Locks and returns those whose lease is still ours. Nothing may be written for the rest."""
    rows = tx.all(
        """SELECT episode_id, lease::text FROM epigraph.ledger
        WHERE episode_id = ANY(%(ids)s::bigint[]) AND lease = ANY(%(leases)s::uuid[])
        ORDER BY episode_id FOR UPDATE""",
        **_selecting(jobs),
    )
    held = set(map(tuple, rows))
    return [job for job in jobs if (job.episode_id, job.lease) in held]


def next_stage(stage: Stage) -> Stage | None:
    return None if stage == STAGES[-1] else STAGES[STAGES.index(stage) + 1]


def advance(tx: Transaction, held: Sequence[Job]) -> None:
    """Takes jobs of one stage that `hold` returned in this transaction."""
    if not held:
        return
    stage = next_stage(held[0].stage)
    done = f"state = 'done', finished_at = now(), attempts = 0, error = NULL, {_RELEASED}"
    tx.run(
        f"""UPDATE epigraph.ledger SET {f"{_FRESH}, stage = %(stage)s" if stage else done}
        WHERE episode_id = ANY(%(ids)s::bigint[])""",
        stage=stage,
        ids=[job.episode_id for job in held],
    )


def release(
    tx: Transaction, jobs: Sequence[Job], wait_seconds: float = 0, reason: str | None = None
) -> None:
    """Gives jobs back, and uses up no attempt."""
    if jobs:
        tx.run(
            f"""UPDATE epigraph.ledger SET state = {_WAITING}, error = %(reason)s, {_RELEASED},
                due_at = now() + make_interval(secs => %(wait)s)
            WHERE {_HELD}""",
            wait=wait_seconds,
            reason=reason,
            **_selecting(jobs),
        )


def fail(tx: Transaction, job: Job, reason: str, max_attempts: int, retry_seconds: float) -> None:
    """Uses up an attempt. The wait doubles with each, and after the last the episode has failed."""
    tx.run(
        f"""UPDATE epigraph.ledger SET attempts = attempts + 1, error = %(reason)s, {_RELEASED},
            state = CASE WHEN attempts + 1 >= %(max_attempts)s THEN 'failed' ELSE {_WAITING} END,
            due_at = now() + make_interval(secs => (0.75 + random() / 2)
                * least(%(retry_seconds)s * 2 ^ least(attempts, 30), {_MAX_BACKOFF_SECONDS}))
        WHERE {_HELD}""",
        reason=reason,
        max_attempts=max_attempts,
        retry_seconds=retry_seconds,
        **_selecting([job]),
    )


def rescue(tx: Transaction) -> list[str]:
    """Queues again the episodes whose lease ran out, and returns their keys."""
    return tx.column(
        f"""UPDATE epigraph.ledger SET losses = losses + 1, {_RELEASED},
            state = CASE WHEN losses + 1 >= {MAX_LOSSES} THEN 'failed' ELSE 'queued' END,
            error = 'its worker died or froze (' || losses + 1 || ' of {MAX_LOSSES} times)'
        WHERE episode_id = ANY(ARRAY(
            SELECT episode_id FROM epigraph.ledger l
            WHERE state = 'running' AND leased_until < now() AND NOT EXISTS (
                SELECT FROM epigraph.workers w
                WHERE w.id = l.worker_id AND w.alive_until > now() AND l.lease = ANY(w.leases))
            FOR UPDATE SKIP LOCKED))
        RETURNING (SELECT key FROM epigraph.episodes WHERE id = episode_id)"""
    )


def attribute(tx: Transaction, spent: Mapping[int, Spending]) -> None:
    """Records what each of these episodes has cost. Comes after `hold`."""
    if spent:
        sums = ", ".join(f"{name} = l.{name} + new.{name}" for name in Spending._fields)
        tx.run(
            f"""UPDATE epigraph.ledger l SET {sums}
            FROM json_populate_recordset(NULL::epigraph.ledger, %(rows)s::json) new
            WHERE l.episode_id = new.episode_id AND l.episode_id = ANY(%(ids)s::bigint[])""",
            rows=as_json([{"episode_id": key, **each._asdict()} for key, each in spent.items()]),
            ids=list(spent),
        )


def charge(tx: Transaction, domain_id: int, spent: Spending) -> None:
    """Adds to what the domain has cost. Comes last, as every worker wants this row."""
    if any(spent):
        names = Spending._fields
        tx.run(
            f"""INSERT INTO epigraph.token_usage (domain_id, {", ".join(names)})
            SELECT id, {", ".join(f"%({name})s" for name in names)}
            FROM epigraph.domains WHERE id = %(domain)s ON CONFLICT (domain_id) DO UPDATE
            SET {", ".join(f"{name} = token_usage.{name} + excluded.{name}" for name in names)}""",
            domain=domain_id,
            **spent._asdict(),
        )
