"""Recall on LoCoMo's long conversations, with the local models.

    python -m benchmarks.locomo PATH/locomo10.json

Each conversation is ingested twice: with an episode a turn, and with an episode a sitting.
It measures the share of each question's evidence turns among the first ten episodes found, and
the share of each answer's words in a context of 300 tokens.
"""

import argparse
import json
import re
from collections import defaultdict
from datetime import UTC, datetime
from itertools import product
from pathlib import Path
from statistics import mean

from benchmarks.harness import scratch_store, workers
from epigraph.intake.accept import accept
from epigraph.intake.progress import EpisodeSet
from epigraph.intake.wait import wait_for
from epigraph.search.context import context_for
from epigraph.search.search import search

AT = 10
MAX_TOKENS = 300
CATEGORIES = {1: "several turns", 2: "time", 3: "open", 4: "one turn"}


def sittings_of(conversation):
    """Each sitting's name, time and messages by id. An image's caption is part of its message."""
    for name, turns in conversation.items():
        if isinstance(turns, list):
            written = conversation[f"{name}_date_time"]
            at = datetime.strptime(written, "%I:%M %p on %d %B, %Y").replace(tzinfo=UTC)
            messages = {
                turn["dia_id"]: {
                    "speaker": turn["speaker"],
                    "text": " ".join(filter(None, (turn["text"], turn.get("blip_caption")))),
                }
                for turn in turns
            }
            yield name, at.isoformat(), messages


def episodes_of(conversation, unit="turn", *, as_messages=True):
    """One for each turn, or for each sitting. Its thread is its sitting."""
    for sitting, at, messages in sittings_of(conversation):
        groups = {key: [message] for key, message in messages.items()}
        for key, own in (groups if unit == "turn" else {sitting: [*messages.values()]}).items():
            lines = "\n".join(f"{message['speaker']}: {message['text']}" for message in own)
            said = {"messages": own} if as_messages else {"content": lines}
            yield {"id": key, "thread": sitting, "occurred_at": at, **said}


def evidence_of(question):
    return set(re.findall(r"D\d+:\d+", " ".join(question["evidence"])))


def words_of(text):
    """Those of four letters or more, cut to five."""
    return {word[:5] for word in re.findall(r"\w{4,}", text.lower())}


def recalls(store, domain, sample):
    """For each question that has evidence: its category, and the share among the first found."""
    for question in sample["qa"]:
        if question["category"] in CATEGORIES and (evidence := evidence_of(question)):
            found = search(store, domain, question["question"], kind="episode", limit=AT)
            if found.notes:
                raise SystemExit(" ".join(found.notes))
            held = evidence & {hit.id for hit in found.results}
            yield question["category"], len(held) / len(evidence)


def answers(sample):
    """Questions with their answers' words: those in the evidence, and not in the question."""
    sittings = sittings_of(sample["conversation"])
    texts = {key: each["text"] for _, _, messages in sittings for key, each in messages.items()}
    for question in sample["qa"]:
        if question["category"] in (1, 4):
            evidence = words_of(" ".join(texts.get(key, "") for key in evidence_of(question)))
            words = words_of(str(question["answer"])) & evidence - words_of(question["question"])
            if words:
                yield question, words


def answer_shares(store, domain, sample):
    for question, words in answers(sample):
        context = context_for(store, domain, question["question"], max_tokens=MAX_TOKENS)
        if context.notes:
            raise SystemExit(" ".join(context.notes))
        yield question["category"], len(words & words_of(context.text)) / len(words)


def report(store, samples):
    for title, unit, measure in (
        (f"Evidence in the first {AT} hits, an episode a turn", "turn", recalls),
        ("Answers' words in the context, an episode a turn", "turn", answer_shares),
        ("Answers' words in the context, an episode a sitting", "sitting", answer_shares),
    ):
        groups = defaultdict(list)
        for sample in samples:
            name = sample["sample_id"]
            for category, share in measure(store, f"{name}-{unit}", sample):
                for group in (name, f"kind of question: {CATEGORIES[category]}", "overall"):
                    groups[group].append(share)
        print(title)
        for group, found in sorted(groups.items()):
            print(f"  {group:35} {mean(found):.3f}  ({len(found)} questions)", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("path", type=Path, help="LoCoMo's JSON file, or a part of its list")
    parser.add_argument("--content", action="store_true", help='turns as "Speaker: text" content')
    arguments = parser.parse_args()
    samples = json.loads(arguments.path.read_text())
    with scratch_store(extractor="local", embedder="local") as store:
        with workers(store, 1):
            for sample, unit in product(samples, ("turn", "sitting")):
                domain, conversation = f"{sample['sample_id']}-{unit}", sample["conversation"]
                episodes = episodes_of(conversation, unit, as_messages=not arguments.content)
                accept(store, domain, episodes, is_bulk=True)
                wait_for(store, domain, EpisodeSet())
        report(store, samples)


if __name__ == "__main__":
    main()
