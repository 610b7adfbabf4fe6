"""Speed and memory of the local extractor and embedder, on a long chat.

python -m benchmarks.local_models [--kilobytes N] [--locomo FILE]

The default text is the chat sets, where nearly every message states a fact: the slowest kind.
A LoCoMo file gives ordinary conversation.
"""

import argparse
import json
import resource
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime
from itertools import cycle
from pathlib import Path

from epigraph.extraction.local import LocalExtractor
from epigraph.model.chunks import Chunk, Turn, chunk_at, cut
from epigraph.model.domain_settings import DomainSettings
from epigraph.model.episode import Speaker
from epigraph.providers.local_embedder import LocalEmbedder


def messages(locomo: Path | None) -> Iterator[dict[str, str]]:
    if locomo:
        for sample in json.loads(locomo.read_text(encoding="utf-8")):
            for sitting in sample["conversation"].values():
                yield from sitting if isinstance(sitting, list) else ()
        return
    for path in sorted(Path(__file__).with_name("data").glob("chat_*.jsonl")):
        for line in path.read_text(encoding="utf-8").splitlines():
            yield from json.loads(line).get("messages", ())


def transcript(locomo: Path | None, characters: int) -> list[Turn]:
    turns, now = [], datetime.now(UTC)
    for message in cycle(messages(locomo)):
        turns.append(Turn(message["text"], now, Speaker(name=message["speaker"])))
        characters -= len(message["text"])
        if characters <= 0:
            break
    return turns


def measure(name: str, run: Callable[[Chunk], object], chunks: Sequence[Chunk]) -> None:
    """In processor seconds too, which other work on the machine changes less."""
    started = time.perf_counter()
    run(Chunk(chunks[0].turns[:1]))
    loaded, spent = time.perf_counter(), time.process_time()
    for chunk in chunks:
        run(chunk)
    seconds, spent = time.perf_counter() - loaded, time.process_time() - spent
    turns = [turn for chunk in chunks for turn in chunk.turns]
    megabytes = sum(len(turn.text) for turn in turns) / 1e6
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    print(
        f"{name}: loads in {loaded - started:.1f} s, then {len(turns) / seconds:.0f} messages/s, "
        f"{seconds / megabytes:.0f} s a MB ({spent / megabytes:.0f} s of processor); "
        f"peak so far {peak >> (20 if sys.platform == 'darwin' else 10)} MB"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kilobytes", type=int, default=200)
    parser.add_argument("--locomo", type=Path)
    arguments = parser.parse_args()
    turns, settings = transcript(arguments.locomo, arguments.kilobytes * 1000), DomainSettings()
    chunks = [chunk_at(turns, spans) for spans in cut(turns, settings.chunk_tokens)]
    extractor, embedder = LocalExtractor(), LocalEmbedder()
    measure("extractor", lambda chunk: extractor.extract(chunk, settings.vocabulary), chunks)
    measure("embedder", lambda chunk: embedder.embed([turn.line for turn in chunk.turns]), chunks)


if __name__ == "__main__":
    main()
