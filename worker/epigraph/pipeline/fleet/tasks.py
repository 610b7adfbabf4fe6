"""The Celery tasks. A message only wakes a stage; the stage then asks the ledger what is due."""

import logging
import threading
from collections.abc import Callable
from typing import Any

from epigraph.errors import NotFound, Unavailable
from epigraph.pipeline.batch_api import task as batch_task
from epigraph.pipeline.fleet.maintenance import CHORES
from epigraph.pipeline.runtime import Runtime
from epigraph.pipeline.stages import collide, contradict, dedupe, embed, extract, promote, resolve
from epigraph.storage import batches
from epigraph.storage.broker import task_name

log = logging.getLogger("epigraph")

_STAGES = {
    "extract": extract.run,
    "resolve": resolve.run,
    "promote": promote.run,
    "dedupe": dedupe.run,
    "contradict": contradict.run,
    "embed": embed.run,
    "collide": collide.run,
}


class SerialTask:
    """Runs one job at a time. Triggers that come meanwhile make it run once more, not once each."""

    def __init__(self, name: str, job: Callable[[Runtime], None], runtime: Runtime) -> None:
        self._name, self._job, self._runtime = name, job, runtime
        self._lock = threading.Lock()
        self._is_pending = False
        self.is_running = False

    def trigger(self) -> None:
        with self._lock:
            self._is_pending = True
            if self.is_running:
                return
            self.is_running = True
        while self._take_pending():
            try:
                self._job(self._runtime)
            except (Unavailable, NotFound) as error:
                log.warning("%s", error, extra={"stage": self._name})
            except Exception:
                # Its episodes are back in the ledger, and the heartbeat wakes the stage again.
                log.exception("a task failed", extra={"stage": self._name})

    def _take_pending(self) -> bool:
        with self._lock:
            self.is_running = self._is_pending and not self._runtime.stopping.is_set()
            self._is_pending = False
            return self.is_running


def register(app: Any, runtime: Runtime) -> dict[str, SerialTask]:
    jobs = _STAGES | {name: chore.run for name, chore in CHORES.items()}
    jobs[batches.TASK] = batch_task.run
    tasks = {name: SerialTask(name, job, runtime) for name, job in jobs.items()}
    for name, serial in tasks.items():
        app.task(_task_of(serial), name=task_name(name), shared=False)
    return tasks


def _task_of(serial: SerialTask) -> Callable[..., None]:
    # Arguments are ignored, so that a later release may add some.
    def task(*args: object, **kwargs: object) -> None:
        serial.trigger()

    return task
