"""The command itself: how soon it helps, gives a first result, and how it enqueues large files."""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from itertools import count, islice
from pathlib import Path
from typing import NamedTuple

import psutil

from epigraph.embedded import servers
from tests.support import workload

_COMMAND = Path(sys.executable).with_name("epigraph")
_EXAMPLE = Path(__file__).parents[1] / "examples" / "chat.jsonl"


class Measured(NamedTuple):
    seconds: float
    peak_mb: int
    output: bytes


def measured(env: Mapping[str, str], *args: object) -> Measured:
    """Runs a command with these variables."""
    with tempfile.TemporaryFile() as errors:
        line, began = [_COMMAND, *map(str, args)], time.perf_counter()
        process = subprocess.Popen(
            line, env=os.environ | env, stdout=subprocess.PIPE, stderr=errors
        )
        peak, watched = 0, psutil.Process(process.pid)
        with ThreadPoolExecutor(1) as pool:
            # The kernel's own figure would count what this process held when it forked.
            ended = pool.submit(process.communicate)
            while not wait([ended], timeout=0.02).done:
                with suppress(psutil.NoSuchProcess):
                    peak = max(peak, watched.memory_info().rss)
        if process.returncode:
            errors.seek(0)
            raise RuntimeError(errors.read().decode())
    return Measured(time.perf_counter() - began, peak >> 20, ended.result()[0])


def _run(home: Path, *args: object) -> Measured:
    return measured({"EPIGRAPH_HOME": str(home)}, *args)


def _enqueue(home: Path, name: str, episodes: Iterable[dict]) -> None:
    file, written = home.parent / f"{name}.jsonl", 0
    with file.open("w") as lines:
        for episode in episodes:
            written += 1
            print(json.dumps(episode), file=lines)
    seconds, peak, _ = _run(home, "ingest", file, "--no-wait", "--domain", name)
    print(
        f"Enqueued {written:,} episodes ({file.stat().st_size / 1e6:,.0f} MB) in {seconds:.1f} s: "
        f"{written / seconds:,.0f} a second, with a peak of {peak} MB"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=1000, help="0 leaves the large file out")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="epigraph-bench-") as folder:
        home = Path(folder) / "home"
        try:
            helps = [_run(home, "--help").seconds for _ in range(9)]
            print(f"--help: median {statistics.median(helps):.2f} s")
            first = _run(home, "ingest", _EXAMPLE).seconds
            first += _run(home, "facts", "Dana Whitfield").seconds
            print(f"From a new home to the example's facts: {first:.1f} s")
            _enqueue(home, "short", workload.episodes(100_000))
            text = " ".join(episode["content"] for episode in workload.episodes(100))[:10_000]
            long = ({"id": f"e{number}", "content": f"{number} {text}"} for number in count())
            if args.megabytes:
                _enqueue(home, "long", islice(long, args.megabytes * 100))
        finally:
            servers.down(home)


if __name__ == "__main__":
    main()
