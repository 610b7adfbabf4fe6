"""The figures behind the Prometheus metrics, by domain or in total."""

from collections.abc import Collection
from datetime import timedelta
from typing import Any, NamedTuple

from sqlalchemy import BigInteger, Float, Integer, Select, Table, any_, cast, func, select
from sqlalchemy.dialects.postgresql import ARRAY

from epigraph.storage.database import Transaction
from epigraph.storage.results import Spending
from epigraph.storage.tables.domains import token_usage
from epigraph.storage.tables.extractions import dropped
from epigraph.storage.tables.identity import entity_merge_candidates, entity_merge_events
from epigraph.storage.tables.ledger import backlog, ledger

QUANTILES = (0.5, 0.95, 0.99)
# Stands for the domain in a total.
TOTAL = 0


class Queue(NamedTuple):
    domain_id: int
    stage: str
    state: str
    episodes: int
    errors: int
    age: float


class Latency(NamedTuple):
    domain_id: int
    is_bulk: bool
    seconds: list[float]


class Usage(NamedTuple):
    domain_id: int
    calls: int
    input_tokens: int
    output_tokens: int
    embedding_tokens: int
    cached_tokens: int
    batch_input_tokens: int
    batch_cached_tokens: int
    batch_output_tokens: int


class Tally(NamedTuple):
    domain_id: int
    label: str
    rows: int


def domain_names(tx: Transaction, names: Collection[str] | None) -> dict[int, str]:
    """By id: of these domains, or of all."""
    return tx.mapping(
        """SELECT id, name FROM epigraph.domains
        WHERE %(names)s::text[] IS NULL OR name = ANY(%(names)s::text[]) ORDER BY name""",
        names=None if names is None else set(names),
    )


class Figures(NamedTuple):
    """Of the domains with these ids, or of all."""

    tx: Transaction
    domain_ids: list[int] | None
    is_total: bool

    def _select(self, table: Table, keys: list[Any], *values: Any) -> Select[Any]:
        domain = table.c.domain_id
        shown = cast(TOTAL, Integer).label("domain_id") if self.is_total else domain
        query = select(shown, *keys, *values).select_from(table)
        if self.domain_ids is not None:
            query = query.where(domain == any_(cast(self.domain_ids, ARRAY(Integer))))
        return query.group_by(*keys, *([] if self.is_total else [domain]))

    def queues(self) -> list[Queue]:
        age = cast(func.extract("epoch", func.now() - func.min(ledger.c.queued_at)), Float)
        counts = func.count().label("episodes"), func.count(ledger.c.error).label("errors")
        query = self._select(ledger, [ledger.c.stage, ledger.c.state], *counts, age.label("age"))
        return self.tx.rows(Queue, query)

    def latencies(self) -> list[Latency]:
        taken = func.extract("epoch", ledger.c.finished_at - ledger.c.queued_at)
        seconds = func.percentile_cont(cast(list(QUANTILES), ARRAY(Float))).within_group(taken)
        query = self._select(ledger, [ledger.c.is_bulk], seconds.label("seconds"))
        is_recent = ledger.c.finished_at > func.now() - timedelta(minutes=5)
        return self.tx.rows(Latency, query.where(is_recent))

    def usage(self) -> list[Usage]:
        sums = (cast(func.sum(token_usage.c[n]), BigInteger).label(n) for n in Spending._fields)
        return self.tx.rows(Usage, self._select(token_usage, [], *sums).having(func.count() > 0))

    def _tally(self, column: Any) -> list[Tally]:
        query = self._select(column.table, [column.label("label")], func.count().label("rows"))
        return self.tx.rows(Tally, query)

    def merge_events(self) -> list[Tally]:
        return self._tally(entity_merge_events.c.action)

    def candidates(self) -> list[Tally]:
        return self._tally(entity_merge_candidates.c.status)

    def dropped(self) -> list[Tally]:
        return self._tally(dropped.c.cause)

    def backlog(self) -> list[Tally]:
        return self._tally(backlog.c.kind)
