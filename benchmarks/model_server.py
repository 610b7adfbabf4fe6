"""The scripted provider in a process of its own, as a real one would be. It prints its address."""

import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from tests.support import workload
from tests.support.provider import Provider


@contextmanager
def serving(delay_ms: int = 0, command: Sequence[str] = ()) -> Iterator[str]:
    """Yields the base URL. `command` starts another server that takes `--delay-ms`."""
    own = [sys.executable, "-m", "benchmarks.model_server"]
    line = [*(command or own), "--delay-ms", str(delay_ms)]
    with subprocess.Popen(line, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield f"{server.stdout.readline().strip().removesuffix('/v1')}/v1"
        finally:
            server.kill()


def main() -> None:
    delay = int(sys.argv[-1]) / 1000
    provider = Provider()

    def answer(request):
        time.sleep(delay if request.is_chat else 0)
        return workload.flawless(request)

    provider.intercept = answer
    print(provider.url, flush=True)
    while True:
        time.sleep(10)
        provider.chat_calls.clear()
        provider.embedding_calls.clear()


if __name__ == "__main__":
    main()
