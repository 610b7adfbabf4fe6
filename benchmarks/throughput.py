"""Episodes a second through the whole pipeline, with and without a slow model; and a lone one."""

import argparse
import statistics
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import psutil

from benchmarks.harness import await_queue, scratch_store, timed_ingest, workers
from benchmarks.model_server import serving
from epigraph.intake.accept import accept
from epigraph.pipeline.fleet.roles import Role
from epigraph.storage.store import Store
from tests.support import workload

# As `epigraph ingest` starts them.
TWO_WORKERS = [[Role.EXTRACT], [Role.GRAPH, Role.EMBED]]


@contextmanager
def fleet(url: str, plan: int | Sequence[Sequence[Role]], calls: int = 16) -> Iterator[Store]:
    """Start-up is not timed, so each worker has made its first call before the block begins."""
    with scratch_store(openai_base_url=url, llm_concurrency=calls) as store:
        with workers(store, plan) as started:
            timed_ingest(store, "warm-up", workload.episodes(calls * len(started), seed=0))
            yield store
            largest = max(psutil.Process(each.pid).memory_info().rss for each in started)
        print(f"  (the largest worker held {largest >> 20} MB)")


def no_delay(count: int) -> None:
    with serving() as url, fleet(url, TWO_WORKERS) as store:
        rate = count / timed_ingest(store, "bulk", workload.episodes(count))
        print(f"No model delay, {count:,} episodes: {rate:.0f} a second")


def slow_model(count: int) -> None:
    with serving(delay_ms=1000) as url, fleet(url, 1, calls=64) as store:
        rate = count / timed_ingest(store, "bulk", workload.episodes(count))
        print(f"1 s a call, 64 in flight: {rate:.1f} a second, {rate / 64:.0%} of the possible")


def scaling(count: int) -> None:
    rates, count = {}, count // 4
    for size in (1, 4):
        with serving(delay_ms=1000) as url, fleet(url, size, calls=8) as store:
            rates[size] = count / timed_ingest(store, "bulk", workload.episodes(count))
    print(
        f"1 s a call, 8 in flight each, {count:,} episodes: one worker {rates[1]:.1f} a second, "
        f"four {rates[4]:.1f}, which is {rates[4] / rates[1]:.2f} times"
    )


def lone(count: int) -> None:
    with serving() as url, fleet(url, 1) as store:
        spans = []
        for episode in workload.episodes(count // 20):
            began = time.perf_counter()
            accept(store, "live", [episode])
            await_queue(store)
            spans.append((time.perf_counter() - began) * 1000)
        median, p95 = statistics.median(spans), statistics.quantiles(spans, n=20)[-1]
        print(f"A lone episode, from accept to done: median {median:.0f} ms, p95 {p95:.0f} ms")


SCENARIOS = {each.__name__: each for each in (no_delay, slow_model, scaling, lone)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=SCENARIOS, action="append")
    parser.add_argument("--episodes", type=int, default=2000)
    args = parser.parse_args()
    for name in args.only or SCENARIOS:
        SCENARIOS[name](args.episodes)


if __name__ == "__main__":
    main()
