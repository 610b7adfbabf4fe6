"""How long a profile takes for a person with very many facts."""

import argparse
import random
import statistics
import time

from benchmarks.harness import scratch_store, timed_ingest, workers
from epigraph.profile.profile import profile_of
from tests.support.workload import word

_OWNER = "Odile Varga"
_RELATIONS = ("LIKES", "DISLIKES", "OWNS", "KNOWS", "ATTENDED", "ALLERGIC_TO", "INSTRUCTS", "USES")
_FACTS_AN_EPISODE = 20


def _episode(number: int) -> dict:
    rng = random.Random(number)
    facts = [
        {"source": _OWNER, "relation": rng.choice(_RELATIONS), "target": word(rng, 5)}
        for _ in range(_FACTS_AN_EPISODE)
    ]
    entities = [{"name": _OWNER, "type": "Person"}]
    return {"occurred_at": 1_600_000_000 + number * 3600, "entities": entities, "facts": facts}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--facts", type=int, default=10_000)
    count = parser.parse_args().facts
    with scratch_store() as store:
        with workers(store):
            timed_ingest(store, "user", [_episode(n) for n in range(count // _FACTS_AN_EPISODE)])
        for when in ("before", "after"):
            spans = []
            for _ in range(100):
                began = time.perf_counter()
                profile = profile_of(store, "user", _OWNER)
                spans.append((time.perf_counter() - began) * 1000)
            print(
                f"{count:,} facts, {when} ANALYZE: {profile.tokens} tokens, median "
                f"{statistics.median(spans):.0f} ms, p95 {sorted(spans)[94]:.0f} ms"
            )
            with store.database.autocommit() as tx:
                tx.run("ANALYZE")


if __name__ == "__main__":
    main()
