"""The long form of the chaos test."""

import argparse
import sys
import tempfile
from pathlib import Path

from tests.support import chaos


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--episodes", type=int, default=5000)
    parser.add_argument("--domains", type=int, default=1)
    parser.add_argument("--rounds", type=int, default=4)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    if not 1 <= args.domains <= args.episodes:
        parser.error("--domains must be from 1 to the number of episodes")
    with tempfile.TemporaryDirectory(prefix="epigraph-chaos-") as folder:
        home = Path(folder) / "home"
        outcome = chaos.run(home, args.episodes, args.rounds, args.seed, args.domains)
    print(f"Faults: {dict(outcome.faults)}")
    print(f"Episodes: {outcome.counts}")
    print(f"Graphs of {args.domains:,} domain(s): {dict(outcome.sizes)}")
    print(
        f"Batches: {outcome.batches:,}, with {outcome.batched_replies:,} replies stored. "
        f"Stray: {outcome.stray_batches}. Files left: {outcome.files_left}."
    )
    print(f"verify found differences in: {', '.join(outcome.unverified) or 'none'}.")
    print(f"Unlike the calm run's: {', '.join(outcome.different) or 'none'}.")
    flaws = (outcome.different, outcome.unverified, outcome.stray_batches, outcome.files_left)
    if any(flaws) or outcome.counts.done != args.episodes or not outcome.batched_replies:
        sys.exit(1)


if __name__ == "__main__":
    main()
