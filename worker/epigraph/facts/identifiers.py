"""Tells which emails, phones and handles are said to have ended."""

from collections.abc import Callable, Collection
from datetime import UTC, datetime

from epigraph.facts.queries import assertions
from epigraph.facts.queries.assertions import IdentifierRow
from epigraph.model.dates import parse_period
from epigraph.storage.database import Transaction


def former(
    tx: Transaction, entity_ids: Collection[int], normalise: Callable[[IdentifierRow], str | None]
) -> set[tuple[int, str]]:
    """Each entity's identifiers of which the latest news, by event time, is that they ended."""
    now = datetime.now(UTC)
    latest: dict[tuple[int, str], tuple[datetime, int, bool]] = {}
    for row in assertions.of_identifiers(tx, entity_ids) if entity_ids else ():
        at, is_over = row.said_at, row.ended
        if row.invalid_at:
            end = parse_period(row.invalid_at)
            is_over = end.start <= now
            at = max(end.start, min(end.end, at)) if is_over else at
        elif row.valid_at and not is_over:
            at = min(parse_period(row.valid_at).end, at)
        if identifier := normalise(row):
            news = (at, row.part or 0, is_over)
            latest[row.entity_id, identifier] = max(
                news, latest.get((row.entity_id, identifier), news)
            )
    return {key for key, (*_, is_over) in latest.items() if is_over}
