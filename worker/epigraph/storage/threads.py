"""The episodes just before and just after an episode in its thread, by event time."""

from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from epigraph.storage.database import Transaction

# How long a backfilled episode waits for the ones before it: a live one, and one in bulk.
_LIVE_WAIT_SECONDS, _BULK_WAIT_SECONDS = 1, 4
# A steady stream of late arrivals keeps an episode waiting for at most this many such waits.
_MOST_WAITS = 60

# The other episodes of `own`'s thread, each at its latest version `v`.
_OTHERS = """FROM epigraph.episode_versions v
    WHERE v.domain_id = own.domain_id AND v.thread = own.thread AND v.episode_id <> own.episode_id
        AND (SELECT version = v.version AND forgotten_at IS NULL
             FROM epigraph.episodes WHERE id = v.episode_id)"""
_LATER = f"""{_OTHERS} AND (v.occurred_at, v.thread_order) > (own.occurred_at, own.thread_order)
    ORDER BY v.occurred_at, v.thread_order"""


class Predecessor(NamedTuple):
    """An episode before the version `of_version`, with its last chunk if it has text."""

    of_version: int
    episode_id: int
    key: str
    # It has the same time, and its id does not tell which of the two came first.
    is_unordered: bool
    chunk_id: int
    text: str
    turns: list[list[Any]]


class Successor(NamedTuple):
    """An episode after `of_episode`, and the context with which it was extracted."""

    of_episode: int
    episode_id: int
    domain_id: int
    version_id: int
    context_hash: str


def predecessors(tx: Transaction, counts: Mapping[int, int]) -> list[Predecessor]:
    """`counts` says how many each version needs. The nearest come first."""
    if not counts:
        return []
    return tx.rows(
        Predecessor,
        f"""SELECT own.id AS of_version, before.episode_id,
            (SELECT key FROM epigraph.episodes WHERE id = before.episode_id),
            before.occurred_at = own.occurred_at
                AND regexp_replace(before.thread_order, '[0-9]+', '0', 'g')
                    <> regexp_replace(own.thread_order, '[0-9]+', '0', 'g') AS is_unordered,
            coalesce(last.id, 0) AS chunk_id,
            coalesce(last.text, '') AS text, coalesce(last.turns, '[]') AS turns
        FROM unnest(%(ids)s::bigint[], %(counts)s::integer[]) wanted (id, count)
        JOIN epigraph.episode_versions own ON own.id = wanted.id
        CROSS JOIN LATERAL (
            SELECT v.id, v.episode_id, v.occurred_at, v.thread_order {_OTHERS}
                AND (v.occurred_at, v.thread_order) < (own.occurred_at, own.thread_order)
            ORDER BY v.occurred_at DESC, v.thread_order DESC LIMIT wanted.count) before
        LEFT JOIN LATERAL (SELECT id, text, turns FROM epigraph.chunks WHERE version_id = before.id
            ORDER BY position DESC LIMIT 1) last ON true
        WHERE own.id = ANY(%(ids)s::bigint[]) AND own.thread IS NOT NULL
        ORDER BY before.occurred_at DESC, before.thread_order DESC""",
        ids=list(counts),
        counts=list(counts.values()),
    )


def extracted_successors(tx: Transaction, counts: Mapping[int, int]) -> list[Successor]:
    """Those past `extract`, of the next few after each episode of `counts`.

    An update may have moved the episode, so the places of all its versions count.
    """
    if not counts:
        return []
    return tx.rows(
        Successor,
        f"""SELECT own.episode_id AS of_episode, after.episode_id, own.domain_id,
            after.id AS version_id, x.context_hash::text
        FROM unnest(%(ids)s::bigint[], %(counts)s::integer[]) wanted (id, count),
        LATERAL (SELECT DISTINCT episode_id, domain_id, thread, occurred_at, thread_order
            FROM epigraph.episode_versions WHERE episode_id = wanted.id AND thread IS NOT NULL) own,
        LATERAL (SELECT v.id, v.episode_id, v.opening {_LATER} LIMIT wanted.count) after,
        LATERAL (SELECT context_hash FROM epigraph.extractions
            WHERE episode_id = after.episode_id AND context_hash IS NOT NULL
                AND input_hash = (SELECT input_hash FROM epigraph.chunks
                                  WHERE version_id = after.id AND position = after.opening)
                AND (SELECT stage <> 'extract' FROM epigraph.ledger
                     WHERE episode_id = after.episode_id) LIMIT 1) x""",
        ids=list(counts),
        counts=list(counts.values()),
    )


