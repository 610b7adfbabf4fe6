"""Epigraph beside Graphiti and Hindsight, on one workload and one scripted model.

FOLDER holds that workload (`workload.py`), the model (`scripted_server.py`) and `run`, which
installs a peer, runs it and prints one JSON line.
"""

import argparse
import importlib
import json
import subprocess
import sys
from pathlib import Path
from urllib.request import urlopen

from benchmarks.harness import timed_ingest
from benchmarks.model_server import serving
from benchmarks.throughput import TWO_WORKERS, fleet
from epigraph.interchange.export import export

PEERS = {
    "Graphiti, bulk of 50": "graphiti ingest --bulk 50",
    "Hindsight, a document per episode": "hindsight --batch 25 --document-each --timeout 400",
}


def _ask(url: str, path: str, body: dict) -> dict:
    with urlopen(url.removesuffix("/v1") + path, json.dumps(body).encode()) as reply:
        return json.load(reply)


def _wrong_histories(graph: dict, truth: dict) -> int:
    """People whose jobs, with their starts and ends, are not exactly the true ones."""
    names = {entity["id"]: entity["name"] for entity in graph["entities"]}
    found = {person: [] for person in truth}
    for fact in graph["facts"]:
        if fact["relation"] == "WORKS_AT":
            job = (fact["valid_at"], fact["invalid_at"], names[fact["target"]])
            found[names[fact["source"]]].append(job)
    wrong = 0
    for person, jobs in truth.items():
        starts = [job.since.isoformat() for job in jobs]
        right = zip(starts, [*starts[1:], None], (job.object for job in jobs), strict=True)
        wrong += sorted(found[person]) != list(right)
    return wrong


def measure_epigraph(folder: Path, count: int) -> float:
    sys.path.insert(0, str(folder))
    sys.dont_write_bytecode = True
    workload = importlib.import_module("workload")
    given = workload.generate(count)
    episodes = [{"id": e.name, "occurred_at": e.at.isoformat(), "content": e.text} for e in given]
    command = [sys.executable, "-B", str(folder / "scripted_server.py")]
    with serving(command=command) as url, fleet(url, TWO_WORKERS) as store:
        _ask(url, "/reset", {"delay_ms": 0})
        rate = count / timed_ingest(store, "peers", episodes)
        calls = _ask(url, "/stats", {})["chat"]
        graph = export(store, "peers")
    longest = max(call["prompt_chars"] + call["schema_chars"] for call in calls)
    true_names = workload.entity_names(fact for episode in given for fact in episode.facts)
    print(
        f"Epigraph: {rate:.1f} episodes a second; {len(calls) / count:.2f} calls each, of at most "
        f"{longest:,} characters; {len(graph['entities'])} entities for {len(true_names)} names; "
        f"{_wrong_histories(graph, workload.job_histories(given))} wrong job histories"
    )
    return rate


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--episodes", type=int, default=2000)
    parser.add_argument("--alone", action="store_true", help="leave out the peers")
    parser.add_argument("--only", choices=("graphiti", "hindsight"), default="")
    args = parser.parse_args()
    own = measure_epigraph(args.folder, args.episodes)
    for name, arguments in {} if args.alone else PEERS.items():
        if not arguments.startswith(args.only):
            continue
        line = [args.folder / "run", *arguments.split(), "--episodes", str(args.episodes)]
        result = json.loads(subprocess.check_output(line, text=True).splitlines()[-1])
        rate = result["episodes_per_s"]
        print(f"{name}: {rate} episodes a second. Epigraph is {own / rate:.1f} times that.")


if __name__ == "__main__":
    main()
