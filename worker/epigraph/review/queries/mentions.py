"""An entity's live mentions and facts, as a reviewer is shown them."""

from collections.abc import Collection
from datetime import datetime
from typing import NamedTuple

from epigraph.storage.database import Transaction

# Characters of a quote, and how many of them come before the name.
QUOTE_LENGTH = 200
_QUOTE_LEAD = 80

_LIVE = "FROM epigraph.episode_entity_mentions m WHERE entity_id = %(id)s AND state = 'live'"
_EPISODE = "(SELECT key FROM epigraph.episodes WHERE id = m.episode_id) AS episode"
_CHANNEL = "(SELECT channel FROM epigraph.episode_versions WHERE id = m.version_id)"


class Named(NamedTuple):
    id: int
    name: str
    episode: str


class Occurrence(NamedTuple):
    episode: str
    occurred_at: datetime
    channel: str | None
    name: str
    given: dict[str, str]
    reference_id: int
    placed_by: float | None


class Quoted(NamedTuple):
    episode: str
    occurred_at: datetime
    channel: str | None
    # The mention's name, or else an identifier.
    label: str
    text: str | None
    is_cut_before: bool
    is_cut_after: bool
    # What the episode asserts of the entity.
    wording: str | None


def named(tx: Transaction, entity_id: int) -> list[Named]:
    return tx.rows(Named, f"SELECT id, name, {_EPISODE} {_LIVE}", id=entity_id)


def count(tx: Transaction, entity_id: int) -> int:
    total: int = tx.value(f"SELECT count(*) {_LIVE}", id=entity_id)
    return total


def count_by_name(tx: Transaction, entity_id: int) -> dict[str, int]:
    """The most frequent first."""
    query = f"SELECT name, count(*) {_LIVE} GROUP BY name ORDER BY count(*) DESC, name"
    return tx.mapping(query, id=entity_id)


def page(tx: Transaction, entity_id: int, limit: int | None, offset: int) -> list[Occurrence]:
    return tx.rows(
        Occurrence,
        f"""SELECT {_EPISODE}, occurred_at, {_CHANNEL}, name, given, reference_id, placed_by
        {_LIVE} ORDER BY occurred_at, id LIMIT %(limit)s OFFSET %(offset)s""",
        id=entity_id,
        limit=limit,
        offset=offset,
    )


def could_mean(tx: Transaction, reference_ids: Collection[int]) -> list[int]:
    query = "SELECT entity_id FROM epigraph.ambiguities WHERE reference_id = ANY(%(ids)s::bigint[])"
    return tx.column(query, ids=set(reference_ids))


def telling_apart(tx: Transaction, a: int, b: int, limit: int) -> list[str]:
    """The keys of episodes that show the two entities to be distinct."""
    episodes = """SELECT episode_id FROM epigraph.episode_entity_mentions
        WHERE told_apart AND state = 'live' AND reference_id = ANY(ARRAY(
            SELECT id FROM epigraph.entity_references WHERE entity_id ="""
    return tx.column(
        f"""SELECT key FROM epigraph.episodes
        WHERE id = ANY(ARRAY({episodes} %(a)s)) INTERSECT {episodes} %(b)s))))
        ORDER BY key LIMIT %(limit)s""",
        a=a,
        b=b,
        limit=limit,
    )


def main_facts(tx: Transaction, entity_id: int, limit: int) -> list[int]:
    """Current facts first; among those the entity's own, and its work and home."""
    return tx.column(
        """SELECT id FROM epigraph.relationships f
        WHERE f.source_id = %(id)s OR f.target_id = %(id)s
        ORDER BY f.holds_until IS NOT NULL, f.source_id <> %(id)s,
            f.relation NOT IN ('WORKS_AT', 'LIVES_IN'), f.confidence DESC, f.id
        LIMIT %(limit)s""",
        id=entity_id,
        limit=limit,
    )


def quoted(tx: Transaction, entity_id: int, limit: int) -> list[Quoted]:
    """The latest mentions, each with the words around it."""
    return tx.rows(
        Quoted,
        f"""SELECT {_EPISODE}, m.occurred_at, {_CHANNEL}, m.label, said.*, (
            SELECT string_agg(wording, '; ' ORDER BY id) FROM (
                SELECT id, wording FROM epigraph.episode_relationship_mentions
                WHERE m.id IN (source_mention_id, target_mention_id) AND episode_id = m.episode_id
                ORDER BY id LIMIT 3) stated) AS wording
        FROM (SELECT *, coalesce(nullif(name, ''), given->>'email', given->>'handle',
                  given->>'phone') AS label
              {_LIVE} ORDER BY occurred_at DESC, id DESC LIMIT %(limit)s) m
        LEFT JOIN LATERAL (
            SELECT substr(c.text, start, {QUOTE_LENGTH}) AS text, start > 1 AS is_cut_before,
                length(c.text) >= start + {QUOTE_LENGTH} AS is_cut_after
            FROM epigraph.chunks c, strpos(lower(c.text), lower(m.label)) found,
                LATERAL (SELECT greatest(1, found - {_QUOTE_LEAD})) window_of (start)
            WHERE c.version_id = m.version_id ORDER BY found = 0, c.position LIMIT 1) said ON true
        ORDER BY m.occurred_at DESC, m.id DESC""",
        id=entity_id,
        limit=limit,
    )


def entities_by_reference(tx: Transaction, domain_id: int) -> dict[int, int]:
    """Leaves out references of which context placed every mention with other entities."""
    return tx.mapping(
        """SELECT r.id, r.entity_id FROM epigraph.entity_references r
        JOIN epigraph.entities e ON e.id = r.entity_id AND e.merged_into IS NULL
        WHERE r.domain_id = %(domain)s""",
        domain=domain_id,
    )
