"""How much of LoCoMo's conversations the local extractor keeps, through the whole pipeline.

    python -m benchmarks.remembering PATH/locomo10.json PATH/observations.json

Each turn is an episode. A turn is worth keeping if one of LoCoMo's observations cites it. This
gives the share of those turns, and of the others, that are a source of some fact. `--sample N`
also prints that many facts at random, each with its turn, to be labelled true or false.
"""

import argparse
import json
import random
import re
from pathlib import Path

from benchmarks.harness import scratch_store, workers
from benchmarks.locomo import episodes_of
from epigraph.intake.accept import accept
from epigraph.intake.progress import EpisodeSet
from epigraph.intake.wait import wait_for
from epigraph.interchange.export import export
from epigraph.model.vocabulary import TIE


def report(title, turns, worth_keeping, sources):
    shares = [
        f"{len(group & sources) / len(group):.3f} of {len(group)} {name}"
        for name, group in (("worth keeping", worth_keeping), ("others", turns - worth_keeping))
    ]
    print(f"{title:10} {', '.join(shares)}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("conversations", type=Path, help="LoCoMo's JSON file, or part of its list")
    parser.add_argument("observations", type=Path, help="each conversation's, by its `sample_id`")
    parser.add_argument("--only", nargs="+", metavar="SAMPLE_ID")
    parser.add_argument("--sample", type=int, default=0, metavar="N")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    observations = json.loads(arguments.observations.read_text())
    texts, worth_keeping, sources, worded = {}, set(), set(), []
    with scratch_store() as store, workers(store, 1):
        for sample in json.loads(arguments.conversations.read_text()):
            name = sample["sample_id"]
            if arguments.only and name not in arguments.only:
                continue
            episodes = list(episodes_of(sample["conversation"]))
            accept(store, name, episodes, is_bulk=True)
            if failures := wait_for(store, name, EpisodeSet()).failures:
                raise SystemExit(str(failures))
            own = {(name, each["id"]): each["messages"][0] for each in episodes}
            cited = re.findall(r"D\d+:\d+", json.dumps(observations[name]))
            texts |= own
            worth_keeping |= {(name, turn) for turn in cited} & own.keys()
            for fact in export(store, name)["facts"]:
                if fact["kind"] != TIE:
                    sources |= {(name, turn) for turn in fact["episodes"]}
                    worded.append((fact["fact"], [texts[name, turn] for turn in fact["episodes"]]))
            report(name, set(own), worth_keeping & own.keys(), sources)
    report("all", set(texts), worth_keeping, sources)
    print(f"{len(worded)} facts")
    worded.sort(key=lambda each: each[0])
    sample = random.Random(arguments.seed).sample(worded, arguments.sample)
    for number, (wording, turns) in enumerate(sample, 1):
        print(f"\n{number}. {wording}")
        for turn in turns:
            print(f"   {turn['speaker']}: {turn['text']}")


if __name__ == "__main__":
    main()
