"""Accuracy of the configured extractor on KnowledgeNet and on the model-labelled chat sets.

python -m benchmarks.extraction KNOWLEDGENET_FOLDER

The folder holds `named.jsonl`, in the form that `epigraph eval` reads, and `facts.jsonl`, whose
rows have `doc`, `sentence`, `property`, `subject` and `object`. The sentences that only
`facts.jsonl` has are halved by document: even numbers are for tuning, odd ones are held out.
"""

import argparse
import json
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from epigraph.extraction.choice import extractor_for
from epigraph.extraction.evaluation import evaluate
from epigraph.extraction.labels import Example, read_examples
from epigraph.model.domain_settings import DomainSettings
from epigraph.settings import load_settings

CHAT = Path(__file__).parent / "data"
# Each property's relation, and whether that runs from the object to the subject.
RELATIONS = {
    "EMPLOYEE_OR_MEMBER_OF": ("WORKS_AT", False),
    "PLACE_OF_RESIDENCE": ("LIVES_IN", False),
    "SPOUSE": ("SPOUSE_OF", False),
    "PLACE_OF_BIRTH": ("BORN_IN", False),
    "EDUCATED_AT": ("STUDIED_AT", False),
    "CHILD_OF": ("PARENT_OF", True),
    "FOUNDED_BY": ("FOUNDED", True),
}
PRONOUN = re.compile(r"\b(?:he|she|his|her|him)\b", re.IGNORECASE)
STAND_IN = "Robin Ashby"


def further_sentences(folder: Path, parity: int) -> Iterator[dict[str, Any]]:
    """Labelled sentences beyond `named.jsonl`, with a name put in for a lone "he" or "she"."""
    named = {row["sentence"] for row in rows(folder / "named.jsonl")}
    labels: dict[tuple[str, str], set[tuple[str, str]]] = defaultdict(set)
    for row in rows(folder / "facts.jsonl"):
        is_new = row["sentence"] not in named and int(row["doc"]) % 2 == parity
        if is_new and row["property"] in RELATIONS:
            pairs = labels[row["sentence"], row["property"]]
            pairs.update([(row["subject"], row["object"])] if row["subject"] else [])
    for (sentence, property_), pairs in labels.items():
        pronoun = PRONOUN.search(sentence)
        if pronoun and pronoun[0] in ("He", "She"):
            sentence = PRONOUN.sub(STAND_IN, sentence, count=1)
            pairs = {(PRONOUN.sub(STAND_IN, a), PRONOUN.sub(STAND_IN, b)) for a, b in pairs}
        if all(is_name(end) for pair in pairs for end in pair):
            relation, is_inverse = RELATIONS[property_]
            ordered = sorted(pair[::-1] if is_inverse else pair for pair in pairs)
            yield {"sentence": sentence, "relation": relation, "pairs": ordered}


def is_name(label: str) -> bool:
    is_pronoun = PRONOUN.fullmatch(label) or label in ("I", "My", "We", "Our", "They", "Their")
    return not (label.islower() or is_pronoun)


def rows(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def report(title: str, path: Path) -> None:
    examples = []
    for example in read_examples(path):
        if not isinstance(example, Example):
            raise SystemExit(str(example))
        examples.append(example)
    result = evaluate(examples, extractor_for(load_settings()), DomainSettings())
    print(f"{title}: {len(examples)} examples, {len(result.failures)} failed")
    by_relation = sorted(result.relations.items()) if examples[0].relation else []
    for name, score in [*by_relation, ("all", result.total)]:
        print(
            f"  {name:<11} precision {score.precision or 0:.2f} ({score.right}/{score.extracted})"
            f"  recall {score.recall or 0:.2f} ({score.found}/{score.labelled})"
        )
    if result.timed:
        print(f"  times right for {result.timed_right} of {result.timed}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    report("KnowledgeNet, named", folder / "named.jsonl")
    with TemporaryDirectory() as scratch:
        for parity, title in enumerate(("tuning", "held out")):
            path = Path(scratch, "further.jsonl")
            path.write_text("\n".join(map(json.dumps, further_sentences(folder, parity))))
            report(f"KnowledgeNet, further sentences, {title}", path)
    report("Chat, tuning", CHAT / "chat_tuning.jsonl")
    report("Chat, held out", CHAT / "chat_held_out.jsonl")


if __name__ == "__main__":
    main()
