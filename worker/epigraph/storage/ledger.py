"""The record of work: which stage each episode is at, and who is doing it.

queued -> running -> queued at the next stage ... -> done
             \\-> queued again after a wait, or failed once its attempts are spent
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, get_args

from epigraph.storage.database import Transaction, as_json
from epigraph.storage.results import Spending

Stage = Literal["extract", "resolve", "promote", "dedupe", "contradict", "embed", "collide"]
STAGES: tuple[Stage, ...] = get_args(Stage)
# The stages after these work on rows that `resolve` stages, so work can begin again only here.
Start = Literal["extract", "resolve"]

# An episode whose worker was lost this often may be the cause, so a worker runs one at a time.
SUSPECT_LOSSES = 2
MAX_LOSSES = 4
_MAX_BACKOFF_SECONDS = 300

_RELEASED = "lease = NULL, leased_until = NULL, worker_id = NULL"
_FRESH = f"state = 'queued', due_at = now(), attempts = 0, losses = 0, error = NULL, {_RELEASED}"
# Rows are always locked in this order, so that two statements never deadlock.
LOCKED = """episode_id = ANY(ARRAY(
    SELECT episode_id FROM epigraph.ledger WHERE episode_id = ANY(%(ids)s::bigint[]) AND {}
    ORDER BY episode_id FOR UPDATE))"""
# A job that was running when its import was paused joins the others when it is given back.
_WAITING = """CASE WHEN stage = 'extract' AND (
    SELECT i.state = 'paused' FROM epigraph.episode_versions v
    JOIN epigraph.imports i ON i.id = v.import_id WHERE v.id = version_id
) THEN 'paused' ELSE 'queued' END"""
_HELD = LOCKED.format("lease = ANY(%(leases)s::uuid[])")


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


def by_domain(jobs: Iterable[Job]) -> dict[int, list[Job]]:
    groups: dict[int, list[Job]] = {}
    for job in jobs:
        groups.setdefault(job.domain_id, []).append(job)
    return groups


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
        WHERE {LOCKED.format("true")}""",
        ids=set(episode_ids),
        stage=stage,
        earlier=list(STAGES[: STAGES.index(stage)]),
        is_bulk=is_bulk,
    )


def step_back(tx: Transaction, episode_ids: Collection[int], stage: Start) -> None:
    """Has episodes that are stopped after `stage` go on from there, when they do go on."""
    stopped = "state IN ('failed', 'paused', 'cancelled') AND stage = ANY(%(later)s)"
    tx.run(
        f"UPDATE epigraph.ledger SET stage = %(stage)s WHERE {LOCKED.format(stopped)}",
        ids=set(episode_ids),
        stage=stage,
        later=list(STAGES[STAGES.index(stage) + 1 :]),
    )


def revive(tx: Transaction, episode_ids: Collection[int]) -> int:
    """Queues episodes that had stopped, at the stage where they stopped."""
    stopped = LOCKED.format("state IN ('failed', 'paused', 'cancelled')")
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
        WHERE {LOCKED.format("true" if state == "forgotten" else unpublished)}""",
        ids=set(episode_ids),
        state=state,
    )


def unfinished_states(tx: Transaction, domain_id: int) -> set[str]:
    """Which of queued, running, failed and paused the domain's episodes are in."""
    return set(
        tx.column(
            """SELECT wanted FROM unnest('{running,failed,paused}'::text[]) wanted WHERE (
                SELECT true FROM epigraph.ledger WHERE state IN ('running', 'failed', 'paused')
                    AND state = wanted AND domain_id = %(id)s LIMIT 1)""",
            id=domain_id,
        )
    ) | ({"queued"} if count_queued(tx, domain_id, up_to=1) else set())


def count_queued(
    tx: Transaction, domain_id: int, *, up_to: int | None = None, only_live: bool = False
) -> int:
    count: int = tx.value(
        """SELECT count(*) FROM (
            SELECT FROM epigraph.ledger WHERE state = 'queued' AND stage = ANY(%(stages)s)
                AND is_bulk = ANY(%(lanes)s) AND domain_id = %(id)s
            ORDER BY stage, is_bulk LIMIT %(limit)s) waiting""",
        stages=list(STAGES),
        lanes=[False] if only_live else [False, True],
        id=domain_id,
        limit=up_to,
    )
    return count


def _selecting(jobs: Sequence[Job]) -> dict[str, object]:
    return {"ids": {job.episode_id for job in jobs}, "leases": {job.lease for job in jobs}}


def hold(tx: Transaction, jobs: Sequence[Job]) -> list[Job]:
    """Locks and returns those whose lease is still ours. Nothing may be written for the rest."""
    if not jobs:
        return []
    leases = tx.mapping(
        """SELECT episode_id, lease::text FROM epigraph.ledger
        WHERE episode_id = ANY(%(ids)s::bigint[]) AND lease = ANY(%(leases)s::uuid[])
        ORDER BY episode_id FOR UPDATE""",
        **_selecting(jobs),
    )
    return [job for job in jobs if leases.get(job.episode_id) == job.lease]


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
    charge_each(tx, {domain_id: spent})


def charge_each(tx: Transaction, spent: Mapping[int, Spending]) -> None:
    """Adds to what these domains have cost. Comes last, as every worker wants these rows."""
    rows = [{"domain_id": key, **each._asdict()} for key, each in spent.items() if any(each)]
    if rows:
        names = Spending._fields
        tx.run(
            f"""INSERT INTO epigraph.token_usage (domain_id, {", ".join(names)})
            SELECT domain_id, {", ".join(names)}
            FROM json_populate_recordset(NULL::epigraph.token_usage, %(rows)s::json) new
            WHERE (SELECT true FROM epigraph.domains WHERE id = new.domain_id FOR KEY SHARE)
            ORDER BY domain_id ON CONFLICT (domain_id) DO UPDATE
            SET {", ".join(f"{name} = token_usage.{name} + excluded.{name}" for name in names)}""",
            rows=as_json(rows),
        )


def spent_by(tx: Transaction, domain_id: int) -> Spending:
    query = f"SELECT {', '.join(Spending._fields)} FROM epigraph.token_usage"
    return tx.row(Spending, f"{query} WHERE domain_id = %(id)s", id=domain_id) or Spending()
