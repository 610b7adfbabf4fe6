"""An entity's facts: those of today, of a time, or all that it ever had."""

from collections.abc import Sequence
from datetime import UTC, date, datetime

from epigraph.errors import InvalidInput
from epigraph.facts.known_at import facts_known_at
from epigraph.facts.queries import views
from epigraph.identity.lookup import entity_views, require_entities
from epigraph.model.dates import last_instant
from epigraph.search.results import EntityFacts, FactView
from epigraph.storage import domains
from epigraph.storage.database import Transaction
from epigraph.storage.store import Store


def moment_of(value: str | date, field: str) -> datetime:
    """A day, month or year stands for its end."""
    try:
        return last_instant(value)
    except ValueError as error:
        raise InvalidInput(str(error), field) from None


def fact_views_by_id(
    tx: Transaction, ids: Sequence[int], max_sources: int | None = None
) -> list[FactView]:
    """In the order of `ids`, without those that are gone."""
    rows = {row.id: row for row in views.facts_by_id(tx, ids, max_sources)} if ids else {}
    return [_view(rows[each]) for each in ids if each in rows]


def _view(row: views.FactRow) -> FactView:
    def public(number: int | None) -> str | None:
        return None if number is None else str(number)

    return FactView(
        id=public(row.id),
        source=public(row.source_id),
        source_name=row.source_name,
        relation=row.relation,
        target=public(row.target_id),
        target_name=row.target_name,
        literal=row.literal,
        fact=row.wording,
        valid_at=row.valid_at,
        invalid_at=row.invalid_at,
        holds_from=row.holds_from,
        holds_until=row.holds_until,
        ended_by=public(row.ended_by_id),
        confidence=row.confidence,
        episodes=row.episodes,
        kind=row.kind,
        value=row.value,
        denied=row.denied,
        withdrawn=row.withdrawn,
        episode=row.episode,
        message=None if row.part is None else row.part + 1,
        quote=row.quote,
        speaker=row.speaker,
        source_type=row.source_type,
        said_at=row.said_at,
        times_said=row.times_said,
        first_said_at=row.first_said_at,
        last_said_at=row.last_said_at,
    )


def facts_of(
    store: Store,
    domain: str,
    name_or_id: str,
    *,
    as_of: str | date | None = None,
    known_at: str | date | None = None,
    history: bool = False,
) -> EntityFacts:
    """With `history`, ended facts too; and with `as_of` beside it, all that had begun by then."""
    moment = moment_of(as_of, "as_of") if as_of is not None else None
    known = moment_of(known_at, "known_at") if known_at is not None else None
    with store.transaction(snapshot=True) as tx:
        found = domains.find_or_empty(tx, domain)
        entity_ids = require_entities(tx, found, name_or_id)
        entities = list(entity_views(tx, entity_ids).values())
        if known is None:
            facts = fact_views_by_id(tx, views.fact_ids_of(tx, entity_ids))
        else:
            facts = [_view(row) for row in facts_known_at(tx, found, entity_ids, known)]
    if not history:
        facts = [fact for fact in facts if fact.holds_at(moment or datetime.now(UTC))]
    elif moment is not None:
        facts = [fact for fact in facts if fact.holds_from is None or fact.holds_from <= moment]
    return EntityFacts(entities, sorted(facts, key=_in_timelines))


def _in_timelines(fact: FactView) -> tuple[object, ...]:
    start = fact.holds_from or datetime.min.replace(tzinfo=UTC)
    return fact.relation, start, fact.source_name, fact.target_name or fact.literal
