"""What benchmarks share: servers that are thrown away afterwards, and workers for them."""

import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from subprocess import Popen
from typing import Any

from epigraph.embedded import servers
from epigraph.fleet.processes import start_worker, stop_workers
from epigraph.fleet.roles import Role
from epigraph.settings import load_settings
from epigraph.storage import schema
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
