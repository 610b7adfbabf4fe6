"""With the embedded servers there is no fleet, so a command runs workers while it needs them."""

import logging
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from epigraph.errors import EpigraphError
from epigraph.pipeline.fleet.processes import start_worker, stop_workers
from epigraph.pipeline.fleet.roles import Role
from epigraph.storage.store import Store

log = logging.getLogger("epigraph")

_ONE_PROCESS: Sequence[Sequence[Role]] = [[]]
# Extraction and the graph stages each keep a core busy.
_TWO_PROCESSES = [[Role.EXTRACT], [Role.GRAPH, Role.EMBED]]
_MAX_LOG_BYTES = 5 << 20
_WATCH_SECONDS = 1.0


def log_path(store: Store) -> Path:
    return store.settings.home / "workers.log"


@contextmanager
def working(store: Store, *, is_busy: bool = False) -> Iterator[None]:
    """Embedded, runs workers and stands in for beat. Otherwise it does nothing."""
    if not store.settings.is_embedded:
        yield
        return
    path = log_path(store)
    if path.exists() and path.stat().st_size > _MAX_LOG_BYTES:
        path.replace(path.with_suffix(".old.log"))
    plan = _TWO_PROCESSES if is_busy else _ONE_PROCESS
    workers = [start_worker(store, roles, path) for roles in plan]
    ended = threading.Event()

    def watch() -> None:
        from epigraph.embedded import servers

        ticks = 0
        while not ended.wait(_WATCH_SECONDS):
            ticks += 1
            try:
                servers.up(store.settings.home)
            except EpigraphError as error:
                log.warning("%s", error)
            for index, worker in enumerate(workers):
                if worker.poll() is not None:
                    log.warning("A worker stopped, and is started again. See %s.", path)
                    stop_workers([worker])
                    workers[index] = start_worker(store, plan[index], path)
            if ticks % max(1, round(store.settings.sweep_seconds / _WATCH_SECONDS)) == 0:
                store.broker.ask_for("sweep")
                store.broker.ask_for("retention")

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        ended.set()
        watcher.join()
        stop_workers(workers)
