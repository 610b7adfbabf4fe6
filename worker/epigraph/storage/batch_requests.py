"""Which chunk each request of a batch is for. The rows hold no text, and go once it is read."""

from collections.abc import Collection, Sequence
from typing import Literal, NamedTuple

from epigraph.storage import batches
from epigraph.storage.database import Transaction
from epigraph.storage.parking import PARKED

_NUMBERED = "batch_id = %(batch)s AND number = ANY(%(numbers)s::integer[]) AND outcome IS NULL"


class Request(NamedTuple):
    number: int
    estimated_tokens: int
    # All from here to `has_more` are None once the request is withdrawn.
    episode_id: int | None
    version_id: int | None
    input_hash: str | None
    context_hash: str | None
    saw: list[int] | None
    context_chunk_ids: list[int] | None
    has_more: bool


class Episode(NamedTuple):
    id: int
    version_id: int
    is_answered: bool
    has_more: bool


def add(tx: Transaction, batch_id: int, requests: Sequence[Request]) -> None:
    tx.insert("batch_requests", [{"batch_id": batch_id, **each._asdict()} for each in requests])


def unsettled(tx: Transaction, batch_id: int, numbers: Collection[int]) -> list[Request]:
    return tx.rows(
        Request,
        f"""SELECT number, estimated_tokens, episode_id, version_id, input_hash::text,
            context_hash::text, saw, context_chunk_ids, has_more
        FROM epigraph.batch_requests WHERE {_NUMBERED}""",
        batch=batch_id,
        numbers=set(numbers),
    )


def settle(
    tx: Transaction, batch_id: int, numbers: Collection[int], outcome: Literal["stored", "unused"]
) -> dict[int, int | None]:
    """Returns the episode of each that had no outcome yet. Only those may be charged."""
    return tx.mapping(
        f"""UPDATE epigraph.batch_requests SET outcome = %(outcome)s WHERE {_NUMBERED}
        RETURNING number, episode_id""",
        batch=batch_id,
        numbers=set(numbers),
        outcome=outcome,
    )


def episodes(tx: Transaction, batch_id: int) -> list[Episode]:
    return tx.rows(
        Episode,
        """SELECT episode_id AS id, version_id,
            bool_and(outcome IS NOT DISTINCT FROM 'stored') AS is_answered,
            bool_or(has_more) AS has_more
        FROM epigraph.batch_requests WHERE batch_id = %(batch)s AND episode_id IS NOT NULL
        GROUP BY episode_id, version_id""",
        batch=batch_id,
    )


def is_awaited(tx: Transaction, batch_id: int) -> bool:
    """Whether any episode still waits for the batch. All may have been forgotten, or updated."""
    query = f"""SELECT true FROM epigraph.batch_requests r WHERE batch_id = %(batch)s AND (
        SELECT {PARKED} AND version_id = r.version_id FROM epigraph.ledger
        WHERE episode_id = r.episode_id) LIMIT 1"""
    return bool(tx.value(query, batch=batch_id))


def delete(tx: Transaction, batch_id: int) -> None:
    tx.run("DELETE FROM epigraph.batch_requests WHERE batch_id = %(batch)s", batch=batch_id)


def withdraw(tx: Transaction, episode_ids: Collection[int]) -> None:
    """For an erasure: recalls the batches that hold these episodes' text, even as context.

    Call it with the episodes and their rows in the ledger locked.
    """
    holding = tx.column(
        """UPDATE epigraph.batch_requests SET episode_id = NULL, version_id = NULL,
            input_hash = NULL, context_hash = NULL, saw = NULL, context_chunk_ids = NULL
        WHERE episode_id = ANY(%(ids)s::bigint[]) OR (saw && %(ids)s::bigint[] AND saw IS NOT NULL)
        RETURNING batch_id""",
        ids=set(episode_ids),
    )
    if holding:
        batches.recall(tx, holding)
