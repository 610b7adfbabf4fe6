"""The long form of the chaos test."""

import argparse
import sys
import tempfile
from pathlib import Path

from tests.support import chaos


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--episodes", type=int, default=5000)
    parser.add_argument("--rounds", type=int, default=4)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="epigraph-chaos-") as folder:
        outcome = chaos.run(Path(folder) / "home", args.episodes, args.rounds, args.seed)
    is_same = outcome.graph == outcome.calm_graph
    print(f"Faults: {dict(outcome.faults)}")
    print(f"Episodes: {outcome.counts}")
    print(f"Graph: { {part: len(items) for part, items in outcome.graph.items()} }")
    print(f"verify is clean: {outcome.is_verified}. It equals the calm run's: {is_same}.")
    if not (is_same and outcome.is_verified and outcome.counts.done == args.episodes):
        sys.exit(1)


if __name__ == "__main__":
    main()
