"""Queries for giving mentions their references."""

from collections.abc import Collection
from datetime import datetime
from typing import Any, Literal, NamedTuple

from epigraph.model.mention import Origin
from epigraph.storage.database import Transaction

State = Literal["staged", "live"]

_MENTIONS = """SELECT m.id, m.episode_id, m.slot, m.name, m.type, m.origin, m.key, m.given,
        m.descriptions, m.vote_key, m.vote, m.outcome, m.reference_id, m.told_apart,
        (SELECT key FROM epigraph.episodes WHERE id = m.episode_id) AS episode_key,
        (SELECT channel FROM epigraph.episode_versions WHERE id = m.version_id) AS channel,
        (SELECT domain_id FROM epigraph.episodes WHERE id = m.episode_id)
    FROM epigraph.episode_entity_mentions m"""


class MentionRow(NamedTuple):
    id: int
    episode_id: int
    slot: int
    name: str
    type: str
    origin: Origin
    key: str | None
    given: dict[str, str]
    descriptions: list[list[Any]] | None
    vote_key: str | None
    vote: str | None
    outcome: str | None
    reference_id: int | None
    told_apart: bool
    episode_key: str
    channel: str | None
    domain_id: int


class AssertionRow(NamedTuple):
    episode_id: int
    source_mention_id: int
    relation: str
    target_mention_id: int | None
    literal: str | None
    source_type: str
    wording: str
    ended: bool
    invalid_at: str | None
    said_at: datetime


class Move(NamedTuple):
    """The entities of a mention before and after."""

    old: int | None
    new: int | None


def mentions_by_id(tx: Transaction, ids: Collection[int]) -> list[MentionRow]:
    return tx.rows(MentionRow, f"{_MENTIONS} WHERE m.id = ANY(%(ids)s::bigint[])", ids=set(ids))


def mentions_in(tx: Transaction, episode_ids: Collection[int], state: State) -> list[MentionRow]:
    return tx.rows(
        MentionRow,
        f"""{_MENTIONS} WHERE m.episode_id = ANY(%(ids)s::bigint[]) AND m.state = %(state)s
        ORDER BY m.episode_id, m.slot""",
        ids=set(episode_ids),
        state=state,
    )


def assertions_in(
    tx: Transaction, episode_ids: Collection[int], state: State
) -> list[AssertionRow]:
    return tx.rows(
        AssertionRow,
        """SELECT episode_id, source_mention_id, relation, target_mention_id, literal, source_type,
            wording, ended, invalid_at, said_at
        FROM epigraph.episode_relationship_mentions
        WHERE episode_id = ANY(%(ids)s::bigint[]) AND state = %(state)s""",
        ids=set(episode_ids),
        state=state,
    )


def references_in(tx: Transaction, episode_ids: Collection[int]) -> list[int]:
    return tx.column(
        """SELECT DISTINCT reference_id FROM epigraph.episode_entity_mentions
        WHERE episode_id = ANY(%(ids)s::bigint[]) AND reference_id IS NOT NULL""",
        ids=set(episode_ids),
    )


def promoted_but_unpublished(tx: Transaction, episode_ids: Collection[int]) -> list[int]:
    return tx.column(
        """SELECT DISTINCT episode_id FROM epigraph.episode_entity_mentions
        WHERE episode_id = ANY(%(ids)s::bigint[]) AND state = 'staged'
            AND reference_id IS NOT NULL""",
        ids=set(episode_ids),
    )


def follow_references(
    tx: Transaction, episode_ids: set[int], reference_ids: set[int]
) -> list[Move]:
    """Moves the episodes' live mentions of these references to the references' entities."""
    return tx.rows(
        Move,
        """UPDATE epigraph.episode_entity_mentions m
        SET entity_id = r.entity_id, placed_by = NULL FROM epigraph.entity_references r
        WHERE r.id = m.reference_id AND m.episode_id = ANY(%(episodes)s::bigint[])
            AND m.state = 'live' AND r.id = ANY(%(ids)s::bigint[])
        RETURNING (SELECT entity_id FROM epigraph.episode_entity_mentions WHERE id = m.id) AS old,
            r.entity_id AS new""",
        episodes=episode_ids,
        ids=reference_ids,
    )


def with_decisions(tx: Transaction, domain_ids: Collection[int]) -> list[int]:
    """The domains in which a reviewer has decided something."""
    return tx.column(
        """SELECT id FROM unnest(%(ids)s::integer[]) given (id)
        WHERE (SELECT true FROM epigraph.decisions WHERE domain_id = given.id LIMIT 1)""",
        ids=set(domain_ids),
    )


def decided_marks(tx: Transaction, domain_id: int, marks: set[str]) -> list[str]:
    """The marks of single mentions that some decision names."""
    return tx.column(
        """SELECT single::text FROM epigraph.entity_references r
        WHERE single = ANY(%(marks)s::uuid[]) AND domain_id = %(domain)s AND (
            SELECT true FROM epigraph.decision_references WHERE reference_id = r.id LIMIT 1)""",
        marks=marks,
        domain=domain_id,
    )
