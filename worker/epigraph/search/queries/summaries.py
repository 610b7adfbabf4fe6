"""What a summary is made from, and the stored summaries."""

from collections.abc import Collection
from datetime import datetime
from functools import lru_cache
from typing import Any, NamedTuple

from sqlalchemy import func, select, true

from epigraph.search.filters import Criteria
from epigraph.search.queries.chunks import episode_key, supplied_text
from epigraph.search.queries.conditions import (
    CACHED_SHAPES,
    Shape,
    Statement,
    episode_passes,
    in_domain,
    mentions_entity,
    number,
    rows_of,
    sql,
)
from epigraph.storage.database import Transaction
from epigraph.storage.tables.episodes import episode_versions
from epigraph.storage.tables.extractions import chunks


class SaidRow(NamedTuple):
    key: str
    episode_id: int
    occurred_at: datetime
    title: str | None
    # None for an episode with no text, whose `text` is what its producer supplied.
    position: int | None
    turns: list[list[Any]]
    text: str
    # The characters of this row and the later ones.
    so_far: int


class SummaryKey(NamedTuple):
    domain: int
    subject: str
    input_hash: str


def latest_said(
    tx: Transaction, criteria: Criteria, entity_id: int | None, chunks: int, characters: int
) -> list[SaidRow]:
    """Chunks within the filters, latest first; with an entity, of episodes that mention it."""
    query = _latest_said(criteria.shape, entity_id is not None)
    limits = {"chunks": chunks, "characters": characters}
    return tx.rows(SaidRow, query, **criteria.parameters, **limits, entity=entity_id)


@lru_cache(maxsize=CACHED_SHAPES)
def _latest_said(shape: Shape, of_entity: bool) -> Statement:
    version, own = episode_versions.alias(), chunks.alias()
    among = mentions_entity(version) if of_entity else in_domain(shape, version)
    last = rows_of(own, own).where(own.c.version_id == version.c.id).order_by(own.c.position.desc())
    chunk = last.limit(number("chunks")).lateral()
    latest = (
        select(
            episode_key(version.c.episode_id).label("key"),
            *(version.c.episode_id, version.c.occurred_at, version.c.title),
            chunk.c.position,
            func.coalesce(chunk.c.turns, sql("'[]'")).label("turns"),
            func.coalesce(chunk.c.text, supplied_text(version)).label("text"),
        )
        .select_from(version.outerjoin(chunk, true()))
        .where(among, episode_passes(shape, version))
        .order_by(
            version.c.occurred_at.desc(), version.c.episode_id.desc(), chunk.c.position.desc()
        )
        .limit(number("chunks"))
        .subquery()
    )
    so_far = func.sum(func.length(latest.c.text)).over(rows=(None, 0))
    counted = select(latest, so_far.label("so_far")).subquery()
    before = counted.c.so_far - func.length(counted.c.text)
    return select(counted).where(before < number("characters"))


def names_of(tx: Transaction, entity_id: int) -> list[str]:
    """As its latest mentions spell it."""
    return tx.column(
        """SELECT name FROM epigraph.episode_entity_mentions
        WHERE entity_id = %(id)s AND state = 'live' ORDER BY version_id DESC LIMIT 1000""",
        id=entity_id,
    )


def stored_text(tx: Transaction, key: SummaryKey) -> str | None:
    text: str | None = tx.value(
        """SELECT text FROM epigraph.summaries
        WHERE domain_id = %(domain)s AND subject = %(subject)s AND input_hash = %(input_hash)s""",
        **key._asdict(),
    )
    return text


def store(tx: Transaction, key: SummaryKey, text: str, episode_ids: Collection[int] | None) -> None:
    tx.run(
        """INSERT INTO epigraph.summaries (domain_id, subject, input_hash, text, episode_ids)
        VALUES (%(domain)s, %(subject)s, %(input_hash)s, %(text)s, %(ids)s)
        ON CONFLICT (domain_id, subject) DO UPDATE SET (input_hash, text, episode_ids)
            = (excluded.input_hash, excluded.text, excluded.episode_ids)""",
        **key._asdict(),
        text=text,
        ids=episode_ids,
    )


def tokens_spent(tx: Transaction, domain_id: int) -> int:
    spent: int | None = tx.value(
        """SELECT input_tokens + output_tokens + embedding_tokens FROM epigraph.token_usage
        WHERE domain_id = %(domain)s""",
        domain=domain_id,
    )
    return spent or 0
