"""Pairwise precision and recall of identity, before and after review, on labelled people.

python -m benchmarks.identity dataset1.csv fake_1000.csv [--authors SEED] [--splink PYTHON]

It reads FEBRL's files and Splink's fake_1000, and invents commit authors from a seed.
PYTHON is an interpreter that has Splink.
"""

import argparse
import csv
import json
import subprocess
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.harness import scratch_store, workers
from epigraph.domains.settings import configure
from epigraph.errors import Conflict, NotFound
from epigraph.graph.verification import verify
from epigraph.intake.accept import accept
from epigraph.intake.progress import EpisodeSet
from epigraph.intake.wait import wait_for
from epigraph.interchange.export import export
from epigraph.review.candidates import CandidateFilter, list_candidates
from epigraph.review.merges import decide
from epigraph.storage.store import Store
from tests.support.authors import authors

PEOPLE = CandidateFilter(type="Person")


class Row(NamedTuple):
    person: str
    given: str
    surname: str
    born: str
    home: str
    email: str


def read_rows(path: Path) -> list[Row]:
    """Rows with no name at all are left out."""
    with path.open(newline="", encoding="utf-8") as file:
        records = list(csv.DictReader(file, skipinitialspace=True))
    rows = [
        Row(
            r["rec_id"].split("-")[1],
            r["given_name"],
            r["surname"],
            r["date_of_birth"],
            r["suburb"],
            "",
        )
        if "rec_id" in r
        else Row(r["cluster"], r["first_name"], r["surname"], r["dob"], r["city"], r["email"])
        for r in records
    ]
    return [row._replace(born=_valid_date(row.born)) for row in rows if row.given or row.surname]


def _valid_date(text: str) -> str:
    try:
        return date.fromisoformat(text).isoformat()
    except ValueError:
        return ""


def episode(number: int, row: Row) -> dict[str, Any]:
    name = f"{row.given} {row.surname}".strip()
    entities = [{"key": "person", "name": name, "type": "Person", "email": row.email or None}]
    entities += [{"key": "home", "name": row.home, "type": "Location"}] if row.home else []
    targets = {"BORN_ON": row.born, "LIVES_IN": row.home and "home"}
    facts = [{"source": "person", "relation": r, "target": t} for r, t in targets.items() if t]
    return {"id": str(number), "occurred_at": "2024-01-01", "entities": entities, "facts": facts}


def score(rows: Sequence[Row], labels: Sequence[Hashable]) -> str:
    def pairs(items: Any) -> int:
        return sum(count * (count - 1) // 2 for count in Counter(items).values())

    people = [row.person for row in rows]
    right, made, true = pairs(zip(people, labels, strict=True)), pairs(labels), pairs(people)
    precision, recall = right / max(made, 1), right / true
    return f"precision {precision:.4f}  recall {recall:.3f}  ({made - right} false pairs)"


def entity_of_rows(store: Store, domain: str) -> list[str]:
    people = (each for each in export(store, domain)["entities"] if each["type"] == "Person")
    found = {int(number): entity["id"] for entity in people for number in entity["episodes"]}
    return [found[number] for number in range(len(found))]


def review(store: Store, domain: str, rows: Sequence[Row]) -> int:
    """Judges every candidate between people by the labels. Returns how many there were."""
    seen: set[str] = set()
    while pending := list_candidates(store, domain, PEOPLE, limit=None).candidates:
        seen.update(candidate.id for candidate in pending)
        people = defaultdict(list)
        for row, entity_id in zip(rows, entity_of_rows(store, domain), strict=True):
            people[entity_id].append(row.person)
        truth = {entity: Counter(held).most_common(1)[0][0] for entity, held in people.items()}
        # A decision may change the other candidates of its entities, so those wait for a round.
        touched: set[str] = set()
        for each in pending:
            if touched.isdisjoint((each.a, each.b)):
                touched.update((each.a, each.b))
                with suppress(Conflict, NotFound):  # Settled by an earlier decision.
                    is_same = truth[each.a] == truth[each.b]
                    decide(store, domain, each.id, "accept" if is_same else "reject")
    return len(seen)


def splink_labels(python: str, rows: Sequence[Row]) -> list[int]:
    script = Path(__file__).with_name("identity_splink.py")
    records = json.dumps(
        [{k: v or None for k, v in r._asdict().items() if k != "person"} for r in rows]
    )
    done = subprocess.run(
        [python, "-I", script], input=records, stdout=subprocess.PIPE, text=True, check=True
    )
    labels: list[int] = json.loads(done.stdout.splitlines()[-1])
    return labels


def measure(store: Store, domain: str, rows: Sequence[Row]) -> None:
    accept(store, domain, [episode(n, row) for n, row in enumerate(rows)], is_bulk=True)
    progress = wait_for(store, domain, EpisodeSet(None), timeout=1800)
    if progress.failures or progress.episodes.unfinished:
        raise RuntimeError(progress)
    print(f"  automatic  {score(rows, entity_of_rows(store, domain))}", flush=True)
    raised = list_candidates(store, domain, PEOPLE).total
    places = list_candidates(store, domain).total - raised
    seen = review(store, domain, rows)
    print(f"  reviewed   {score(rows, entity_of_rows(store, domain))}")
    print(f"  candidates {raised} of people ({seen} by the end of review), {places} of places")
    print(f"  verified   {verify(store, domain).ok}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--authors", type=int, nargs="*", default=[], metavar="SEED")
    parser.add_argument("--settings", type=json.loads, default={}, metavar="JSON")
    parser.add_argument("--splink", metavar="PYTHON")
    arguments = parser.parse_args()
    sets = {path.name: read_rows(path) for path in arguments.files} | {
        f"authors {seed}": [Row(str(a.person), a.name, "", "", "", a.email) for a in authors(seed)]
        for seed in arguments.authors
    }
    with scratch_store() as store, workers(store):
        for number, (name, rows) in enumerate(sets.items()):
            print(f"{name}: {len(rows)} rows", flush=True)
            configure(store, f"file-{number}", arguments.settings, whole=False)
            measure(store, f"file-{number}", rows)
            if arguments.splink:
                print(f"  Splink     {score(rows, splink_labels(arguments.splink, rows))}")


if __name__ == "__main__":
    main()
