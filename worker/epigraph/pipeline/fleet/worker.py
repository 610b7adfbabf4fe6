"""One worker process: Celery, the stages of its roles and a heartbeat."""

import logging
import os
import signal
import socket
import sys
import threading
import warnings
from collections.abc import Collection

from celery import signals
from celery.apps import worker as celery_worker
from celery.exceptions import SecurityWarning

from epigraph.pipeline.fleet import tasks
from epigraph.pipeline.fleet.heartbeat import Heartbeat
from epigraph.pipeline.fleet.logs import log_as_json
from epigraph.pipeline.fleet.roles import Role, serves
from epigraph.pipeline.fleet.startup import await_postgres
from epigraph.pipeline.runtime import Runtime
from epigraph.settings import Settings
from epigraph.storage import batches
from epigraph.storage.broker import task_name
from epigraph.storage.ledger import STAGES

log = logging.getLogger("epigraph")

_SOCKET_TIMEOUT_SECONDS = 5.0


def work(settings: Settings, roles: Collection[Role], *, until_input_ends: bool = False) -> int:
    """Runs until SIGTERM, finishes what is in flight, and returns the exit code."""
    runtime = Runtime(settings, [stage for stage in STAGES if serves(roles, stage)])
    app = runtime.store.broker.celery_app(socket_timeout=_SOCKET_TIMEOUT_SECONDS)
    app.conf.update(
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        worker_enable_remote_control=False,
        # A task that finds its stage running returns at once, so no message waits behind another.
        worker_prefetch_multiplier=0,
        worker_redirect_stdouts=False,
    )
    app.conf.broker_transport_options |= {"interval_start": 0.2, "interval_max": 2}
    registered = tasks.register(app, runtime)
    heartbeat = Heartbeat(runtime, lambda stage: registered[stage].is_running)
    await_postgres(runtime.store)  # Before JSON logs, so that it fails in one plain line.
    heartbeat.start()
    runtime.indexer.start()
    log_as_json()
    warnings.simplefilter("ignore", SecurityWarning)  # It is about pickle, which is not accepted.
    signals.setup_logging.connect(lambda **_: None, weak=False)
    signals.worker_shutting_down.connect(lambda **_: _drain(runtime), weak=False)
    # Celery's farewell would be the one line that is not JSON.
    celery_worker.safe_say = lambda *_, **__: None
    if until_input_ends:
        threading.Thread(target=_stop_with_input, daemon=True).start()
    queues = [*runtime.stages, *(["upkeep"] if serves(roles, "upkeep") else [])]
    queues += [batches.TASK] if runtime.extractor else []
    _log_start(runtime)
    worker = app.Worker(
        hostname=f"{runtime.id[:8]}@{socket.gethostname()}",
        pool_cls="threads",
        concurrency=len(registered) + 2,
        queues=[task_name(queue) for queue in queues],
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
        quiet=True,
    )
    try:
        worker.start()
    finally:
        runtime.stopping.set()
        heartbeat.stop()
        runtime.store.close()
    log.info("the worker has stopped", extra={"worker": runtime.id})
    return int(worker.exitcode or 0)


def _drain(runtime: Runtime) -> None:
    runtime.stopping.set()
    log.info("stopping once the work in flight is done", extra={"worker": runtime.id})


def _log_start(runtime: Runtime) -> None:
    models = {"extractor": runtime.claimant.extractor, "embedder": runtime.claimant.embedder}
    log.info("the worker is up", extra={"worker": runtime.id, "stages": runtime.stages, **models})


def _stop_with_input() -> None:
    """The command that started this worker holds the other end, however it dies."""
    while os.read(sys.stdin.fileno(), 1024):
        pass
    os.kill(os.getpid(), signal.SIGTERM)
