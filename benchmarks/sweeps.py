"""How a full sweep grows with the graph, also when thousands hold one phone number or one name."""

import argparse
import json
import random
from collections.abc import Iterator

from benchmarks.command import measured
from benchmarks.harness import scratch_store, timed_ingest, workers
from epigraph.fleet.processes import environment_of
from tests.support.workload import word

_PER_EPISODE = 20
_CROWD = 5000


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
            idle = measured(env, "sweep")
            full = measured(env, "sweep", "--full", "--json")
            # The command's start is no part of the growth.
            baseline = baseline or full.seconds - idle.seconds
            print(
                f"{title}: {json.loads(full.output)['entities_compared']:,} entities, loaded in "
                f"{loading:.0f} s. Idle sweep {idle.seconds:.2f} s; full {full.seconds:.1f} s "
                f"({(full.seconds - idle.seconds) / baseline:.1f} times), {full.peak_mb} MB",
                flush=True,
            )


if __name__ == "__main__":
    main()
