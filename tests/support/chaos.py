"""Ingests one workload twice: calmly, and while everything around the workers goes wrong."""

import random
import signal
import threading
import time
from collections import Counter
from dataclasses import dataclass

from epigraph.embedded import servers as embedded
from epigraph.graph.verification import verify
from epigraph.storage.broker import task_name
from epigraph.storage.ledger import STAGES
from tests.support import servers, workload
from tests.support.deployment import Deployment, make_template
from tests.support.provider import Provider, Response, refusal, said
from tests.support.waiting import until

_LEASE_SECONDS = 2
_CALL_SECONDS = 3
_WORKERS = 3


@dataclass
class Outcome:
    faults: Counter
    counts: object
    is_verified: bool
    graph: dict
    calm_graph: dict


class _Storm:
    def __init__(self, deployment, seed):
        self.faults = Counter()
        self._deployment = deployment
        self._rng = random.Random(seed)
        self._reply_rng = random.Random(seed + 1)
        self._ended = threading.Event()
        self.workers = [deployment.start_worker(wait=False) for _ in range(_WORKERS)]
        self.strikes = [
            *(self.kill_worker, self.freeze_worker, self.restart_redis),
            *(self.empty_redis, self.restart_postgres, self.double_messages),
        ]

    def reply(self, request):
        fault, response = self._reply_rng.choices(
            [
                (None, None),
                ("429", refusal(429, retry_after_ms=100)),
                ("500", refusal(500)),
                ("garbage", said("As a language model, {") if request.is_chat else Response("<p>")),
                ("hang", refusal(504)),
            ],
            weights=(89, 2, 4, 4, 1),
        )[0]
        if fault:
            self.faults[fault] += 1
        self._ended.wait(_CALL_SECONDS + 1 if fault == "hang" else 0.05)
        return response or workload.flawless(request)

    def end(self):
        self._ended.set()

    def _busy_worker(self):
        """The position of one that holds a lease, if any does so soon."""
        deadline = time.monotonic() + 2
        pids = [worker.pid for worker in self.workers]
        while time.monotonic() < deadline:
            for (pid,) in self._deployment.memory.sql(
                """SELECT w.pid FROM epigraph.ledger l
                JOIN epigraph.workers w ON w.id = l.worker_id WHERE l.state = 'running'"""
            ):
                if pid in pids:
                    return pids.index(pid)
            time.sleep(0.01)
        return self._rng.randrange(_WORKERS)

    def kill_worker(self):
        index = self._busy_worker()
        self.workers[index].kill()
        self.workers[index] = self._deployment.start_worker(wait=False)

    def freeze_worker(self):
        worker = self.workers[self._busy_worker()]
        worker.send_signal(signal.SIGSTOP)
        alive = "SELECT 1 FROM epigraph.workers WHERE pid = %(pid)s AND alive_until > now() - '2 s'"
        until(lambda: not self._deployment.memory.sql(f"{alive}::interval", pid=worker.pid))
        worker.send_signal(signal.SIGCONT)

    def restart_redis(self):
        servers.kill(self._deployment.home, "redis")
        servers.start(self._deployment.home, "redis")

    def empty_redis(self):
        self._deployment.store.broker.redis.flushall()

    def restart_postgres(self):
        self._rng.choice([servers.stop, servers.kill])(self._deployment.home, "postgres")
        servers.start(self._deployment.home, "postgres")

    def double_messages(self):
        with self._deployment.store.broker.celery_app(socket_timeout=5) as app:
            for name in map(task_name, STAGES * 5):
                app.send_task(name, queue=name)

    def rage(self, episodes, rounds):
        """Each kind of fault strikes once a round, with fresh episodes on their way."""
        for worker in self.workers:
            self._deployment.await_worker(worker)
        order = [s for _ in range(rounds) for s in self._rng.sample(self.strikes, k=6)]
        shuffled = self._rng.sample(episodes, k=len(episodes))
        for number, strike in enumerate(order):
            self._deployment.memory.enqueue(*shuffled[number :: len(order)], is_bulk=True)
            # Not a wait for anything: it spreads the strikes over the stages.
            time.sleep(self._rng.uniform(0.1, 0.3 * len(episodes) ** 0.25))
            strike()
            self.faults[strike.__name__] += 1


def run(home, count, rounds, seed):
    episodes = workload.episodes(count, seed, people=max(12, count // 25), is_tangled=True)
    provider = Provider()
    settings = {"lease_seconds": _LEASE_SECONDS, "llm_timeout_seconds": _CALL_SECONDS}
    make_template(home)
    deployment = Deployment(home, provider, redis_number=0, max_attempts=20, **settings)
    try:
        storm = _Storm(deployment, seed)
        provider.intercept = storm.reply
        storm.rage(episodes, rounds)
        memory, calm = deployment.memory, deployment.memory.another()
        until(lambda: not memory.status().episodes.unfinished, "the queue", 90 + count / 5)
        storm.end()
        counts = memory.settle().episodes
        assert all(worker.poll() is None for worker in storm.workers), "a worker gave up"
        provider.intercept = workload.flawless
        calm.enqueue(*episodes, is_bulk=True)
        until(lambda: calm.status().episodes.done == count, "the calm run", 90 + count / 5)
        calm.settle()
        is_verified = not verify(memory.store, memory.domain).differences
        return Outcome(storm.faults, counts, is_verified, memory.graph(), calm.graph())
    finally:
        deployment.close()
        provider.close()
        embedded.down(home)
