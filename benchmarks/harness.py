"""What benchmarks share: servers that are thrown away afterwards, and workers for them."""

import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from subprocess import Popen
from typing import Any

from epigraph.embedded import servers
from epigraph.graph import sweeps
from epigraph.intake.accept import accept
from epigraph.pipeline.fleet.processes import start_worker, stop_workers
from epigraph.pipeline.fleet.roles import Role
from epigraph.settings import load_settings
from epigraph.storage import domains, schema
from epigraph.storage.store import Store
from epigraph.storage.workers import alive


@contextmanager
def scratch_store(**settings: Any) -> Iterator[Store]:
    """With no settings it has no embedder, and calls no model for episodes that supply facts."""
    with tempfile.TemporaryDirectory(prefix="epigraph-bench-") as folder:
        home = Path(folder) / "home"
        try:
            up = servers.up(home)
            urls = {"database_url": up.database_url, "redis_url": up.redis_url}
            given = settings or {"extractor": "local", "embedder": "none"}
            with Store(load_settings(home=home, **urls, **given)) as store:
                schema.migrate(store.database)
                yield store
        finally:
            servers.down(home)


@contextmanager
def workers(
    store: Store, count: int | Sequence[Sequence[Role]] = 1
) -> Iterator[list["Popen[bytes]"]]:
    """That many workers, or one for each list of roles. The block begins once all are up."""
    plan = [[]] * count if isinstance(count, int) else count
    log = store.settings.home / "workers.log"
    started = [start_worker(store, roles, log) for roles in plan]
    try:
        while not {each.pid for each in started} <= _pids_alive(store):
            if any(each.poll() is not None for each in started):
                raise RuntimeError(log.read_text())
            time.sleep(0.05)
        yield started
    finally:
        stop_workers(started)


def _pids_alive(store: Store) -> set[int]:
    with store.transaction() as tx:
        return {worker.pid for worker in alive(tx)}


def await_queue(store: Store) -> None:
    """Returns once nothing is queued or running. It asks little of Postgres meanwhile."""
    while True:
        with store.transaction() as tx:
            if not tx.value(
                """SELECT EXISTS (SELECT FROM epigraph.ledger WHERE state = 'queued')
                OR EXISTS (SELECT FROM epigraph.ledger WHERE state = 'running')"""
            ):
                if error := tx.value("SELECT error FROM epigraph.ledger WHERE state = 'failed'"):
                    raise RuntimeError(error)
                return
        time.sleep(0.02)


def timed_ingest(store: Store, domain: str, episodes: Sequence[object]) -> float:
    """Seconds from the first enqueue until all are done and a sweep has run."""
    began = time.perf_counter()
    for start in range(0, len(episodes), 500):
        accept(store, domain, episodes[start : start + 500], is_bulk=True)
    await_queue(store)
    with store.transaction() as tx:
        domain_id = domains.require(tx, domain).id
    sweeps.sweep(store, domain_id)
    return time.perf_counter() - began
