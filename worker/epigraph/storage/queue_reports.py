"""Counts and lists of the ledger's rows, for `status`, progress bars and `retry`."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, NamedTuple

from sqlalchemy import (
    BigInteger,
    Boolean,
    ColumnElement,
    Float,
    Text,
    and_,
    any_,
    cast,
    func,
    select,
)
from sqlalchemy.dialects.postgresql import ARRAY

from epigraph.model.text import clean
from epigraph.storage.database import Transaction
from epigraph.storage.results import Failure, Spending
from epigraph.storage.tables.episodes import episodes, import_episodes
from epigraph.storage.tables.ledger import ledger

RECENT_SECONDS = 30
_KEY = select(episodes.c.key).where(episodes.c.id == ledger.c.episode_id).scalar_subquery()


@dataclass(frozen=True, slots=True)
class EpisodeSet:
    """With neither, the whole domain."""

    episode_ids: Collection[str] | None = None
    import_id: int | None = None


class Group(NamedTuple):
    """The episodes in one state at one stage."""

    state: str
    stage: str
    episodes: int
    errors: int
    # How many wait for the Batch API.
    parked: int
    # How many finished within RECENT_SECONDS, and how long ago the first of those was queued.
    recent: int
    seconds: float | None
    calls: int
    input_tokens: int
    output_tokens: int
    embedding_tokens: int
    cached_tokens: int
    batch_input_tokens: int
    batch_cached_tokens: int
    batch_output_tokens: int


class Entry(NamedTuple):
    domain: str
    episode_id: int
    key: str
    stage: str
    state: str


def _among(domain_id: int, scope: EpisodeSet) -> ColumnElement[bool]:
    chosen: Any = select(episodes.c.id).where(episodes.c.domain_id == domain_id)
    if scope.import_id is not None:
        members = import_episodes.c
        chosen = select(members.episode_id).where(members.import_id == scope.import_id)
    elif scope.episode_ids is not None:
        keys = cast(sorted(set(map(clean, scope.episode_ids))), ARRAY(Text))
        chosen = chosen.where(episodes.c.key == any_(keys))
    own = ledger.c.domain_id == domain_id
    return and_(own, ledger.c.episode_id.in_(chosen), ledger.c.state != "forgotten")


def numbers(tx: Transaction, domain_id: int, scope: EpisodeSet) -> list[int]:
    return tx.column(select(ledger.c.episode_id).where(_among(domain_id, scope)))


def groups(tx: Transaction, domain_id: int, scope: EpisodeSet) -> list[Group]:
    is_recent = ledger.c.finished_at > func.now() - timedelta(seconds=RECENT_SECONDS)
    waited = func.now() - func.min(ledger.c.queued_at).filter(is_recent)
    query = select(
        ledger.c.state,
        ledger.c.stage,
        func.count().label("episodes"),
        func.count(ledger.c.error).label("errors"),
        func.count().filter(~func.isfinite(ledger.c.due_at, type_=Boolean)).label("parked"),
        func.count().filter(is_recent).label("recent"),
        cast(func.extract("epoch", waited), Float).label("seconds"),
        *(cast(func.sum(ledger.c[name]), BigInteger).label(name) for name in Spending._fields),
    )
    query = query.where(_among(domain_id, scope)).group_by(ledger.c.state, ledger.c.stage)
    return tx.rows(Group, query)


def failures(
    tx: Transaction, domain_id: int, scope: EpisodeSet, states: Collection[str], limit: int
) -> list[Failure]:
    """Those in these states whose last attempt met an error."""
    attempts = (ledger.c.attempts + ledger.c.losses).label("attempts")
    query = select(
        _KEY.label("id"), ledger.c.stage, attempts, ledger.c.error.label("reason")
    ).where(_among(domain_id, scope), ledger.c.state.in_(states), ledger.c.error.is_not(None))
    return tx.rows(Failure, query.order_by(ledger.c.episode_id).limit(limit))


def find_failed(
    tx: Transaction, domain_id: int, text: str, limit: int, offset: int
) -> tuple[int, list[Failure]]:
    """How many failed episodes have `text` in their id or reason, and a page of them."""
    matching = """FROM epigraph.ledger l JOIN epigraph.episodes e ON e.id = l.episode_id
        WHERE l.state = 'failed' AND l.domain_id = %(domain)s
            AND strpos(lower(e.key || chr(10) || l.error), lower(%(text)s)) > 0"""
    page = tx.rows(
        Failure,
        f"""SELECT e.key AS id, l.stage, l.attempts + l.losses AS attempts, l.error AS reason
        {matching} ORDER BY l.episode_id LIMIT %(limit)s OFFSET %(offset)s""",
        domain=domain_id,
        text=text,
        limit=limit,
        offset=offset,
    )
    return tx.value(f"SELECT count(*) {matching}", domain=domain_id, text=text), page


def named(tx: Transaction, domain: str, keys: Collection[str]) -> list[Entry]:
    return tx.rows(
        Entry,
        """SELECT d.name AS domain, l.episode_id, e.key, l.stage, l.state FROM epigraph.domains d
        JOIN epigraph.episodes e ON e.domain_id = d.id JOIN epigraph.ledger l ON l.episode_id = e.id
        WHERE d.name = %(domain)s AND e.key = ANY(%(keys)s::text[]) AND l.state <> 'forgotten'
        ORDER BY l.episode_id""",
        domain=domain,
        keys=set(keys),
    )


def failed(tx: Transaction, domains: Collection[str] | None) -> list[Entry]:
    """In these domains, or in all."""
    return tx.rows(
        Entry,
        """SELECT d.name AS domain, l.episode_id,
            (SELECT key FROM epigraph.episodes WHERE id = l.episode_id), l.stage, l.state
        FROM epigraph.ledger l JOIN epigraph.domains d ON d.id = l.domain_id
        WHERE l.state = 'failed' AND (%(names)s::text[] IS NULL OR d.name = ANY(%(names)s::text[]))
        ORDER BY d.name, l.episode_id""",
        names=None if domains is None else set(domains),
    )


def pending_candidates(tx: Transaction, domain_id: int) -> int:
    count: int = tx.value(
        """SELECT count(*) FROM epigraph.entity_merge_candidates
        WHERE domain_id = %(domain)s AND status = 'pending'""",
        domain=domain_id,
    )
    return count
