"""Prometheus metrics. All are read from Postgres, so any one API process tells of the fleet."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from typing import Literal

from prometheus_client import CollectorRegistry, Metric, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily
from prometheus_client.registry import Collector

from epigraph.storage import metric_rows, workers
from epigraph.storage.database import Transaction
from epigraph.storage.ledger import STAGES
from epigraph.storage.metric_rows import QUANTILES, TOTAL, Figures, Queue
from epigraph.storage.store import Store

Scope = Literal["domain", "fleet"]
# By domain id, the value of the label `domain`; a total has none.
_Labels = Mapping[int, list[str]]

_STATES = ("queued", "running", "done", "failed", "paused", "cancelled")


class _Gathered(Collector):
    def __init__(self, metrics: list[Metric]) -> None:
        self._metrics = metrics

    def collect(self) -> list[Metric]:
        return self._metrics


def render(store: Store, domains: Collection[str] | None = None, scope: Scope = "domain") -> str:
    """With `domains`, it tells nothing of any other, nor of the fleet that they share.

    The scope `fleet` gives the same metrics as totals, without the label `domain`.
    """
    is_total = scope == "fleet"
    with store.transaction(snapshot=True) as tx:
        names = {} if is_total and domains is None else metric_rows.domain_names(tx, domains)
        figures = Figures(tx, None if domains is None else list(names), is_total)
        labels = {TOTAL: []} if is_total else {key: [name] for key, name in names.items()}
        own = [] if is_total else ["domain"]
        queues = figures.queues()
        metrics = [*_latency(figures, labels, own), *_totals(figures, labels, own)]
        metrics += _fleet(tx) if domains is None else []
    registry = CollectorRegistry()
    registry.register(_Gathered(metrics))
    return "".join(_queue_lines(queues, labels)) + generate_latest(registry).decode()


def _gauge(name: str, meaning: str, *labels: str) -> GaugeMetricFamily:
    return GaugeMetricFamily(f"epigraph_{name}", meaning, labels=labels)


def _counter(name: str, meaning: str, *labels: str) -> CounterMetricFamily:
    return CounterMetricFamily(f"epigraph_{name}", meaning, labels=labels)


def _queue_lines(queues: list[Queue], labels: _Labels) -> Iterator[str]:
    """These have 34 series a domain, too many for the library to write within a scrape's timeout.

    A domain's name has no character that needs escaping.
    """
    in_state: Counter[tuple[int, str]] = Counter()
    moving, errors, failures = Counter(in_state), Counter(in_state), Counter(in_state)
    oldest: dict[tuple[int, str], float] = {}
    for row in queues:
        place = row.domain_id, row.stage
        in_state[row.domain_id, row.state] += row.episodes
        if row.state in ("queued", "running"):
            moving[place] += row.episodes
            errors[place] += row.errors
            oldest[place] = max(row.age, oldest.get(place, 0))
        elif row.state == "failed":
            failures[place] += row.episodes
    for name, meaning, label, values in (
        ("episodes", "Episodes by state.", "state", in_state),
        ("queue_depth", "Episodes queued or running at a stage.", "stage", moving),
        ("queue_oldest_age_seconds", "How long the oldest of them has been in.", "stage", oldest),
        ("retrying_episodes", "Those of them that met an error there.", "stage", errors),
        ("failed_episodes", "Episodes that failed at a stage.", "stage", failures),
    ):
        yield f"# HELP epigraph_{name} {meaning}\n# TYPE epigraph_{name} gauge\n"
        for key, domain in labels.items():
            start = f'epigraph_{name}{{domain="{domain[0]}",' if domain else f"epigraph_{name}{{"
            for each in _STATES if label == "state" else STAGES:
                yield f'{start}{label}="{each}"}} {float(values.get((key, each), 0))}\n'


def _latency(figures: Figures, labels: _Labels, own: list[str]) -> Iterator[Metric]:
    meaning = "From queued to done, for episodes done in the last five minutes."
    latency = _gauge("episode_latency_seconds", meaning, *own, "lane", "quantile")
    for row in figures.latencies():
        lane = "bulk" if row.is_bulk else "live"
        for quantile, value in zip(QUANTILES, row.seconds, strict=True):
            latency.add_metric([*labels[row.domain_id], lane, str(quantile)], value)
    yield latency


def _totals(figures: Figures, labels: _Labels, own: list[str]) -> Iterator[Metric]:
    calls = _counter("model_calls", "Extraction calls that were answered.", *own)
    tokens = _counter("tokens", "Tokens spent.", *own, "kind")
    for row in figures.usage():
        calls.add_metric(labels[row.domain_id], row.calls)
        for kind in ("input", "output", "embedding"):
            tokens.add_metric([*labels[row.domain_id], kind], getattr(row, f"{kind}_tokens"))
    merges = _counter("merge_events", "Merges and reviewers' decisions.", *own, "action")
    candidates = _gauge("merge_candidates", "Pairs in the review queue.", *own, "status")
    upkeep = _gauge("backlog", "Things still to place, compare or embed.", *own, "kind")
    dropped = _gauge("dropped", "Things extracted, and left out by grounding.", *own, "cause")
    for metric, tallies in (
        (merges, figures.merge_events()),
        (candidates, figures.candidates()),
        (upkeep, figures.backlog()),
        (dropped, figures.dropped()),
    ):
        for tally in tallies:
            metric.add_metric([*labels[tally.domain_id], tally.label], tally.rows)
    yield from (calls, tokens, merges, candidates, upkeep, dropped)


def _fleet(tx: Transaction) -> Iterator[Metric]:
    fleet = workers.alive(tx)
    alive = _gauge("workers", "Live workers that run a stage.", "stage")
    paused = _gauge("paused_workers", "Those that have paused it, as for a bad key.", "stage")
    meaning = "How long the live workers have held a domain's lock for each episode."
    locked = _gauge("lock_seconds_per_episode", meaning, "stage")
    for stage in STAGES:
        alive.add_metric([stage], sum(stage in worker.stages for worker in fleet))
        paused.add_metric([stage], sum(stage in worker.notices for worker in fleet))
        uses = [worker.lock_use[stage] for worker in fleet if stage in worker.lock_use]
        if episodes := sum(count for _, count in uses):
            locked.add_metric([stage], sum(seconds for seconds, _ in uses) / episodes)
    yield from (alive, paused, locked)
