"""What beat asks for. Each is safe to run twice at once, so a second beat does no harm."""

import logging
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from epigraph.curation import retention
from epigraph.errors import NotFound
from epigraph.graph import sweeps
from epigraph.pipeline.runtime import Runtime
from epigraph.settings import Settings
from epigraph.storage import ledger, vectors, workers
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
        due = ledger.due_stages(tx)
    runtime.store.broker.wake(*due)


def _sweep(runtime: Runtime) -> None:
    with runtime.store.transaction() as tx:
        domain_ids = tx.column(
            """SELECT id FROM epigraph.domains d WHERE (
                SELECT true FROM epigraph.backlog
                WHERE domain_id = d.id AND kind IN ('placement', 'collision') LIMIT 1)"""
        )
    for domain_id in domain_ids:
        with suppress(NotFound):  # It was deleted meanwhile.
            sweeps.sweep(runtime.store, domain_id, runtime.stopping)
    vectors.drop_orphaned_indexes(runtime.store.database)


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
