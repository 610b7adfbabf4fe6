"""Reads what became of an episode."""

from datetime import datetime
from typing import Any, NamedTuple

from epigraph.storage.database import Transaction
from epigraph.storage.results import Failure


class EpisodeRow(NamedTuple):
    id: int
    key: str
    version: int
    payload: dict[str, Any]
    occurred_at: datetime
    state: str
    stage: str
    error: str | None
    calls: int
    input_tokens: int
    output_tokens: int
    embedding_tokens: int
    cached_tokens: int
    batch_input_tokens: int
    batch_cached_tokens: int
    batch_output_tokens: int


def latest_version(tx: Transaction, domain_id: int, key: str) -> EpisodeRow | None:
    return tx.row(
        EpisodeRow,
        """SELECT e.id, e.key, e.version, v.payload, v.occurred_at, l.state, l.stage, l.error,
            l.calls, l.input_tokens, l.output_tokens, l.embedding_tokens, l.cached_tokens,
            l.batch_input_tokens, l.batch_cached_tokens, l.batch_output_tokens
        FROM epigraph.episodes e JOIN epigraph.ledger l ON l.episode_id = e.id
        JOIN epigraph.episode_versions v ON v.episode_id = e.id AND v.version = e.version
        WHERE e.domain_id = %(domain)s AND e.key = %(key)s AND e.forgotten_at IS NULL""",
        domain=domain_id,
        key=key,
    )


class Standing(NamedTuple):
    key: str
    state: str
    # Whether its latest version is the one that reads see.
    is_live: bool


def standing_of(tx: Transaction, domain_id: int, keys: set[str]) -> list[Standing]:
    query = """SELECT e.key, (SELECT state FROM epigraph.ledger WHERE episode_id = e.id),
            (SELECT is_live FROM epigraph.episode_versions
             WHERE episode_id = e.id AND version = e.version)
        FROM epigraph.episodes e
        WHERE e.domain_id = %(domain)s AND e.key = ANY(%(keys)s::text[]) AND forgotten_at IS NULL"""
    return tx.rows(Standing, query, domain=domain_id, keys=keys)


def failed_like(
    tx: Transaction, domain_id: int, part: str, limit: int, offset: int
) -> tuple[list[Failure], int]:
    """A page of the failed episodes whose id or reason holds `part`, and how many there are."""
    matching = """FROM epigraph.ledger l JOIN epigraph.episodes e ON e.id = l.episode_id
        WHERE l.state = 'failed' AND l.domain_id = %(domain)s
        AND strpos(lower(e.key || ' ' || l.error), lower(%(part)s)) > 0"""
    query = f"""SELECT e.key AS id, stage, attempts + losses AS attempts, error AS reason {matching}
        ORDER BY episode_id LIMIT %(limit)s OFFSET %(offset)s"""
    page = tx.rows(Failure, query, domain=domain_id, part=part, limit=limit, offset=offset)
    return page, tx.value(f"SELECT count(*) {matching}", domain=domain_id, part=part)
