"""The record of each batch that goes to the provider's Batch API.

uploading -> submitting -> submitted -> deleting -> closed
    \\____________\\______________________/^  if it never reached the provider

A state is recorded before its step is taken, so after a crash it tells what to look for.
"""

from collections.abc import Collection
from dataclasses import dataclass, fields
from datetime import datetime
from typing import Any, Literal
from uuid import uuid4

from epigraph.errors import Conflict
from epigraph.storage.database import Transaction

State = Literal["uploading", "submitting", "submitted", "deleting", "closed"]

# The name of the workers' task, of its queue, and of its notice when it cannot go on.
TASK = "batch"
# What is set aside from a budget for each reply, whose length is not known.
REPLY_TOKENS = 500
UNREAD = "state IN ('uploading', 'submitting', 'submitted')"
# SQL for the tokens that a domain's batches are expected to cost. Format it with the domain's id.
RESERVED_BY = f"""(SELECT coalesce(sum(estimated_tokens + requests * {REPLY_TOKENS}), 0)::bigint
    FROM epigraph.batches WHERE domain_id = {{}} AND {UNREAD})"""
# A worker takes one step at a time, so a row that has its own id was left by a step that failed.
DUE = """FROM epigraph.batches b
    WHERE state <> 'closed' AND due_at <= now() AND server = %(server)s
        AND (worker_id = %(worker)s OR NOT EXISTS (
            SELECT FROM epigraph.workers WHERE id = b.worker_id AND alive_until > now()))"""
# Their files may still be at the provider, and should not be.
_UNWANTED = "state <> 'closed' AND (is_recalled OR state = 'deleting')"
_IN_SECONDS = "now() + make_interval(secs => %(seconds)s)"


class LeaseLost(Conflict):
    """Another worker has taken the batch over."""


@dataclass(frozen=True, slots=True)
class Batch:
    id: int
    # Both are None once the domain is deleted.
    import_id: int | None
    domain_id: int | None
    token: str
    extractor: str
    prompt_version: str
    state: State
    is_recalled: bool
    worker_id: str | None
    created_at: datetime
    requests: int
    estimated_tokens: int
    provider_id: str | None
    # These three are as the provider last told them.
    status: str | None
    completed: int
    failed: int
    stored: int
    input_file_id: str | None
    result_file_ids: list[str]
    error: str | None

    @property
    def file_name(self) -> str:
        return f"epigraph-{self.token}.jsonl"


_COLUMNS = ", ".join(
    f"{f.name}::text" if f.name in ("token", "worker_id") else f.name for f in fields(Batch)
)


def create(tx: Transaction, wait_seconds: float, **columns: object) -> Batch | None:
    """None if another batch of the domain is being filled."""
    columns["token"] = str(uuid4())
    return tx.row(
        Batch,
        f"""INSERT INTO epigraph.batches ({", ".join(columns)}, due_at)
        VALUES ({", ".join(f"%({name})s" for name in columns)}, {_IN_SECONDS})
        ON CONFLICT DO NOTHING RETURNING {_COLUMNS}""",
        seconds=wait_seconds,
        **columns,
    )


def claim(tx: Transaction, worker_id: str, server: str, wait_seconds: float) -> Batch | None:
    """The batch is this worker's until `release`, or until its heartbeat stops."""
    return tx.row(
        Batch,
        f"""UPDATE epigraph.batches SET worker_id = %(worker)s, due_at = {_IN_SECONDS}
        WHERE id = (SELECT id {DUE} ORDER BY due_at LIMIT 1 FOR NO KEY UPDATE SKIP LOCKED)
        RETURNING {_COLUMNS}""",
        worker=worker_id,
        server=server,
        seconds=wait_seconds,
    )


def update(tx: Transaction, batch: Batch, **changes: Any) -> Batch:
    """Returns the row as it is now. Raises LeaseLost, which undoes the transaction."""
    assignments = ", ".join(f"{name} = %({name})s" for name in changes)
    found = tx.row(
        Batch,
        f"""UPDATE epigraph.batches SET {assignments}
        WHERE id = %(id)s AND worker_id = %(holder)s RETURNING {_COLUMNS}""",
        id=batch.id,
        holder=batch.worker_id,
        **changes,
    )
    if found is None:
        raise LeaseLost(f"another worker has taken over batch {batch.id}")
    return found


def release(tx: Transaction, batch: Batch) -> None:
    query = "UPDATE epigraph.batches SET worker_id = NULL WHERE id = %(id)s AND worker_id = %(own)s"
    tx.run(query, id=batch.id, own=batch.worker_id)


def close(tx: Transaction, batch: Batch) -> None:
    """Its row is kept only if the provider had it and an import can show it."""
    batch = update(tx, batch, state="closed", input_file_id=None, result_file_ids=[])
    if batch.provider_id is None or batch.import_id is None:
        tx.run("DELETE FROM epigraph.batches WHERE id = %(id)s", id=batch.id)


def recall(tx: Transaction, batch_ids: Collection[int]) -> None:
    """Has a worker cancel them at the provider, and delete their files."""
    tx.run(
        f"""UPDATE epigraph.batches SET is_recalled = true, due_at = now() WHERE id = ANY(ARRAY(
            SELECT id FROM epigraph.batches WHERE id = ANY(%(ids)s::bigint[]) AND {UNREAD}
            ORDER BY id FOR NO KEY UPDATE))""",
        ids=set(batch_ids),
    )


def recall_domain(tx: Transaction, domain_id: int) -> None:
    """Before the domain is deleted."""
    own = "FROM epigraph.batches WHERE domain_id = %(id)s"
    recall(tx, tx.column(f"SELECT id {own}", id=domain_id))
    tx.run(f"DELETE {own} AND state = 'closed'", id=domain_id)


def hurry_unwanted(tx: Transaction) -> int:
    return tx.run(f"UPDATE epigraph.batches SET due_at = now() WHERE {_UNWANTED}")


def count_unwanted(tx: Transaction) -> int:
    return int(tx.value(f"SELECT count(*) FROM epigraph.batches WHERE {_UNWANTED}"))


def unwanted_await_turn(tx: Transaction, server: str, since: datetime) -> bool:
    """Whether a worker has yet to see to one that was due at that time."""
    query = f"""SELECT true FROM epigraph.batches WHERE {_UNWANTED} AND server = %(server)s
        AND (due_at <= %(since)s OR worker_id IS NOT NULL) LIMIT 1"""
    return bool(tx.value(query, server=server, since=since))


def of_import(tx: Transaction, import_id: int) -> list[Batch]:
    query = f"SELECT {_COLUMNS} FROM epigraph.batches WHERE import_id = %(id)s ORDER BY id"
    return tx.rows(Batch, query, id=import_id)


def reserved_by(tx: Transaction, domain_id: int) -> int:
    return int(tx.value(f"SELECT {RESERVED_BY.format('%(id)s')}", id=domain_id))


def has_company(tx: Transaction, batch: Batch) -> bool:
    """Whether another batch is taking up the provider's queue for the same model."""
    query = """SELECT true FROM epigraph.batches
        WHERE state = 'submitted' AND status NOT IN ('validating', 'failed')
            AND extractor = %(extractor)s AND id <> %(id)s LIMIT 1"""
    return bool(tx.value(query, extractor=batch.extractor, id=batch.id))
