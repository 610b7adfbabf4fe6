"""Imports: the episodes of one `ingest`, which can be watched, paused and cancelled as one."""

import re
from dataclasses import fields
from typing import Literal

from epigraph.errors import Conflict, NotFound
from epigraph.intake.batch_views import batch_progress
from epigraph.intake.progress import EpisodeSet, progress_of
from epigraph.intake.queries import imports as queries
from epigraph.intake.results import ImportView
from epigraph.model.text import clean
from epigraph.storage import batch_imports, batches, domains, ledger, parking
from epigraph.storage.database import Transaction
from epigraph.storage.domains import Domain
from epigraph.storage.store import Store


def list_imports(store: Store, domain: str, limit: int = 20) -> list[ImportView]:
    """The newest first."""
    with store.transaction(snapshot=True) as tx:
        found = domains.find_or_empty(tx, domain)
        return [_view(store, tx, found, row) for row in queries.newest(tx, found.id, limit)]


def show_import(store: Store, domain: str, import_id: str) -> ImportView:
    with store.transaction(snapshot=True) as tx:
        found = domains.find_or_empty(tx, domain)
        return _view(store, tx, found, _require(tx, found, import_id))


def pause(store: Store, domain: str, import_id: str) -> ImportView:
    """Calls and batches that are in flight finish."""
    return _set_state(store, domain, import_id, "paused")


def cancel(store: Store, domain: str, import_id: str) -> ImportView:
    """What is in the graph stays there, and the rest is kept, to be resumed or forgotten."""
    return _set_state(store, domain, import_id, "cancelled")


def resume(store: Store, domain: str, import_id: str) -> ImportView:
    view = _set_state(store, domain, import_id, "active")
    store.broker.wake(*(stage for stage, count in view.stages.items() if count))
    return view


def _set_state(
    store: Store, domain: str, import_id: str, state: Literal["active", "paused", "cancelled"]
) -> ImportView:
    with store.transaction() as tx:
        found = domains.find_or_empty(tx, domain)
        row = _require(tx, found, import_id, "FOR NO KEY UPDATE")
        if (row.state, state) == ("cancelled", "paused"):
            raise Conflict(f"import {row.id} is cancelled")
        tx.update("imports", [{"id": row.id, "state": state}])
        members = queries.episodes_in(tx, row.id, ("queued", "running", "paused", "cancelled"))
        if state == "active":
            _revive(tx, found, row.id, members)
        else:
            ledger.halt(tx, members, state)
        if state == "cancelled":
            batches.recall(tx, [each.id for each in batches.of_import(tx, row.id)])
    return show_import(store, domain, import_id)


def _revive(tx: Transaction, domain: Domain, import_id: int, members: list[int]) -> None:
    stopped = queries.episodes_in(tx, import_id, ("paused", "cancelled"))
    ledger.revive(tx, members)
    if batch_imports.find(tx, import_id):
        parking.park(tx, stopped)
        batch_imports.start(tx, domain.id, import_id)


def _require(tx: Transaction, domain: Domain, import_id: str, lock: str = "") -> queries.Import:
    number = int(import_id) if re.fullmatch(r"[0-9]{1,18}", import_id) else 0
    row = queries.find(tx, domain.id, number, lock)
    if row is None:
        raise NotFound(f"there is no import {clean(import_id)!r} in the domain {domain.name!r}")
    return row


def _view(store: Store, tx: Transaction, domain: Domain, row: queries.Import) -> ImportView:
    progress = progress_of(store, tx, domain, EpisodeSet(import_id=row.id))
    state = "running" if row.state == "active" else row.state
    if not (progress.episodes.unfinished or progress.cancelled):
        state = "done"
    return ImportView(
        **{each.name: getattr(progress, each.name) for each in fields(progress)},
        id=str(row.id),
        name=row.name,
        state=state,
        created_at=row.created_at,
        batch=batch_progress(tx, row.id),
    )
