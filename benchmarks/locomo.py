"""Evidence recall at 10 on LoCoMo's long conversations, with the local models.

python -m benchmarks.locomo PATH/locomo10.json
"""

import argparse
import json
import re
from collections import defaultdict
from datetime import UTC, datetime
from pathlib import Path
from statistics import mean

from benchmarks.harness import scratch_store, workers
from epigraph.intake.accept import accept
from epigraph.intake.progress import EpisodeSet
from epigraph.intake.wait import wait_for
from epigraph.search.search import search

AT = 10
CATEGORIES = {1: "several turns", 2: "time", 3: "open", 4: "one turn"}


def episodes_of(conversation, *, as_messages=True):
    """One for each turn, with its image's caption. Its thread is its sitting."""
    for sitting, turns in conversation.items():
        if not isinstance(turns, list):
            continue
        written = conversation[f"{sitting}_date_time"]
        at = datetime.strptime(written, "%I:%M %p on %d %B, %Y").replace(tzinfo=UTC)
        for turn in turns:
            text = " ".join(filter(None, (turn["text"], turn.get("blip_caption"))))
            said = {"messages": [{"speaker": turn["speaker"], "text": text}]}
            yield {
                "id": turn["dia_id"],
                "thread": sitting,
                "occurred_at": at.isoformat(),
                **(said if as_messages else {"content": f"{turn['speaker']}: {text}"}),
            }


def recalls(store, domain, questions, kind):
    """For each question that has evidence: its category, and the share among the first found."""
    for question in questions:
        evidence = set(re.findall(r"D\d+:\d+", " ".join(question["evidence"])))
        if question["category"] in CATEGORIES and evidence:
            found = search(store, domain, question["question"], kind=kind, limit=AT * 2)
            if found.notes:
                raise SystemExit(" ".join(found.notes))
            episodes = dict.fromkeys(each for hit in found.results for each in hit.episodes)
            yield question["category"], len(evidence & set(list(episodes)[:AT])) / len(evidence)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("path", type=Path, help="LoCoMo's JSON file, or a part of its list")
    parser.add_argument("--content", action="store_true", help='turns as "Speaker: text" content')
    arguments = parser.parse_args()
    samples = json.loads(arguments.path.read_text())
    with scratch_store(extractor="local", embedder="local") as store:
        with workers(store, 1):
            for sample in samples:
                episodes = episodes_of(sample["conversation"], as_messages=not arguments.content)
                accept(store, sample["sample_id"], episodes, is_bulk=True)
                wait_for(store, sample["sample_id"], EpisodeSet())
        groups = defaultdict(list)
        for sample in samples:
            name = sample["sample_id"]
            for category, recall in recalls(store, name, sample["qa"], "episode"):
                for group in (name, f"kind of question: {CATEGORIES[category]}", "overall"):
                    groups[group].append(recall)
    for group, found in sorted(groups.items()):
        print(f"{group:35} {mean(found):.3f}  ({len(found)} questions)")


if __name__ == "__main__":
    main()
