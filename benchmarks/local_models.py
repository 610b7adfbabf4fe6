"""Speed and memory of the local models: python benchmarks/local_models.py LABELLED_FILE"""

import resource
import sys
import time
from datetime import UTC, datetime
from pathlib import Path

from epigraph.operations.labels import Example, read_examples
from epigraph.providers.local_embedder import LocalEmbedder
from epigraph.providers.local_extractor import LocalExtractor
from epigraph.rules.chunking import Chunk, parts_of
from epigraph.rules.vocabulary import Vocabulary


def measure(name: str, run, chunks: list[Chunk]) -> None:
    """In processor seconds too, which other work on the machine changes less."""
    started = time.perf_counter()
    run(chunks[:1])
    loaded, spent = time.perf_counter(), time.process_time()
    run(chunks)
    seconds, spent = time.perf_counter() - loaded, time.process_time() - spent
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    megabytes = peak >> (20 if sys.platform == "darwin" else 10)
    print(
        f"{name}: loads in {loaded - started:.1f} s, then {len(chunks) / seconds:.0f} texts/s "
        f"({1000 * spent / len(chunks):.1f} ms of processor each); peak so far {megabytes} MB"
    )


def main() -> None:
    chunks = []
    for example in read_examples(Path(sys.argv[1])):
        if not isinstance(example, Example):
            sys.exit(str(example))
        chunks.append(Chunk(tuple(parts_of(example.episode, datetime.now(UTC)))))
    extractor, embedder, vocabulary = LocalExtractor(), LocalEmbedder(), Vocabulary()
    measure("extractor", lambda some: [extractor.extract(c, vocabulary) for c in some], chunks)
    measure("embedder", lambda some: embedder.embed([chunk.text for chunk in some]), chunks)


if __name__ == "__main__":
    main()
