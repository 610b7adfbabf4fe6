"""How long a POST of one episode takes with 16 clients, while the workers run a backfill."""

import argparse
import http.client
import json
import os
import random
import statistics
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from urllib.parse import urlsplit

from benchmarks.model_server import serving
from benchmarks.throughput import TWO_WORKERS, fleet
from epigraph.intake.accept import accept
from epigraph.pipeline.fleet.processes import environment_of
from epigraph.pipeline.status import status
from tests.support import workload

_CLIENTS = 16
_BACKFILL = 20_000


def post_each(url: str, pause: float, episodes: list[dict]) -> list[float]:
    """One client. Before each post it waits a random time, whose mean is `pause` seconds."""
    connection, spans = http.client.HTTPConnection(urlsplit(url).netloc), []
    for episode in episodes:
        time.sleep(random.uniform(0, 2 * pause))
        began = time.perf_counter()
        connection.request("POST", "/v1/domains/general/episodes", json.dumps(episode).encode())
        response = connection.getresponse()
        body = response.read()
        spans.append((time.perf_counter() - began) * 1000)
        if response.status != 202:
            raise RuntimeError(body)
    connection.close()
    return spans


def measure(url: str, pause: float, episodes: list[dict]) -> None:
    shares = [episodes[client::_CLIENTS] for client in range(_CLIENTS)]
    began = time.perf_counter()
    with ThreadPoolExecutor(_CLIENTS) as pool:
        spans = [span for own in pool.map(partial(post_each, url, pause), shares) for span in own]
    rate = len(spans) / (time.perf_counter() - began)
    print(
        f"Pausing {pause} s: {len(spans):,} posts at {rate:.0f} a second, "
        f"median {statistics.median(spans):.0f} ms, "
        f"p95 {statistics.quantiles(spans, n=20)[-1]:.0f} ms"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--posts", type=int, default=4000)
    count = parser.parse_args().posts
    backfill = workload.episodes(_BACKFILL)
    live = [each | {"id": f"live-{each['id']}"} for each in workload.episodes(count, seed=2)]
    command = [sys.executable, "-m", "epigraph", "api", "--port", "0", "--json"]
    with serving() as model, fleet(model, TWO_WORKERS) as store:
        env = os.environ | environment_of(store)
        # Linux shares the CPU out by session, and a service does not share its clients'.
        started = subprocess.Popen(command, env=env, stdout=subprocess.PIPE, start_new_session=True)
        with started as api:
            try:
                url = json.loads(api.stdout.readline())["url"]
                for start in range(0, _BACKFILL, 500):
                    accept(store, "general", backfill[start : start + 500], is_bulk=True)
                post_each(url, 0, [{"content": "Warm up."}])
                measure(url, 0.25, live[: count // 4])
                measure(url, 0, live[count // 4 :])
            finally:
                api.terminate()
        waiting = status(store, "general").episodes.unfinished
        print(f"Still on their way afterwards: {waiting:,} episodes")


if __name__ == "__main__":
    main()
