"""The command itself: how soon it helps, gives a first result, and how it enqueues large files."""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable
from itertools import count, islice
from pathlib import Path

from epigraph.embedded import servers
from tests.support import workload

_COMMAND = Path(sys.executable).with_name("epigraph")
_EXAMPLE = Path(__file__).parents[1] / "examples" / "chat.jsonl"


def _run(home: Path, *args: object) -> tuple[float, int]:
    """Its seconds, and its peak memory in MB."""
    began = time.perf_counter()
    env = os.environ | {"EPIGRAPH_HOME": str(home)}
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = subprocess.Popen([_COMMAND, *map(str, args)], env=env, **quiet)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise RuntimeError(f"epigraph {args[0]} failed")
    return time.perf_counter() - began, usage.ru_maxrss >> (20 if sys.platform == "darwin" else 10)


def _enqueue(home: Path, name: str, episodes: Iterable[dict]) -> None:
    file, written = home.parent / f"{name}.jsonl", 0
    with file.open("w") as lines:
        for episode in episodes:
            written += 1
            print(json.dumps(episode), file=lines)
    seconds, peak = _run(home, "ingest", file, "--no-wait", "--domain", name)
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
            helps = [_run(home, "--help")[0] for _ in range(9)]
            print(f"--help: median {statistics.median(helps):.2f} s")
            first = _run(home, "ingest", _EXAMPLE)[0] + _run(home, "facts", "Dana Whitfield")[0]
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
