"""What forgetting one episode costs as a domain grows.

    python -m benchmarks.forgetting [--sizes 10000 100000] [--samples 60]

Episodes supply their facts and go through real workers. People and firms grow with the log, but
there are 50 towns, and one person is in every fifth episode. Each figure is for `forget` and the
sweep after it, with the workers stopped.
"""

import argparse
import hashlib
import random
import statistics
import time
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from typing import Any

from benchmarks.harness import scratch_store, workers
from epigraph.curation.forget import forget
from epigraph.graph import sweeps
from epigraph.intake.accept import accept
from epigraph.intake.progress import EpisodeSet
from epigraph.intake.wait import wait_for
from epigraph.storage import domains
from epigraph.storage.store import Store

DOMAIN = "forgetting"
_START = datetime(2020, 1, 1, tzinfo=UTC)
_BUSY_EVERY = 5
_PAGE = 1000


def _word(seed: str) -> str:
    letters = hashlib.sha256(seed.encode()).digest()
    return "".join("bdfgklmnprstvz"[b % 14] + "aeiou"[b // 14 % 5] for b in letters[:4]).title()


def episode(number: int) -> dict[str, Any]:
    draw = random.Random(number)
    is_busy = number % _BUSY_EVERY == 0
    who = -1 if is_busy else max(0, number // 10 - draw.randrange(200))
    person = f"{_word(f'given {who}')} {_word(f'surname {who}')}"
    # A person mostly says the same again, and now and then has moved.
    place = who if is_busy or draw.random() < 0.8 else who + 7
    relation, kind, target = draw.choice(
        [
            ("LIVES_IN", "Location", _word(f"town {place % 50}")),
            ("WORKS_AT", "Company", f"{_word(f'firm {place // 10}')} Works"),
        ]
    )
    return {
        "id": f"e{number}",
        "occurred_at": _START + timedelta(minutes=10 * number),
        "content": f"{person} wrote about {target} in note {number}.",
        "entities": [
            {"name": person, "type": "Person", "email": f"p{who}@example.com"},
            {"name": target, "type": kind},
        ],
        "facts": [{"source": person, "relation": relation, "target": target}],
    }


def grow(store: Store, start: int, end: int) -> None:
    with workers(store, 2):
        for first in range(start, end, _PAGE):
            page = map(episode, range(first, min(first + _PAGE, end)))
            accept(store, DOMAIN, page, is_bulk=True)
        if failures := wait_for(store, DOMAIN, EpisodeSet()).failures:
            raise RuntimeError(failures[0].reason)
    with store.database.autocommit() as tx:
        tx.run("VACUUM ANALYZE")


def milliseconds(store: Store, selectors: Iterable[str], hard: bool) -> list[float]:
    with store.transaction() as tx:
        domain_id = domains.require(tx, DOMAIN).id
    spent = []
    for selector in selectors:
        began = time.perf_counter()
        gone = forget(store, DOMAIN, selector, hard=hard, confirm=True).episodes
        sweeps.sweep(store, domain_id)
        spent.append(1000 * (time.perf_counter() - began))
        assert len(gone) == 1
    return spent


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--sizes", type=int, nargs="+", default=[10_000, 100_000])
    parser.add_argument("--samples", type=int, default=60)
    options = parser.parse_args()
    draw, used, held = random.Random(1), set[int](), 0
    baseline: dict[str, tuple[float, float]] = {}

    def some(among: Iterable[int]) -> list[str]:
        # The first episodes are left to the selector `oldest`.
        spared = options.samples * len(options.sizes)
        chosen = draw.sample([n for n in among if n >= spared and n not in used], options.samples)
        used.update(chosen)
        return [f"episode:e{number}" for number in chosen]

    print("episodes  case                    median ms  mean ms  worst ms  x median  x mean")
    with scratch_store() as store:
        for size in sorted(options.sizes):
            grow(store, held, size)
            held = size
            for case, selectors, hard in (
                ("soft", some(range(size)), False),
                ("hard", some(range(size)), True),
                ("hard, busiest person", some(range(0, size, _BUSY_EVERY)), True),
                ("soft, oldest", ["oldest"] * options.samples, False),
            ):
                spent = milliseconds(store, selectors, hard)
                median, mean = statistics.median(spent), statistics.fmean(spent)
                first_median, first_mean = baseline.setdefault(case, (median, mean))
                print(
                    f"{size:8,}  {case:22}  {median:9.1f}  {mean:7.1f}  {max(spent):8.1f}"
                    f"  {median / first_median:8.2f}  {mean / first_mean:6.2f}",
                    flush=True,
                )


if __name__ == "__main__":
    main()
