"""Prometheus metrics. All are read from Postgres, so any one API process tells of the fleet."""

from collections.abc import Collection, Iterator
from itertools import product

from prometheus_client import CollectorRegistry, Metric, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily
from prometheus_client.registry import Collector

from epigraph.storage import workers
from epigraph.storage.database import Transaction
from epigraph.storage.ledger import STAGES
from epigraph.storage.store import Store

_STATES = ("queued", "running", "done", "failed", "paused", "cancelled")
_QUANTILES = (0.5, 0.95, 0.99)
_OURS = "domain_id = ANY(%(ids)s::integer[])"


class _Gathered(Collector):
    def __init__(self, metrics: list[Metric]) -> None:
        self._metrics = metrics

    def collect(self) -> list[Metric]:
        return self._metrics


def render(store: Store, domains: Collection[str] | None = None) -> str:
    """With `domains`, it tells nothing of any other, nor of the fleet that they share."""
    with store.transaction(snapshot=True) as tx:
        rows = tx.all("SELECT id, name FROM epigraph.domains ORDER BY name")
        names = {number: name for number, name in rows if domains is None or name in domains}
        metrics = [*_queue(tx, names), *_latency(tx, names), *_totals(tx, names)]
        metrics += _fleet(tx) if domains is None else []
    registry = CollectorRegistry()
    registry.register(_Gathered(metrics))
    return generate_latest(registry).decode()


def _gauge(name: str, meaning: str, *labels: str) -> GaugeMetricFamily:
    return GaugeMetricFamily(f"epigraph_{name}", meaning, labels=labels)


def _counter(name: str, meaning: str, *labels: str) -> CounterMetricFamily:
    return CounterMetricFamily(f"epigraph_{name}", meaning, labels=labels)


def _queue(tx: Transaction, names: dict[int, str]) -> Iterator[Metric]:
    rows = tx.all(
        f"""SELECT domain_id, stage, state, count(*) AS episodes, count(error) AS errors,
            extract(epoch FROM now() - min(queued_at))::float AS age
        FROM epigraph.ledger WHERE {_OURS} GROUP BY 1, 2, 3""",
        ids=list(names),
    )
    episodes = _gauge("episodes", "Episodes by state.", "domain", "state")
    for (number, name), state in product(names.items(), _STATES):
        count = sum(row.episodes for row in rows if (row.domain_id, row.state) == (number, state))
        episodes.add_metric([name, state], count)
    labels = ("domain", "stage")
    depth = _gauge("queue_depth", "Episodes queued or running at a stage.", *labels)
    age = _gauge("queue_oldest_age_seconds", "How long the oldest of them has been in.", *labels)
    retrying = _gauge("retrying_episodes", "Those of them that met an error there.", *labels)
    failed = _gauge("failed_episodes", "Episodes that failed at a stage.", *labels)
    for (number, name), stage in product(names.items(), STAGES):
        here = [row for row in rows if (row.domain_id, row.stage) == (number, stage)]
        moving = [row for row in here if row.state in ("queued", "running")]
        depth.add_metric([name, stage], sum(row.episodes for row in moving))
        age.add_metric([name, stage], max((row.age for row in moving), default=0))
        retrying.add_metric([name, stage], sum(row.errors for row in moving))
        failed.add_metric([name, stage], sum(r.episodes for r in here if r.state == "failed"))
    yield from (episodes, depth, age, retrying, failed)


def _latency(tx: Transaction, names: dict[int, str]) -> Iterator[Metric]:
    meaning = "From queued to done, for episodes done in the last five minutes."
    latency = _gauge("episode_latency_seconds", meaning, "domain", "lane", "quantile")
    for number, is_bulk, seconds in tx.all(
        f"""SELECT domain_id, is_bulk, percentile_cont(%(quantiles)s::float[])
            WITHIN GROUP (ORDER BY extract(epoch FROM finished_at - queued_at))
        FROM epigraph.ledger WHERE {_OURS} AND finished_at > now() - interval '5 minutes'
        GROUP BY 1, 2""",
        ids=list(names),
        quantiles=list(_QUANTILES),
    ):
        for quantile, value in zip(_QUANTILES, seconds, strict=True):
            latency.add_metric([names[number], "bulk" if is_bulk else "live", str(quantile)], value)
    yield latency


def _totals(tx: Transaction, names: dict[int, str]) -> Iterator[Metric]:
    ids = list(names)
    calls = _counter("model_calls", "Extraction calls that were answered.", "domain")
    tokens = _counter("tokens", "Tokens spent.", "domain", "kind")
    for row in tx.all(f"SELECT * FROM epigraph.token_usage WHERE {_OURS}", ids=ids):
        calls.add_metric([names[row.domain_id]], row.calls)
        for kind in ("input", "output", "embedding"):
            tokens.add_metric([names[row.domain_id], kind], getattr(row, f"{kind}_tokens"))
    merges = _counter("merge_events", "Merges and reviewers' decisions.", "domain", "action")
    candidates = _gauge("merge_candidates", "Pairs in the review queue.", "domain", "status")
    upkeep = _gauge("backlog", "Things still to place, compare or embed.", "domain", "kind")
    for metric, table, column in (
        (merges, "entity_merge_events", "action"),
        (candidates, "entity_merge_candidates", "status"),
        (upkeep, "backlog", "kind"),
    ):
        query = f"SELECT domain_id, {column}, count(*) FROM epigraph.{table} WHERE {_OURS}"
        for number, label, count in tx.all(f"{query} GROUP BY 1, 2", ids=ids):
            metric.add_metric([names[number], label], count)
    yield from (calls, tokens, merges, candidates, upkeep)


def _fleet(tx: Transaction) -> Iterator[Metric]:
    fleet = workers.alive(tx)
    alive = _gauge("workers", "Live workers that run a stage.", "stage")
    paused = _gauge("paused_workers", "Those that have paused it, as for a bad key.", "stage")
    for stage in STAGES:
        alive.add_metric([stage], sum(stage in worker.stages for worker in fleet))
        paused.add_metric([stage], sum(stage in worker.notices for worker in fleet))
    yield from (alive, paused)
