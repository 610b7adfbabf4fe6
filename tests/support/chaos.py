"""Ingests one workload twice: calmly, and while everything around the workers goes wrong."""

import random
import signal
import threading
import time
from collections import Counter, deque
from dataclasses import astuple, dataclass, field
from functools import partial
from operator import add

from epigraph.embedded import servers as embedded
from epigraph.graph.verification import verify
from epigraph.intake.ingest import Ingestion
from epigraph.intake.results import Counts
from epigraph.readers import Record
from epigraph.storage.broker import task_name
from epigraph.storage.ledger import STAGES
from tests.support import servers, workload
from tests.support.batch_api import error
from tests.support.deployment import Deployment, make_template
from tests.support.memory import Memory
from tests.support.provider import Provider, Response, refusal, said
from tests.support.waiting import until

_LEASE_SECONDS = 2
_CALL_SECONDS = 3
_WORKERS = 3
# In one of this many domains, half of the episodes come by `ingest --batch`.
_DOMAINS_PER_IMPORT = 10


@dataclass
class Outcome:
    faults: Counter
    counts: Counts = field(default_factory=lambda: Counts(0, 0, 0, 0))
    # Entities, facts and candidates, in all domains.
    sizes: Counter = field(default_factory=Counter)
    # The domains whose graph is not the calm run's, and those in which `verify` found something.
    different: list = field(default_factory=list)
    unverified: list = field(default_factory=list)
    batches: int = 0
    batched_replies: int = 0
    # What the provider has and Postgres does not know of: a batch that was made twice is stray.
    stray_batches: int = 0
    files_left: int = 0


