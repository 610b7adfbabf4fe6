"""Whether this machine's workers are making progress. Answering a ping would prove less."""

import socket
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from epigraph.storage import workers
from epigraph.storage.store import Store


@dataclass(frozen=True, slots=True)
class Health:
    healthy: bool
    workers: int
    problems: list[str]


def check_workers(store: Store) -> Health:
    with store.transaction() as tx:
        here = [each for each in workers.alive(tx) if each.host == socket.gethostname()]
    problems = [] if here else ["No worker is running on this machine."]
    patience = timedelta(seconds=2 * store.settings.lease_seconds)
    for worker in here:
        name = f"The worker with pid {worker.pid}"
        problems += [f"{name} has paused {stage}: {why}" for stage, why in worker.notices.items()]
        waited = datetime.now(UTC) - (worker.stalled_since or datetime.now(UTC))
        if waited > patience:
            problems.append(f"{name} has taken none of the due work for {waited.seconds} s.")
    return Health(not problems, len(here), problems)
