"""Reads the change feed, filling in today's wording, and prunes it."""

import re
import time
from collections.abc import Collection

from epigraph.errors import CursorExpired, InvalidInput
from epigraph.feed import queries
from epigraph.feed.results import Change, Changes
from epigraph.search.facts import fact_views_by_id
from epigraph.storage import domains
from epigraph.storage.database import Transaction
from epigraph.storage.store import Store

MAX_LIMIT = 1000
MAX_WAIT_SECONDS = 60
POLL_SECONDS = 0.2

_BATCH = 5000
_MAX_SOURCES = 20


def read_changes(
    store: Store,
    names: Collection[str] | None,
    after: str | None = None,
    *,
    limit: int = 100,
    wait: float = 0,
) -> Changes:
    """Of these domains, or with None of all. `after` is a cursor, "now", or None for the oldest."""
    if not 1 <= limit <= MAX_LIMIT:
        raise InvalidInput(f"must be from 1 to {MAX_LIMIT:,}", "limit")
    if not 0 <= wait <= MAX_WAIT_SECONDS:
        raise InvalidInput(f"must be from 0 to {MAX_WAIT_SECONDS} seconds", "wait")
    deadline = time.monotonic() + wait
    page = _page(store, names, after, limit)
    while not page.changes and time.monotonic() < deadline:
        time.sleep(POLL_SECONDS)
        page = _page(store, names, page.cursor, limit)
    return page


def _page(store: Store, names: Collection[str] | None, after: str | None, limit: int) -> Changes:
    with store.transaction() as tx:
        ids = None if names is None else {domains.find_or_empty(tx, name).id for name in names}
        queries.lock_positions(tx)
        has_more = queries.give_positions(tx, ids, limit) == limit
        while after == "now" and has_more:
            has_more = queries.give_positions(tx, ids, _BATCH) == _BATCH
        last = queries.last_position(tx)
    with store.transaction(snapshot=True) as tx:
        horizon = queries.horizon(tx, ids)
        position, known_horizon = _start(after, last, horizon)
        rows = queries.changes_between(tx, ids, position, last, limit + 1)
        changes = _filled_in(tx, rows[:limit], known_horizon)
    if len(rows) > limit:
        return Changes(changes, changes[-1].cursor, True)
    return Changes(changes, f"{last}.{known_horizon}", has_more)


def _start(after: str | None, last: int, horizon: int) -> tuple[int, int]:
    """A cursor is a position, and the horizon at which its reader began."""
    if after is None or after == "now":
        return (last if after else 0), horizon
    match = re.fullmatch(r"([0-9]{1,18})\.([0-9]{1,18})", after)
    if not match or int(match[1]) > last:
        raise InvalidInput("is no cursor of this feed", "after")
    position, known_horizon = int(match[1]), int(match[2])
    if horizon > max(position, known_horizon):
        raise CursorExpired(
            "the cursor is too old, and changes after it were pruned: "
            "take a cursor with after=now, list the facts, and follow from there"
        )
    return position, known_horizon


def _filled_in(tx: Transaction, rows: list[queries.ChangeRow], horizon: int) -> list[Change]:
    fact_ids = {row.position: row.target_id for row in rows if row.type.startswith("fact.")}
    facts = {
        fact.id: fact for fact in fact_views_by_id(tx, sorted(set(fact_ids.values())), _MAX_SOURCES)
    }
    changes = []
    for row in rows:
        fact_id = str(row.target_id) if row.position in fact_ids else None
        what = (fact_id, facts.get(fact_id), row.episode, row.entity, row.other_entity)
        changes.append(Change(f"{row.position}.{horizon}", row.type, row.at, row.domain, *what))
    return changes


def prune(store: Store) -> None:
    """Deletes the changes that are older than the retention period."""
    pruned = _BATCH
    while pruned == _BATCH:
        with store.transaction() as tx:
            queries.lock_positions(tx)
            pruned = queries.prune(tx, store.settings.change_retention_days, _BATCH)
