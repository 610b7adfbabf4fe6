"""The audit trail of identity: who merged or parted what, why, and on what evidence."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from epigraph.errors import NotFound
from epigraph.identity import entities
from epigraph.identity.lookup import require_entities, survivors
from epigraph.identity.queries import references
from epigraph.identity.queries.references import Stored
from epigraph.identity.rules.reasons import common_values, describe
from epigraph.model.text import clean
from epigraph.review.candidates import check_page, detail_of
from epigraph.review.queries import events as queries
from epigraph.review.queries.events import EventRow
from epigraph.review.results import MergeEvent
from epigraph.storage import domains
from epigraph.storage.database import Transaction
from epigraph.storage.domains import Domain
from epigraph.storage.store import Store

# A letter keeps an event's id from being taken for a candidate's.
_EVENT_ID = re.compile(r"[mM]([0-9]{1,18})")


@dataclass(frozen=True, slots=True)
class MergeHistory:
    events: list[MergeEvent]
    # How many pass the filters, on all pages.
    total: int


def history(
    store: Store, domain: str, entity: str | None = None, *, limit: int | None = 50, offset: int = 0
) -> list[MergeEvent]:
    return history_page(store, domain, entity, limit=limit, offset=offset).events


def history_page(
    store: Store,
    domain: str,
    entity: str | None = None,
    *,
    q: str | None = None,
    automatic: bool | None = None,
    limit: int | None = 50,
    offset: int = 0,
) -> MergeHistory:
    """Latest first. `entity` is a name or an id, and `q` part of a name on either side."""
    check_page(limit, offset)
    with store.transaction(snapshot=True) as tx:
        found = domains.find_or_empty(tx, domain)
        entity_ids = None if entity is None else require_entities(tx, found, entity)
        chosen = queries.EventFilter(entity_ids, clean(q or "").strip() or None, automatic)
        rows = queries.page(tx, found.id, chosen, limit, offset)
        return MergeHistory(event_views(tx, found, rows), queries.count(tx, found.id, chosen))


def require_event(tx: Transaction, domain: Domain, event_id: str) -> EventRow:
    number = _EVENT_ID.fullmatch(event_id)
    if number and (rows := queries.by_ids(tx, domain.id, [int(number[1])])):
        return rows[0]
    raise NotFound(
        f"there is no event {event_id[:50]!r} in the history of the domain {domain.name!r}"
    )


def event_view(tx: Transaction, domain: Domain, number: int) -> MergeEvent:
    return event_views(tx, domain, [require_event(tx, domain, f"m{number}")])[0]


def event_views(tx: Transaction, domain: Domain, rows: Sequence[EventRow]) -> list[MergeEvent]:
    named = references.by_ids(tx, {member for row in rows for member in (*row.a, *row.b)})
    live = {stored.id: stored for stored in named if stored.entity_id}
    survivor = survivors(tx, domain, {stored.entity_id or 0 for stored in live.values()})

    def view(row: EventRow) -> MergeEvent:
        a, b = ([live[member] for member in side if member in live] for side in (row.a, row.b))
        # A side goes by the names that it had, unless a correction is all of it.
        a, b = ([s for s in side if not s.reference.correction] or side for side in (a, b))
        a_id, b_id = (str(survivor[s[0].entity_id or 0]) if s else None for s in (a, b))
        return MergeEvent(
            id=f"m{row.id}",
            action=row.action,
            at=row.at,
            actor=row.actor,
            rule=row.rule,
            reason=describe(row.rule),
            confidence=row.confidence,
            evidence=common_values([s.resolved for s in a], [s.resolved for s in b]),
            a=a_id,
            a_name=name_of(a),
            b=b_id,
            b_name=name_of(b),
            undone_at=row.undone_at,
            a_detail=detail_of(a),
            b_detail=detail_of(b),
        )

    return [view(row) for row in rows]


def name_of(side: Sequence[Stored]) -> str | None:
    return entities.name_of(side, min(stored.resolved.type for stored in side)) if side else None
