"""Each documented limit at a tenth and in full, before and after ANALYZE: CPU time and memory.

The stages run in a child process, so that its peak memory is one case's. CPU time is that
process's and its Postgres connections', so other work on the machine adds nothing. Linux only.
"""

import argparse
import multiprocessing
import os
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.harness import scratch_store, timed_ingest, workers
from benchmarks.model_server import serving
from epigraph.curation.forget import forget
from epigraph.graph.verification import verify
from epigraph.intake.accept import accept
from epigraph.model.episode import MAX_ENTITIES, MAX_FACTS, MAX_MESSAGES
from epigraph.pipeline.stages.contradict import contradict
from epigraph.pipeline.stages.dedupe import dedupe
from epigraph.pipeline.stages.promote import promote
from epigraph.pipeline.stages.resolve import resolve
from epigraph.review.sweep import sweep
from epigraph.settings import Settings
from epigraph.storage import domains
from epigraph.storage.ledger import Job
from epigraph.storage.store import Store

Episode = dict[str, Any]
_BATCH = 200
_ANA = {"name": "Ana Holt", "type": "Person"}


def _word(number: int) -> str:
    """Names that are as unlike as real ones."""
    syllables = ("ka", "lo", "mir", "ten", "su", "vad", "pe", "ro", "ni", "bex", "dor", "ia", "ul")
    scrambled = number * 7919 % 13**5
    return "".join(syllables[scrambled // 13**place % 13] for place in range(5)).title()


def _at(number: int) -> str:
    return (datetime(2000, 1, 1, tzinfo=UTC) + timedelta(days=number)).isoformat()


def _one(**fields: Any) -> list[Episode]:
    return [{"id": "e0", "occurred_at": _at(0), **fields}]


def _facts(count: int) -> list[Episode]:
    facts = [
        {"source": f"{_word(n // 10)} Ltd", "relation": "SUPPLIES", "target": _word(n)}
        for n in range(count)
    ]
    return _one(facts=facts)


def _entities(count: int) -> list[Episode]:
    names = (f"{_word(n)} {_word(n + count)}" for n in range(count))
    return _one(entities=[{"name": name, "type": "Person"} for name in names])


def _recipients(count: int) -> list[Episode]:
    to = [{"email": f"{_word(n)}@kiln.example"} for n in range(count)]
    return _one(messages=[{"speaker": "Ana Holt", "to": to, "text": "Hello."}], entities=[_ANA])


def _messages(count: int) -> list[Episode]:
    said = [{"speaker": _word(n % 20), "text": f"The kiln is at {n}."} for n in range(count)]
    return _one(messages=said, entities=[_ANA], channel="slack:kiln")


def _jobs(count: int, employers: int) -> list[Episode]:
    return [
        {
            "id": f"e{n}",
            "occurred_at": _at(n),
            "entities": [_ANA, {"name": _word(n % employers), "type": "Company"}],
            "facts": [
                {"source": "Ana Holt", "relation": "WORKS_AT", "target": _word(n % employers)}
            ],
        }
        for n in range(count)
    ]


class _Case(NamedTuple):
    size: int
    episodes: Callable[[int], list[Episode]]


CASES = {
    "facts": _Case(MAX_FACTS, _facts),
    "entities": _Case(MAX_ENTITIES, _entities),
    "recipients": _Case(MAX_ENTITIES, _recipients),
    "messages": _Case(MAX_MESSAGES, _messages),
    "employers": _Case(5000, lambda count: _jobs(count, count)),
    "restatements": _Case(5000, lambda count: _jobs(count, 1)),
}


def _cpu_seconds(store: Store) -> float:
    """One thread uses the pool, which therefore gives it the same connection each time."""
    with store.transaction() as tx:
        backend = tx.value("SELECT pg_backend_pid()")
    nanoseconds = int(Path(f"/proc/{backend}/schedstat").read_text().split()[0])
    return time.process_time() + nanoseconds / 1e9


def _peak_mb(pid: int) -> int:
    """`getrusage` would count what the process's parent held when it forked."""
    status = Path(f"/proc/{pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) >> 10


def _publish(store: Store, domain: str) -> None:
    queued = "domain_id = %(id)s AND state = 'queued'"
    while True:
        with store.transaction() as tx:
            found = domains.lock(tx, domains.require(tx, domain).id)
            rows = tx.mapping(
                f"""SELECT episode_id, version_id FROM epigraph.ledger WHERE {queued}
                ORDER BY episode_id LIMIT {_BATCH}""",
                id=found.id,
            )
            if not rows:
                return
            jobs = [Job(e, "", v, found.id, "resolve", "", False, False) for e, v in rows.items()]
            for stage in (resolve, promote, dedupe, contradict):
                stage(tx, {found.id: found}, jobs)
            tx.run(
                """UPDATE epigraph.ledger SET state = 'done', stage = 'collide'
                WHERE episode_id = ANY(%(ids)s::bigint[])""",
                ids=list(rows),
            )


def _accept(settings: Settings, domain: str, case: str, size: int) -> None:
    with Store(settings) as store:
        episodes = CASES[case].episodes(size)
        for start in range(0, len(episodes), 500):
            accept(store, domain, episodes[start : start + 500], is_bulk=True)


def _measure(settings: Settings, domain: str, size: int) -> dict[str, float]:
    figures = {}

    @contextmanager
    def counted(name: str) -> Iterator[None]:
        before = _cpu_seconds(store)
        yield
        figures[name] = _cpu_seconds(store) - before

    with Store(settings) as store:
        with counted("publish"):
            _publish(store, domain)
        with counted("sweep"):
            sweep(store, domain)
        figures["peak MB"] = _peak_mb(os.getpid())
        accept(store, domain, [_jobs(1, 1)[0] | {"id": "next", "occurred_at": _at(size)}])
        with counted("next"):
            _publish(store, domain)
        with counted("verify"):
            if not verify(store, domain).ok:
                raise RuntimeError(f"the graph of {domain} differs from its evidence")
        with counted("forget"):
            forget(store, domain, "episode:e0", confirm=True)
    return figures


def _in_child(function: Callable[..., Any], *arguments: object) -> Any:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as child:
        return child.submit(function, *arguments).result()


def _worker_peak(count: int) -> int:
    """In MB, of one worker that takes the messages through every stage, with a scripted model."""
    episodes = [each | {"entities": []} for each in _messages(count)]
    with serving() as url, scratch_store(openai_base_url=url) as store, workers(store) as started:
        timed_ingest(store, "long", episodes)
        return _peak_mb(started[0].pid)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", nargs="+", choices=list(CASES), default=list(CASES))
    parser.add_argument("--scale", type=float, default=1, help="the share of each limit to run")
    arguments = parser.parse_args()
    print(f"CPU seconds on {os.cpu_count()} cores. `forget` takes the oldest episode.")
    for case in arguments.cases:
        full = int(CASES[case].size * arguments.scale)
        with scratch_store() as store:
            for statistics in ("fresh", "analysed"):
                for size in (full // 10, full):
                    domain = f"{statistics}-{size}"
                    _in_child(_accept, store.settings, domain, case, size)
                    if statistics == "analysed":
                        with store.database.autocommit() as tx:
                            tx.run("ANALYZE")
                    figures = _in_child(_measure, store.settings, domain, size)
                    shown = "  ".join(f"{name} {value:.2f}" for name, value in figures.items())
                    print(f"{case:12} {size:7,} {statistics:8}  {shown}", flush=True)
        if case == "messages":
            print(f"{case:12} {full:7,} extracted by a worker: peak MB {_worker_peak(full)}")


if __name__ == "__main__":
    main()
