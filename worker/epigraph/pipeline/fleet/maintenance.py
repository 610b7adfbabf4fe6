"""What beat asks for. Each is safe to run twice at once, so a second beat does no harm."""

import logging
from collections import deque
from collections.abc import Callable
from typing import NamedTuple

from epigraph.curation import retention
from epigraph.errors import Busy, NotFound, Unavailable
from epigraph.graph import sweeps
from epigraph.pipeline.batches import LOCK_SECONDS
from epigraph.pipeline.runtime import Runtime
from epigraph.settings import Settings
from epigraph.storage import backlog, claims, domain_locks, domains, ledger, workers
from epigraph.storage.store import Store

log = logging.getLogger("epigraph")


def rescue_stalled(store: Store) -> None:
    with store.transaction() as tx:
        workers.evict_frozen(tx)
        rescued = ledger.rescue(tx)
    if rescued:
        log.warning("took back episodes whose lease ran out", extra={"episodes": rescued})


def _rescue(runtime: Runtime) -> None:
    rescue_stalled(runtime.store)
    with runtime.store.transaction() as tx:
        due = claims.due_stages(tx)
    runtime.store.broker.wake(*due)


def _sweep(runtime: Runtime) -> None:
    """Domains take a step each in turn. One that is locked, or fails, is left to the next sweep."""
    with runtime.store.transaction() as tx:
        waiting = deque(backlog.domains_with(tx, ["placement", "collision"]))
    locked: set[int] = set()
    while waiting and not runtime.stopping.is_set():
        domain_id = waiting.popleft()
        try:
            with runtime.store.transaction(lock_seconds=LOCK_SECONDS) as tx:
                # It waits for a lock only once the other domains have had their turn.
                if domain_id not in locked and not domain_locks.try_lock(tx, [domain_id]):
                    locked.add(domain_id)
                    waiting.append(domain_id)
                elif sweeps.step(tx, domains.lock(tx, domain_id), sweeps.Swept()):
                    waiting.append(domain_id)
        except (Busy, NotFound):
            continue
        except Unavailable:
            raise
        except Exception:
            log.exception("the sweep of domain %d failed", domain_id)
    runtime.indexer.request()


def _retain(runtime: Runtime) -> None:
    retention.apply_everywhere(runtime.store)


class Chore(NamedTuple):
    run: Callable[[Runtime], None]
    every_seconds: Callable[[Settings], float]


CHORES = {
    "rescue": Chore(_rescue, lambda settings: min(settings.lease_seconds / 2, 5)),
    "sweep": Chore(_sweep, lambda settings: settings.sweep_seconds),
    "retention": Chore(_retain, lambda settings: settings.sweep_seconds),
}
