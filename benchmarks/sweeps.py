"""How a full sweep grows with the graph, also when thousands hold one phone number or one name."""

import argparse
import json
import random
import time
from collections.abc import Iterator
from statistics import median

from benchmarks.command import measured
from benchmarks.harness import scratch_store, timed_ingest, workers
from epigraph.pipeline.fleet.processes import environment_of
from epigraph.review.sweep import sweep
from tests.support.workload import word

_PER_EPISODE = 20
_CROWD = 5000
_REPEATS = 3


def _name(number: int) -> str:
    """From 2,744 given names, so that many share one."""
    rng = random.Random(number)
    surname = "".join(rng.choice("bdfgklmnprstvz") + rng.choice("aeiou") for _ in range(4))
    return f"{word(rng, 3)} {surname.title()}"


def _people(start: int, stop: int) -> Iterator[dict]:
    """One in fifty is the one before with a typo, so that there are candidates to find."""
    for n in range(start, stop):
        name = _name(n) if n % 50 else _name(n - 1)[:-1]
        yield {"name": name, "type": "Person", "email": f"p{n}@example.com"}


def _crowds() -> Iterator[dict]:
    for n in range(_CROWD):
        yield {"name": _name(-n - 10**7), "type": "Person", "phone": "+14155550100"}
        yield {"name": "Sam Idris", "type": "Person", "email": f"sam{n}@example.com"}


def _episodes(people: Iterator[dict]) -> list[dict]:
    listed = list(people)
    starts = range(0, len(listed), _PER_EPISODE)
    return [{"entities": listed[start : start + _PER_EPISODE]} for start in starts]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--entities", type=int, default=100_000)
    size = parser.parse_args().entities
    steps = {
        "A tenth": _people(0, size // 10),
        "All": _people(size // 10, size),
        f"With {_CROWD:,} more on one phone and {_CROWD:,} of one name": _crowds(),
    }
    with scratch_store() as store:
        env, baseline = environment_of(store), None
        for title, people in steps.items():
            with workers(store, 2):
                loading = timed_ingest(store, "general", _episodes(people))
            began = time.perf_counter()
            sweep(store, "general")
            idle = time.perf_counter() - began
            start = median(measured(env, "sweep").seconds for _ in range(_REPEATS))
            repeats = 1 if baseline else _REPEATS
            runs = [measured(env, "sweep", "--full", "--json") for _ in range(repeats)]
            # The command's start is no part of the growth.
            full = median(run.seconds for run in runs) - start
            baseline = baseline or full
            print(
                f"{title}: {json.loads(runs[0].output)['entities_compared']:,} entities, loaded in "
                f"{loading:.0f} s. Idle sweep {idle:.3f} s, or {start:.2f} s as a command; full "
                f"{full:.1f} s ({full / baseline:.1f} times), {max(r.peak_mb for r in runs)} MB",
                flush=True,
            )


if __name__ == "__main__":
    main()
