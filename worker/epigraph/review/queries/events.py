"""The history of merges and decisions."""

from collections.abc import Collection
from datetime import datetime
from typing import NamedTuple

from epigraph.storage.database import Transaction


class EventRow(NamedTuple):
    id: int
    action: str
    actor: str
    rule: str
    confidence: float
    entity_id: int
    other_entity_id: int | None
    a: list[int]
    b: list[int]
    decision_id: int | None
    undone_at: datetime | None
    at: datetime


class Author(NamedTuple):
    reviewer: str
    event_id: int | None


_SELECT = f"""SELECT {", ".join(EventRow._fields)} FROM epigraph.entity_merge_events
    WHERE domain_id = %(domain)s"""


class EventFilter(NamedTuple):
    """None leaves a condition out."""

    # Events that name one of these entities, or one of their references.
    entity_ids: list[int] | None
    name_part: str | None
    automatic: bool | None


_CHOSEN = """(%(entity_ids)s::bigint[] IS NULL
        OR ARRAY[entity_id, other_entity_id] && %(entity_ids)s::bigint[]
        OR (a || b) && ARRAY(SELECT id FROM epigraph.entity_references
                             WHERE entity_id = ANY(%(entity_ids)s::bigint[])))
    AND (%(name_part)s::text IS NULL OR (
        SELECT true FROM epigraph.entity_references r WHERE r.id = ANY(a || b)
        AND r.entity_id IS NOT NULL AND strpos(lower(r.name), lower(%(name_part)s)) > 0 LIMIT 1))
    AND (%(automatic)s::boolean IS NULL OR (actor = 'automatic') = %(automatic)s)"""


def page(
    tx: Transaction, domain_id: int, chosen: EventFilter, limit: int | None, offset: int
) -> list[EventRow]:
    """Latest first."""
    query = f"{_SELECT} AND {_CHOSEN} ORDER BY id DESC LIMIT %(limit)s OFFSET %(offset)s"
    return tx.rows(
        EventRow, query, domain=domain_id, limit=limit, offset=offset, **chosen._asdict()
    )


def count(tx: Transaction, domain_id: int, chosen: EventFilter) -> int:
    query = f"SELECT count(*) FROM ({_SELECT} AND {_CHOSEN}) chosen"
    total: int = tx.value(query, domain=domain_id, **chosen._asdict())
    return total


def by_ids(tx: Transaction, domain_id: int, ids: Collection[int]) -> list[EventRow]:
    query = f"{_SELECT} AND id = ANY(%(ids)s::bigint[]) ORDER BY id"
    return tx.rows(EventRow, query, domain=domain_id, ids=set(ids))


def last_between(tx: Transaction, domain_id: int, a: int, b: int) -> EventRow | None:
    query = f"""{_SELECT} AND ARRAY[entity_id, other_entity_id] @> %(ends)s::bigint[]
        ORDER BY id DESC LIMIT 1"""
    return tx.row(EventRow, query, domain=domain_id, ends=[a, b])


def of_decision(tx: Transaction, decision_id: int) -> Author:
    """An imported decision has no event."""
    query = """SELECT reviewer, (SELECT min(id) FROM epigraph.entity_merge_events
        WHERE decision_id = d.id) AS event_id FROM epigraph.decisions d WHERE id = %(id)s"""
    return tx.rows(Author, query, id=decision_id)[0]


def mark_decisions_undone(tx: Transaction, decision_ids: Collection[int]) -> None:
    query = """UPDATE epigraph.entity_merge_events SET undone_at = now()
        WHERE decision_id = ANY(%(ids)s::bigint[])"""
    tx.run(query, ids=set(decision_ids))


def mark_undone(tx: Transaction, event_id: int) -> None:
    query = "UPDATE epigraph.entity_merge_events SET undone_at = now() WHERE id = %(id)s"
    tx.run(query, id=event_id)
