"""What a domain for each user costs: when many are busy, when they are idle, and in `/metrics`."""

import argparse
import time
from collections.abc import Callable

import psutil

from benchmarks.harness import await_queue, scratch_store, workers
from benchmarks.model_server import serving
from benchmarks.throughput import TWO_WORKERS
from epigraph.intake.accept import accept
from epigraph.pipeline import metrics
from epigraph.storage.store import Store
from tests.support import workload

_LONE_EPISODES = 40
_IDLE_SECONDS = 10


def _postgres_seconds(store: Store) -> float:
    """The CPU time that all of Postgres's processes have used."""
    with store.transaction() as tx:
        server = psutil.Process(tx.value("SELECT pg_backend_pid()")).parent()
    total = sum(server.cpu_times()[:4])
    for child in server.children():
        try:
            total += sum(child.cpu_times()[:2])
        except psutil.NoSuchProcess:
            continue
    return total


def _cost(store: Store, action: Callable[[], None]) -> tuple[float, float]:
    """Seconds by the clock, and of Postgres's CPU."""
    used, began = _postgres_seconds(store), time.perf_counter()
    action()
    return time.perf_counter() - began, _postgres_seconds(store) - used


def _add_idle_domains(store: Store, count: int) -> None:
    """Up to `count`, each with the rows that a worker could look at: a space and its usage."""
    with store.transaction() as tx:
        tx.run(
            """WITH made AS (
                INSERT INTO epigraph.domains (name, extractor)
                SELECT 'user-' || n, 'openai:gpt-6-luna' FROM generate_series(1, %(count)s) n
                ON CONFLICT DO NOTHING RETURNING id
            ), spaces AS (
                INSERT INTO epigraph.embedding_spaces (domain_id, embedder, dimensions)
                SELECT id, 'openai:text-embedding-3-small', 256 FROM made)
            INSERT INTO epigraph.token_usage (domain_id, calls) SELECT id, 1 FROM made""",
            count=count,
        )
    # Else autovacuum would do it during a measurement.
    with store.database.autocommit() as tx:
        tx.run("VACUUM ANALYZE epigraph.domains, epigraph.embedding_spaces, epigraph.token_usage")


def _drain_queued(count: int, domain_count: int) -> float:
    """The workers are up, and the episodes all come due at once."""
    episodes = workload.episodes(count)
    with serving() as url, scratch_store(openai_base_url=url) as store:
        for number in range(domain_count):
            accept(store, f"user-{number}", episodes[number::domain_count], is_bulk=True)
        with store.transaction() as tx:
            tx.run("UPDATE epigraph.ledger SET due_at = 'infinity'")
        with workers(store, TWO_WORKERS):
            accept(store, "warm-up", workload.episodes(16, seed=0))
            while 'epigraph_episodes{state="done"} 16' not in metrics.render(store, scope="fleet"):
                time.sleep(0.1)

            def drain() -> None:
                with store.transaction() as tx:
                    tx.run("UPDATE epigraph.ledger SET due_at = now() WHERE state = 'queued'")
                store.broker.wake("extract")
                await_queue(store)

            seconds, used = _cost(store, drain)
            time.sleep(1.1)  # The next heartbeat reports the use of locks.
            lines = metrics.render(store, scope="fleet").splitlines()
    print(
        f"{count:,} episodes over {domain_count:,}: {seconds:.1f} s; Postgres {used:.1f} s of CPU"
    )
    for line in lines:
        if line.startswith("epigraph_lock_seconds_per_episode"):
            stage, seconds_held = line.split('"')[1], float(line.split()[-1])
            print(f"  {stage} held a domain's lock for {seconds_held * 1000:.2f} ms an episode")
    return seconds


def busy(args: argparse.Namespace) -> None:
    one, many = (_drain_queued(args.episodes, n) for n in (1, args.episodes // 2))
    print(f"Many domains take {many / one:.1f} times as long as one")


def idle(args: argparse.Namespace) -> None:
    def lone_episodes(domain: str) -> None:
        for episode in workload.episodes(_LONE_EPISODES):
            accept(store, domain, [episode])
            await_queue(store)

    with serving() as url, scratch_store(openai_base_url=url) as store, workers(store):
        lone_episodes("warm-up")
        for count in (10, args.idle_domains):
            _add_idle_domains(store, count)
            _, used = _cost(store, lambda count=count: lone_episodes(f"live-{count}"))
            seconds, resting = _cost(store, lambda: time.sleep(_IDLE_SECONDS))
            print(
                f"{count:,} idle domains: a lone episode costs Postgres "
                f"{used / _LONE_EPISODES * 1000:.0f} ms of CPU, and an idle worker "
                f"{resting / seconds:.1%} of a core"
            )


def scraping(args: argparse.Namespace) -> None:
    with scratch_store() as store:
        for count in (args.idle_domains // 100, args.idle_domains // 10):
            _add_idle_domains(store, count)
            for scope in ("domain", "fleet"):
                began = time.perf_counter()
                size = len(metrics.render(store, scope=scope))
                seconds = time.perf_counter() - began
                print(f"/metrics at {count:,}, by {scope}: {size / 1000:,.0f} kB, {seconds:.2f} s")


SCENARIOS = {each.__name__: each for each in (busy, idle, scraping)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=SCENARIOS, action="append")
    parser.add_argument("--episodes", type=int, default=2000)
    parser.add_argument("--idle-domains", type=int, default=100_000)
    args = parser.parse_args()
    for name in args.only or SCENARIOS:
        SCENARIOS[name](args)


if __name__ == "__main__":
    main()
