"""Whether an episode costs more in a large graph, or about a person who is named very often."""

import argparse
import random
import statistics
from collections.abc import Callable
from datetime import UTC, datetime, timedelta

from benchmarks.harness import scratch_store, timed_ingest, workers
from benchmarks.model_server import serving
from tests.support.workload import word

_MEASURED = 500
_REPEATS = 3
_LONE = 25

Episodes = Callable[[int, int], list[dict]]


def _episode(number: int, person: str, firm: str, others: list[str]) -> dict:
    return {
        "id": f"e{number}",
        "occurred_at": datetime(2015, 1, 1, tzinfo=UTC) + timedelta(hours=number),
        "entities": [
            {"name": firm, "type": "Company"},
            *({"name": name, "type": "Person"} for name in (person, *others)),
        ],
        "facts": [
            {"source": person, "relation": "WORKS_AT", "target": firm},
            *({"source": person, "relation": "KNOWS", "target": name} for name in others[:1]),
        ],
    }


def _person(number: int) -> str:
    rng = random.Random(number)
    return f"{word(rng, 3)} {word(rng, 5)}"


def many_entities(start: int, stop: int) -> list[dict]:
    """Each episode brings one new person, and names an earlier one and a firm."""
    return [
        _episode(n, _person(n), f"{word(random.Random(n % 100))} Works", [_person(n // 2 - 1)])
        for n in range(start, stop)
    ]


def one_busy_person(start: int, stop: int) -> list[dict]:
    """Each episode restates her job, which changes every 2,000, and names one of 50 friends."""
    return [
        _episode(n, "Odile Varga", f"Mill {n // 2000}", [_person(n % 50)])
        for n in range(start, stop)
    ]


def a_channel_each(start: int, stop: int) -> list[dict]:
    """She speaks in a new channel in every episode, as with a channel for each conversation."""
    speaker = {"name": "Odile Varga", "email": "odile@kiln.example"}
    return [
        _episode(n, "Odile Varga", "Kiln Row", [])
        | {"channel": f"chat:{n}", "messages": [{"speaker": speaker, "text": "Hello."}]}
        for n in range(start, stop)
    ]


def compare(
    name: str, episodes: Episodes, size: int, url: str | None, batch: int = _MEASURED
) -> None:
    """Times `batch` episodes at once, at a tenth of the size and at the size."""
    settings = {"openai_base_url": url} if url else {}
    costs, count = [], 0
    with scratch_store(**settings) as store, workers(store, 2):
        for target in (size // 10, size):
            timed_ingest(store, "growth", episodes(count, target))
            count = target + batch * (_LONE if batch == 1 else _REPEATS)
            starts = range(target, count, batch)
            spans = [timed_ingest(store, "growth", episodes(s, s + batch)) for s in starts]
            costs.append(statistics.median(spans) / batch * 1000)
    print(
        f"{name}: {costs[0]:.2f} ms an episode at {size // 10:,}, {costs[1]:.2f} ms at {size:,}, "
        f"which is {costs[1] / costs[0]:.2f} times"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--entities", type=int, default=100_000, help="0 leaves this one out")
    parser.add_argument("--mentions", type=int, default=50_000, help="0 leaves this one out")
    parser.add_argument("--channels", type=int, default=3000, help="0 leaves this one out")
    parser.add_argument("--no-vectors", action="store_true")
    args = parser.parse_args()
    with serving() as served:
        url = None if args.no_vectors else served
        if args.mentions:
            compare("Mentions of one person", one_busy_person, args.mentions, url)
        if args.channels:
            compare("Channels of one person", a_channel_each, args.channels, url, batch=1)
        if args.entities:
            compare("Entities", many_entities, args.entities, url)


if __name__ == "__main__":
    main()
