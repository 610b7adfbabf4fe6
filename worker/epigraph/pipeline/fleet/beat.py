"""Celery beat: asks the graph workers for each chore on its schedule."""

import logging
from typing import Any

from celery import signals
from celery.beat import Scheduler

from epigraph.pipeline.fleet.logs import log_as_json
from epigraph.pipeline.fleet.maintenance import CHORES
from epigraph.pipeline.fleet.startup import await_postgres
from epigraph.storage.broker import task_name
from epigraph.storage.store import Store

log = logging.getLogger("epigraph")


def beat(store: Store) -> None:
    class ChoreScheduler(Scheduler):  # type: ignore[misc]
        """Keeps no file, outlasts an outage of Redis, and piles up nothing while no worker runs."""

        producer = None

        def apply_entry(self, entry: Any, producer: Any = None) -> None:
            store.broker.ask_for(entry.name)

    await_postgres(store)
    log_as_json()
    app = store.broker.celery_app(socket_timeout=5.0)
    app.conf.result_expires = None
    app.conf.beat_schedule = {
        name: {"task": task_name(name), "schedule": chore.every_seconds(store.settings)}
        for name, chore in CHORES.items()
    }
    signals.setup_logging.connect(lambda **_: None, weak=False)
    log.info("beat is up")
    app.Beat(scheduler_cls=ChoreScheduler, quiet=True, redirect_stdouts=False, max_interval=1).run()
