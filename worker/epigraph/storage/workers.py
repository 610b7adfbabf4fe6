"""Workers' heartbeats, which renew their leases and tell `status` what the fleet can do."""

from dataclasses import asdict, dataclass
from datetime import datetime

from epigraph.storage.database import Transaction, as_json

# Followed by the worker's id, this is the name under which it connects to Postgres.
CONNECTION_PREFIX = "epigraph worker "


@dataclass(frozen=True)
class WorkerState:
    id: str
    host: str
    pid: int
    stages: list[str]
    extractor: str | None
    embedder: str | None
    leases: list[str]
    # By stage: why it has stopped taking work.
    notices: dict[str, str]
    stalled_since: datetime | None
    # The stages whose notice is of an outage, which may pass by itself.
    outages: list[str]
    # By stage: for how many seconds it has held domains' locks, and for how many episodes.
    lock_use: dict[str, tuple[float, int]]


def beat(tx: Transaction, state: WorkerState, lease_seconds: float) -> None:
    columns = ", ".join(asdict(state))
    tx.run(
        f"""INSERT INTO epigraph.workers ({columns}, alive_until)
        SELECT {columns}, now() + make_interval(secs => %(seconds)s)
        FROM json_populate_record(NULL::epigraph.workers, %(row)s::json)
        ON CONFLICT (id) DO UPDATE SET leases = excluded.leases, notices = excluded.notices,
            stalled_since = excluded.stalled_since, alive_until = excluded.alive_until,
            outages = excluded.outages, lock_use = excluded.lock_use""",
        row=as_json(asdict(state)),
        seconds=lease_seconds,
    )


def leave(tx: Transaction, worker_id: str) -> None:
    tx.run("DELETE FROM epigraph.workers WHERE id = %(id)s", id=worker_id)


def alive(tx: Transaction) -> list[WorkerState]:
    return tx.rows(
        WorkerState,
        """SELECT id::text, host, pid, stages, extractor, embedder, leases::text[], notices,
            stalled_since, outages, lock_use
        FROM epigraph.workers WHERE alive_until > now() ORDER BY host, pid""",
    )


def evict_frozen(tx: Transaction) -> None:
    """Ends the transactions of workers that stopped beating, as they may hold a domain's lock."""
    tx.run(
        """WITH frozen AS MATERIALIZED (
            SELECT a.pid FROM epigraph.workers w
            JOIN pg_stat_activity a ON a.application_name = %(prefix)s || w.id
            WHERE w.alive_until < now() AND a.xact_start < w.alive_until
                AND a.usename = current_user AND a.datname = current_database()
                AND a.pid <> pg_backend_pid())
        SELECT pg_terminate_backend(pid) FROM frozen""",
        prefix=CONNECTION_PREFIX,
    )
    tx.run(
        """DELETE FROM epigraph.workers WHERE id IN (
            SELECT id FROM epigraph.workers WHERE alive_until < now() - interval '1 day'
            FOR UPDATE SKIP LOCKED)"""
    )
