"""How long a search takes in a large domain, apart from embedding the query."""

import argparse
import random
import statistics
import time
from itertools import accumulate

from benchmarks.forgetting import episode
from benchmarks.harness import scratch_store, timed_ingest, workers
from benchmarks.model_server import serving
from epigraph.search.embedding import query_embedder
from epigraph.search.search import Filters, search
from epigraph.storage.store import Store
from tests.support.workload import word

_DOMAIN = "searching"
_QUERIES = 100
_WORDS = [word(random.Random(n), 2 + n % 3).lower() for n in range(20_000)]
# As in real text, a word's frequency falls with its rank.
_WEIGHTS = list(accumulate(1 / (rank + 20) for rank in range(len(_WORDS))))


def note(number: int) -> dict:
    """The forgetting benchmark's episode, with 25 more words, a thread and a tag."""
    made = episode(number)
    words = random.Random(number).choices(_WORDS, cum_weights=_WEIGHTS, k=25)
    text = f"{made['content']} {' '.join(words)}."
    return made | {"content": text, "thread": f"t{number // 20}", "tags": [f"tag{number % 10}"]}


def cases(of: dict) -> dict[str, tuple[str, Filters]]:
    words, person = of["content"].rstrip(".").split()[-25:], of["entities"][0]["name"]
    three = " ".join(words[:3])
    return {
        "three words": (three, Filters()),
        "a question with a name": (f"What did {person} say about {words[0]}?", Filters()),
        "a phrase": (f'"{words[0]} {words[1]}"', Filters()),
        "in a tenth, by tag": (three, Filters(tags=of["tags"])),
        "in one thread": (three, Filters(thread=of["thread"])),
    }


def time_embedding(store: Store) -> list[float]:
    """Returns a list that gains the seconds of each query's embedding."""
    embedder, spent = query_embedder(store.settings), []
    embed = embedder.embed

    def timed(texts):
        began = time.perf_counter()
        reply = embed(texts)
        spent.append(time.perf_counter() - began)
        return reply

    embedder.embed = timed
    return spent


def measure(store: Store, size: int) -> None:
    embedding, spans = time_embedding(store), {}
    search(store, _DOMAIN, "warm up")
    for number in random.Random(1).sample(range(size), _QUERIES):
        for title, (query, filters) in cases(note(number)).items():
            began = time.perf_counter()
            found = search(store, _DOMAIN, query, filters=filters)
            spent = time.perf_counter() - began - embedding.pop()
            if found.notes or not found.results:
                raise RuntimeError(f"{query!r} gave {found}")
            for group in (title, "all"):
                spans.setdefault(group, []).append(spent * 1000)
    for title, spent in spans.items():
        p95 = statistics.quantiles(spent, n=20)[-1]
        print(f"  {title:24} median {statistics.median(spent):4.0f} ms, p95 {p95:4.0f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--episodes", type=int, default=100_000)
    size = parser.parse_args().episodes
    with serving() as url, scratch_store(openai_base_url=url) as store:
        with workers(store, 2):
            loading = timed_ingest(store, _DOMAIN, [note(number) for number in range(size)])
        with store.database.autocommit() as tx:
            tx.run("VACUUM ANALYZE")
        print(f"{size:,} episodes, loaded in {loading:.0f} s", flush=True)
        measure(store, size)


if __name__ == "__main__":
    main()
