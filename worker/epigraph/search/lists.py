"""All of a domain's entities or facts, a page at a time, in the order of their ids."""

from datetime import UTC, date, datetime

from sqlalchemy import ColumnElement, Table, or_, select

from epigraph.errors import InvalidInput
from epigraph.identity.lookup import entity_views
from epigraph.model.text import clean
from epigraph.search.facts import fact_views_by_id, moment_of
from epigraph.search.results import EntityPage, FactPage
from epigraph.storage import domains
from epigraph.storage.database import Transaction
from epigraph.storage.store import Store
from epigraph.storage.tables.facts import relationships
from epigraph.storage.tables.identity import entities

MAX_PAGE = 1000
_MAX_SOURCES = 20


def list_entities(
    store: Store,
    domain: str,
    *,
    type: str | None = None,
    limit: int = 100,
    cursor: str | None = None,
) -> EntityPage:
    with store.transaction(snapshot=True) as tx:
        found = domains.find_or_empty(tx, domain)
        wanted = [entities.c.domain_id == found.id, entities.c.merged_into.is_(None)]
        if type is not None:
            types = {name.casefold(): name for name in found.vocabulary.types}
            if type.casefold() not in types:
                raise InvalidInput(f"use {', '.join(types.values())}", "type")
            wanted.append(entities.c.type == types[type.casefold()])
        ids, next_cursor = _page(tx, entities, wanted, limit, cursor)
        views = entity_views(tx, ids)
    return EntityPage([views[number] for number in ids], next_cursor)


def list_facts(
    store: Store,
    domain: str,
    *,
    relation: str | None = None,
    as_of: str | date | None = None,
    history: bool = False,
    limit: int = 100,
    cursor: str | None = None,
) -> FactPage:
    """With `history`, ended facts too; and with `as_of` beside it, all that had begun by then."""
    moment = datetime.now(UTC) if as_of is None else moment_of(as_of, "as_of")
    fact = relationships.c
    with store.transaction(snapshot=True) as tx:
        found = domains.find_or_empty(tx, domain)
        wanted = [fact.domain_id == found.id]
        if relation is not None:
            wanted.append(fact.relation == found.vocabulary.spelling(clean(relation)).relation)
        if as_of is not None or not history:
            wanted.append(or_(fact.holds_from.is_(None), fact.holds_from <= moment))
        if not history:
            wanted.append(or_(fact.holds_until.is_(None), fact.holds_until > moment))
        ids, next_cursor = _page(tx, relationships, wanted, limit, cursor)
        return FactPage(fact_views_by_id(tx, ids, _MAX_SOURCES), next_cursor)


def _page(
    tx: Transaction, table: Table, wanted: list[ColumnElement[bool]], limit: int, cursor: str | None
) -> tuple[list[int], str | None]:
    if not 1 <= limit <= MAX_PAGE:
        raise InvalidInput(f"must be from 1 to {MAX_PAGE:,}", "limit")
    if cursor is not None and not (cursor.isascii() and cursor.isdecimal() and len(cursor) < 19):
        raise InvalidInput("must be the last page's next_cursor", "cursor")
    query = select(table.c.id).where(*wanted, table.c.id > int(cursor or 0)).order_by(table.c.id)
    ids = tx.column(query.limit(limit + 1))
    return ids[:limit], str(ids[limit - 1]) if len(ids) > limit else None