class _Storm:
    def __init__(self, deployment, seed, batch_api):
        self.faults = Counter()
        self._deployment = deployment
        self._rng = random.Random(seed)
        self._reply_rng = random.Random(seed + 1)
        self._ended = threading.Event()
        self._batch_api = batch_api
        batch_api.before, batch_api.after = self.refuse_batch_call, self.spoil_batch_call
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
        if not request.is_batched:
            self._ended.wait(_CALL_SECONDS + 1 if fault == "hang" else 0.05)
        return response or workload.flawless(request)

    def refuse_batch_call(self, action):
        if self._reply_rng.random() < 0.05:
            self.faults["batch call refused"] += 1
            return error(500)
        return None

    def spoil_batch_call(self, action):
        """The provider has acted, and then a batch expires half done or the answer is lost."""
        if action == "retrieve" and self._reply_rng.random() < 0.15:
            self.faults["batch expired"] += self._batch_api.expire_one()
        if self._reply_rng.random() < (0.25 if action == "create" else 0.05):
            self.faults["batch answer lost"] += 1
            return error(502)
        return None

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

    def rage(self, workloads, rounds):
        """Each kind of fault strikes once a round, with fresh episodes on their way."""
        for worker in self.workers:
            self._deployment.await_worker(worker)
        order = [s for _ in range(rounds) for s in self._rng.sample(self.strikes, k=6)]
        arrivals = [[] for _ in order]
        for number, (memory, episodes) in enumerate(workloads):
            shuffled = self._rng.sample(episodes, k=len(episodes))
            if number % _DOMAINS_PER_IMPORT == 0:
                imported, shuffled = shuffled[::2], shuffled[1::2]
                # Early, so that most of the strikes meet its batches.
                early = self._rng.choice(arrivals[: len(order) // 2] if number else arrivals[:1])
                early.append(partial(_import_in_batches, memory, imported))
            for turn in range(min(len(order), len(shuffled))):
                enqueue = partial(memory.enqueue, *shuffled[turn :: len(order)], is_bulk=True)
                arrivals[(number + turn) % len(order)].append(enqueue)
        count = sum(len(episodes) for _, episodes in workloads)
        for strike, arriving in zip(order, arrivals, strict=True):
            for arrive in arriving:
                arrive()
            # Not a wait for anything: it spreads the strikes over the stages.
            time.sleep(self._rng.uniform(0.1, 0.3 * count**0.25))
            strike()
            self.faults[strike.__name__] += 1


def _import_in_batches(memory, episodes):
    problems = []
    ingestion = Ingestion(
        memory.store, memory.domain, "chaos", problems.append, uses_batch_api=True
    )
    records = (Record("chaos", line, each) for line, each in enumerate(episodes, 1))
    ingestion.enqueue(records, lambda: None)
    assert not problems, problems


def _workload(count, domains, number, seed):
    own = count // domains + (number < count % domains)
    return workload.episodes(own, seed + number, people=max(12, own // 25), is_tangled=True)


def _await_quiet(memory, seconds):
    """Asks about all domains at once, by index."""
    busy = """SELECT 1 WHERE EXISTS (SELECT FROM epigraph.ledger WHERE state = 'queued')
        OR EXISTS (SELECT FROM epigraph.ledger WHERE state = 'running')
        OR EXISTS (SELECT FROM epigraph.batches WHERE state <> 'closed')"""
    until(lambda: not memory.sql(busy), "the queue", seconds)


def _compare(outcome, memory, calm):
    counts = memory.settle().episodes
    outcome.counts = Counts(*map(add, astuple(outcome.counts), astuple(counts)))
    assert not calm.settle().episodes.failed, "the calm run failed"
    graph = memory.graph()
    outcome.sizes.update({part: len(items) for part, items in graph.items()})
    if graph != calm.graph():
        outcome.different.append(memory.domain)
    if verify(memory.store, memory.domain).differences:
        outcome.unverified.append(memory.domain)


def _count_batches(outcome, memory, api):
    [(outcome.batched_replies,)] = memory.sql(
        "SELECT coalesce(sum(stored), 0) FROM epigraph.batches"
    )
    known = {key for (key,) in memory.sql("SELECT provider_id FROM epigraph.batches")}
    outcome.batches = len(api.batches)
    outcome.stray_batches = len(api.batches.keys() - known)
    outcome.files_left = len(api.files)


def run(home, count, rounds, seed, domains=1):
    provider = Provider()
    # Kept, the requests of a long run would take gigabytes.
    provider.chat_calls = provider.embedding_calls = deque(maxlen=0)
    settings = {
        "lease_seconds": _LEASE_SECONDS,
        "llm_timeout_seconds": _CALL_SECONDS,
        "batch_poll_seconds": 0.5,
        # About three batches to an import.
        "batch_max_requests": max(count // domains // 6, 1),
    }
    make_template(home)
    deployment = Deployment(home, provider, redis_number=0, max_attempts=20, **settings)
    try:
        stormy = [
            (Memory(deployment.store, f"stormy-{number}"), _workload(count, domains, number, seed))
            for number in range(domains)
        ]
        calm = [Memory(deployment.store, f"calm-{number}") for number in range(domains)]
        patience = 90 + count / 5 + domains
        storm = _Storm(deployment, seed, provider.batch_api)
        provider.intercept = storm.reply
        storm.rage(stormy, rounds)
        _await_quiet(deployment.memory, patience)
        storm.end()
        outcome = Outcome(storm.faults)
        _count_batches(outcome, deployment.memory, provider.batch_api)

        provider.intercept = workload.flawless
        for memory, (_, episodes) in zip(calm, stormy, strict=True):
            memory.enqueue(*episodes, is_bulk=True)
        _await_quiet(deployment.memory, patience)
        # A crash resets Postgres's counters. With no statistics, each export may scan whole tables.
        deployment.memory.sql("ANALYZE")
        for (memory, _), twin in zip(stormy, calm, strict=True):
            _compare(outcome, memory, twin)
        assert all(worker.poll() is None for worker in storm.workers), "a worker gave up"
        return outcome
    finally:
        deployment.close()
        provider.close()
        embedded.down(home)
