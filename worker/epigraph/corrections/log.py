"""Lists, undoes, exports and loads the corrections of facts."""

import re
from collections.abc import Iterable
from datetime import datetime
from typing import Any, Literal
from uuid import UUID

from pydantic import BaseModel

from epigraph.corrections import queries
from epigraph.corrections.results import Correction
from epigraph.curation import removal
from epigraph.errors import InvalidInput, NotFound
from epigraph.graph import publication
from epigraph.model.dates import format_instant
from epigraph.model.text import clean
from epigraph.search.facts import fact_views_by_id
from epigraph.search.results import FactView
from epigraph.storage import audit, domains, episodes
from epigraph.storage.change import Change
from epigraph.storage.database import Transaction
from epigraph.storage.domains import Domain
from epigraph.storage.store import Store

MAX_PAGE = 1000
MAX_SOURCES = 20


class _Mark(BaseModel):
    episode: str
    mark: UUID


class ExportedCorrection(BaseModel):
    key: UUID
    kind: Literal["withdraw", "correct", "add"]
    at: datetime
    actor: str | None = None
    episode: str | None = None
    withdraws: list[_Mark] = []


def list_corrections(
    store: Store, domain: str, limit: int = 50, offset: int = 0
) -> list[Correction]:
    """Latest first."""
    if not 1 <= limit <= MAX_PAGE:
        raise InvalidInput(f"must be from 1 to {MAX_PAGE:,}", "limit")
    if not 0 <= offset <= 10**9:
        raise InvalidInput("must be from 0 to 1,000,000,000", "offset")
    with store.transaction(snapshot=True) as tx:
        found = domains.find_or_empty(tx, domain)
        entries = queries.latest(tx, found.id, limit + offset)
        return [described(tx, entry) for entry in entries[offset:]]


def undo_correction(
    store: Store, domain: str, correction_id: str, *, actor: str | None = None
) -> Correction:
    """Returns what the correction had done. The episode that it added is erased."""
    number = re.fullmatch(r"c?([0-9]{1,18})", correction_id.strip())
    with store.transaction() as tx:
        found = domains.lock(tx, domains.require(tx, domain).id)
        if not number or not (entry := queries.find(tx, found.id, int(number[1]))):
            raise NotFound(f"there is no correction {clean(correction_id)[:60]!r} in {domain!r}")
        undone = described(tx, entry)
        apply_marks(tx, found, queries.delete(tx, entry.id))
        if entry.episode_id:
            removal.remove(tx, found, [entry.episode_id], removal.Cause("undo", actor), hard=True)
        audit.record(tx, found, "correct", actor=actor, kind="undo")
    store.broker.wake("extract", "embed")
    return undone


def apply_marks(tx: Transaction, domain: Domain, episode_ids: set[int]) -> None:
    """Recomputes the facts of episodes whose marks changed. The caller has the domain's lock."""
    if episode_ids:
        publication.recompute(Change.of(tx, domain, repointed=episode_ids))


def described(tx: Transaction, entry: queries.Entry) -> Correction:
    """In the words of the facts as they are now, so that what is erased shows here no more."""
    removed = fact_views_by_id(tx, queries.withdrawn_facts(tx, entry.id), MAX_SOURCES)
    added = fact_views_by_id(tx, queries.stated_facts(tx, entry.episode_id), MAX_SOURCES)
    if entry.kind == "correct" and added and not removed:
        summary = f"Ended {_listed(added)}"
    elif removed and added:
        summary = f"Replaced {_listed(removed)} by {_listed(added)}"
    elif removed or added:
        summary = f"{'Withdrew' if removed else 'Added'} {_listed(removed or added)}"
    else:
        summary = "What it corrected is no longer remembered"
    return Correction(
        f"c{entry.id}", entry.kind, entry.at, entry.actor, False, summary, removed, added
    )


def _listed(facts: list[FactView]) -> str:
    return " and ".join(f'"{fact.fact.rstrip(".")}"' for fact in facts)


def export_rows(tx: Transaction, domain: Domain) -> list[dict[str, Any]]:
    rows = (row for row in queries.exported(tx, domain.id) if row.episode or row.withdraws)
    return [row._asdict() | {"at": format_instant(row.at)} for row in rows]


def load(store: Store, domain: str, items: Iterable[ExportedCorrection]) -> None:
    """Call it once the export's episodes are accepted. Corrections that are known are skipped."""
    given = list(items)
    if not given:
        return
    with store.transaction() as tx:
        found = domains.lock(tx, domains.require(tx, domain).id)
        marked: set[int] = set()
        for each in given:
            own = episodes.ids_of(tx, found.id, [clean(each.episode)]) if each.episode else []
            row = each.model_dump(include={"key", "kind", "at"}) | {
                "domain_id": found.id,
                "actor": each.actor and clean(each.actor),
                "episode_id": next(iter(own), None),
            }
            if entry := queries.insert(tx, row):
                keys = [clean(mark.episode) for mark in each.withdraws]
                marks = [str(mark.mark) for mark in each.withdraws]
                marked.update(queries.store_marks(tx, found.id, entry.id, keys, marks))
        apply_marks(tx, found, marked)
    store.broker.wake("embed")
