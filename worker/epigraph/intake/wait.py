"""Waits until episodes have been through the pipeline, then sweeps."""

import time
from collections.abc import Callable

from epigraph.errors import Unavailable
from epigraph.graph import sweeps
from epigraph.intake.blockers import blockers_of
from epigraph.intake.progress import EpisodeSet, progress
from epigraph.intake.results import Progress
from epigraph.storage import backlog, domains, ledger, queue_reports, threads, vectors
from epigraph.storage.domains import Domain
from epigraph.storage.store import Store

_OUTAGE_SECONDS = 60
# Embedded, nobody else will mend a blocker. A worker that is just starting gets this long.
_LASTING_SECONDS = 4
_PASSING_SECONDS = 120
_VECTOR_SECONDS = 5


def wait_for(
    store: Store,
    domain: str,
    scope: EpisodeSet,
    *,
    timeout: float | None = None,
    on_progress: Callable[[Progress], None] | None = None,
) -> Progress:
    """Returns with some unfinished only if time ran out or, embedded, if work cannot go on."""
    with store.transaction() as tx:
        found = domains.find_or_empty(tx, domain)
    began = moved_at = answered_at = time.monotonic()
    latest: Progress | None = None
    has_moved = False
    while True:
        asked_at = time.monotonic()
        try:
            before, latest = latest, progress(store, found, scope)
        except Unavailable:
            if asked_at - answered_at > min(_OUTAGE_SECONDS, timeout or _OUTAGE_SECONDS):
                raise
            time.sleep(0.5)
            continue
        answered_at = time.monotonic()
        if on_progress:
            on_progress(latest)
        if not latest.episodes.unfinished:
            if successors := _being_read_again(store, found, scope):
                left = None if timeout is None else max(timeout - (answered_at - began), 0)
                wait_for(store, domain, EpisodeSet(successors), timeout=left)
            settle(store, found)
            return latest
        has_moved |= before is not None and before.stages != latest.stages
        # A server that has worked is waited for. One that never has may be a mistyped address.
        is_outage = has_moved and {each.kind for each in latest.blockers} == {"outage"}
        if is_outage or not latest.blockers or before is None or before.stages != latest.stages:
            moved_at = answered_at
        is_lasting = any(blocker.is_lasting for blocker in latest.blockers)
        patience = _LASTING_SECONDS if is_lasting else _PASSING_SECONDS
        is_stuck = store.settings.is_embedded and answered_at - moved_at > patience
        if is_stuck or (timeout is not None and answered_at - began > timeout):
            return latest
        # Quick at first, and never more than a small load on the database.
        pause = min(0.01 + (answered_at - began) / 20, 0.25)
        time.sleep(max(pause, 10 * (answered_at - asked_at)))


def _being_read_again(store: Store, domain: Domain, scope: EpisodeSet) -> list[str]:
    """The later turns in their threads that these episodes have sent back to extraction."""
    if scope == EpisodeSet():
        return []
    with store.transaction() as tx:
        if not ledger.unfinished_states(tx, domain.id) & {"queued", "running"}:
            return []
        return threads.being_read_again(tx, queue_reports.numbers(tx, domain.id, scope))


def settle(store: Store, domain: Domain) -> None:
    """Sweeps, and gives the few vectors that this asks for a moment to be made."""
    if not domain.id:
        return
    sweeps.sweep(store, domain.id)
    deadline = time.monotonic() + _VECTOR_SECONDS
    while time.monotonic() < deadline and _is_worth_waiting(store, domain):
        store.broker.wake("embed")
        time.sleep(0.03)
    sweeps.sweep(store, domain.id)


def _is_worth_waiting(store: Store, domain: Domain) -> bool:
    with store.transaction() as tx:
        if len(vectors.spaces(tx, domain.id)) != 1:
            return False
        if not 0 < backlog.count(tx, domain.id, vectors.KINDS) <= 1000:
            return False
        blockers = blockers_of(store, tx, domain, ["embed"])
    is_starting = store.settings.is_embedded and not any(each.is_lasting for each in blockers)
    return is_starting or not blockers


def needs_workers(store: Store, domain: str, scope: EpisodeSet) -> bool:
    """Starting one takes a second or two, which a command with nothing to wait for can spare."""
    with store.transaction() as tx:
        found = domains.find_or_empty(tx, domain)
    if progress(store, found, scope).episodes.unfinished or _being_read_again(store, found, scope):
        return True
    if found.id:
        sweeps.sweep(store, found.id)
    return _is_worth_waiting(store, found)
