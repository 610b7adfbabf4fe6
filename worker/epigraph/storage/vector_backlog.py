"""The part of the backlog that needs vectors: after a re-embedding, a merge or a forgetting."""

from collections.abc import Collection

from epigraph.storage.backlog import DOMAINS
from epigraph.storage.database import Transaction
from epigraph.storage.vectors import Item

_NEEDS_VECTOR = "kind IN ('chunk', 'entity', 'fact')"
# Each ORDER BY here follows an index. Without it, LIMIT 1 tempts Postgres to scan the whole table
# for a small domain's row, when the statistics are mostly of a large one.
# Fresh rows mostly belong to episodes on their way to `embed`, which would do them a second time.
_DUE = f"""FROM epigraph.backlog
    WHERE domain_id = d.id AND {_NEEDS_VECTOR} AND due_at <= now() - CASE WHEN coalesce(
        (SELECT true FROM epigraph.ledger WHERE state = 'queued' AND stage = 'embed'
         AND is_bulk IN (false, true) AND domain_id = d.id ORDER BY is_bulk LIMIT 1),
        (SELECT true FROM epigraph.ledger
         WHERE state = 'running' AND stage = 'embed' AND domain_id = d.id LIMIT 1)
    ) THEN interval '1 minute' ELSE interval '0' END
    ORDER BY kind, target_id"""
_EMBEDDER = "(SELECT embedder FROM epigraph.embedding_spaces WHERE domain_id = d.id AND is_current)"
_IS_FULL = f"""(
    SELECT true FROM epigraph.backlog WHERE domain_id = s.domain_id AND {_NEEDS_VECTOR}
    ORDER BY kind, target_id LIMIT 1) IS NULL"""


def due_domains(
    tx: Transaction, embedder: str, limit: int, skipped: Collection[int] = ()
) -> list[int]:
    """Those with vectors to make by this embedder."""
    return tx.column(
        f"""{DOMAINS} SELECT id FROM listed d WHERE id <> ALL(%(skipped)s::integer[])
            AND CASE WHEN {_EMBEDDER} = %(embedder)s
                THEN (SELECT true {_DUE} LIMIT 1) END
        LIMIT %(limit)s""",
        embedder=embedder,
        limit=limit,
        skipped=set(skipped),
    )


def reserve(tx: Transaction, domain_ids: list[int], each: int, seconds: float) -> list[Item]:
    """Other workers leave these alone for a while, and take them up if this one dies."""
    return tx.rows(
        Item,
        f"""UPDATE epigraph.backlog SET due_at = now() + make_interval(secs => %(seconds)s)
        WHERE ctid = ANY(ARRAY(
            SELECT due.place FROM unnest(%(domains)s::integer[]) d (id), LATERAL (
                SELECT ctid {_DUE} LIMIT %(each)s FOR UPDATE SKIP LOCKED) due (place)))
        RETURNING domain_id, kind, target_id AS id""",
        domains=domain_ids,
        each=each,
        seconds=seconds,
    )


def _columns(items: Collection[Item]) -> dict[str, object]:
    ordered = sorted(items)
    return {name: [getattr(item, name) for item in ordered] for name in Item._fields}


_ITEMS = "unnest(%(domain_id)s::integer[], %(kind)s::text[], %(id)s::bigint[])"


def add(tx: Transaction, items: Collection[Item]) -> None:
    if items:
        tx.run(
            f"""INSERT INTO epigraph.backlog (domain_id, kind, target_id)
            SELECT * FROM {_ITEMS} ON CONFLICT DO NOTHING""",
            **_columns(items),
        )


def remove(tx: Transaction, items: Collection[Item]) -> None:
    """A row that another worker is reserving stays, and that worker removes it."""
    if items:
        tx.run(
            f"""DELETE FROM epigraph.backlog WHERE ctid = ANY(ARRAY(
                SELECT (SELECT ctid FROM epigraph.backlog
                        WHERE (domain_id, kind, target_id) = (item.domain_id, item.kind, item.id)
                        FOR UPDATE SKIP LOCKED)
                FROM {_ITEMS} item (domain_id, kind, id)))""",
            **_columns(items),
        )


def replaced_space(tx: Transaction) -> int | None:
    """One whose successor has all of its vectors."""
    space_id: int | None = tx.value(
        f"""SELECT id FROM epigraph.embedding_spaces s WHERE NOT is_current AND {_IS_FULL}
        ORDER BY domain_id LIMIT 1"""
    )
    return space_id


def drop_replaced_space(tx: Transaction, space_id: int) -> None:
    tx.run(
        f"""DELETE FROM epigraph.embedding_spaces s
        WHERE id = %(id)s AND NOT is_current AND {_IS_FULL}""",
        id=space_id,
    )