def lock_states(tx: Transaction, episode_ids: Collection[int], *, wait: bool) -> dict[int, str]:
    """Locks their rows in the ledger. Without `wait`, rows that others hold are left out."""
    if not episode_ids:
        return {}
    return tx.mapping(
        f"""SELECT episode_id, state FROM epigraph.ledger WHERE episode_id = ANY(%(ids)s::bigint[])
        ORDER BY episode_id FOR UPDATE {"" if wait else "SKIP LOCKED"}""",
        ids=set(episode_ids),
    )


def delay_backfill(
    tx: Transaction, domain_id: int, version_ids: Collection[int], *, is_bulk: bool
) -> None:
    """Has new episodes wait a moment if a later one of their thread was stored before them.

    More are then likely to come, and each would have its successors extracted again. Those that
    are waiting already wait on. This only saves calls, so it never waits for a lock.
    """
    late = tx.column(
        f"""SELECT unnest(ARRAY[own.episode_id, after.episode_id])
        FROM epigraph.episode_versions own,
            LATERAL (SELECT v.id, v.episode_id {_LATER} LIMIT 1) after
        WHERE own.id = ANY(%(ids)s::bigint[]) AND own.version = 1 AND after.id < %(first)s""",
        ids=set(version_ids),
        first=min(version_ids),
    )
    if not late:
        return
    queued = "state = 'queued' AND stage = 'extract'"
    wait = "make_interval(secs => %(seconds)s)"
    tx.run(
        f"""UPDATE epigraph.ledger
        SET due_at = clock_timestamp() + greatest({wait}, (now() - queued_at) / 2)
        WHERE episode_id = ANY(ARRAY(
            SELECT episode_id FROM epigraph.ledger
            WHERE episode_id = ANY(%(ids)s::bigint[] || ARRAY(
                    SELECT episode_id FROM epigraph.ledger
                    WHERE {queued} AND domain_id = %(domain)s AND is_bulk = %(is_bulk)s
                        AND due_at > now() AND due_at < now() + 0.6 * {wait}
                    UNION ALL SELECT episode_id FROM epigraph.episode_versions
                    WHERE id = ANY(%(versions)s::bigint[])))
                AND {queued} AND isfinite(due_at) AND error IS NULL
                AND queued_at > now() - {_MOST_WAITS} * {wait}
            FOR UPDATE SKIP LOCKED))""",
        ids=set(late),
        versions=set(version_ids),
        domain=domain_id,
        is_bulk=is_bulk,
        seconds=_BULK_WAIT_SECONDS if is_bulk else _LIVE_WAIT_SECONDS,
    )


def being_read_again(tx: Transaction, episode_ids: Collection[int]) -> list[str]:
    """The keys of the unfinished episodes that have, or had, one of these as their context."""
    return tx.column(
        """SELECT DISTINCT (SELECT key FROM epigraph.episodes WHERE id = x.episode_id)
        FROM unnest(%(ids)s::bigint[]) seen (id), LATERAL (
            SELECT DISTINCT episode_id FROM epigraph.extractions
            WHERE saw @> ARRAY[seen.id] AND saw IS NOT NULL) x
        WHERE (SELECT state IN ('queued', 'running') FROM epigraph.ledger
               WHERE episode_id = x.episode_id)""",
        ids=set(episode_ids),
    )
