"""The SQL that reads a whole domain out."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any, NamedTuple

from epigraph.model.domain_settings import FORMER_DEFAULTS, DomainSettings
from epigraph.storage.database import Transaction, as_json
from epigraph.storage.domains import TEMPLATE_SETTINGS, Domain
from epigraph.storage.extractions import EXPORTED_CHUNKS

Item = dict[str, Any]

_KEY_OF = "(SELECT key FROM epigraph.episodes WHERE id = m.episode_id)"


class EpisodeRow(NamedTuple):
    key: str
    version: int
    payload: Item
    occurred_at: datetime
    state: str
    chunks: list[Item] | None


class EntityRow(NamedTuple):
    id: int
    episodes: list[str]


class CandidateRow(NamedTuple):
    id: str
    a: str
    b: str
    confidence: float
    reason: str
    status: str


class DecisionRow(NamedTuple):
    verdict: str
    reviewer: str
    decided_at: datetime
    a: list[Item]
    b: list[Item]


def adopt_settings(tx: Transaction, domain: Domain, settings: DomainSettings) -> bool:
    """False, with no change, if the domain has episodes or settings of its own."""
    adopted = tx.run(
        f"""UPDATE epigraph.domains d SET settings = %(settings)s::jsonb
        WHERE id = %(id)s AND (settings <@ %(untouched)s::jsonb OR settings = {TEMPLATE_SETTINGS})
            AND NOT EXISTS (SELECT FROM epigraph.episodes WHERE domain_id = d.id)""",
        id=domain.id,
        name=domain.name,
        settings=settings.model_dump_json(exclude_defaults=True),
        untouched=as_json(FORMER_DEFAULTS),
    )
    return bool(adopted)


def episodes(tx: Transaction, domain_id: int) -> Iterator[EpisodeRow]:
    return tx.stream_rows(
        EpisodeRow,
        f"""SELECT e.key, e.version, v.payload, v.occurred_at,
            (SELECT state FROM epigraph.ledger WHERE episode_id = e.id),
            ({EXPORTED_CHUNKS}) AS chunks
        FROM epigraph.episodes e
        JOIN epigraph.episode_versions v ON v.episode_id = e.id AND v.version = e.version
        WHERE e.domain_id = %(domain)s AND e.forgotten_at IS NULL ORDER BY e.id""",
        domain=domain_id,
    )


def entities(tx: Transaction, domain_id: int, after: int) -> list[EntityRow]:
    """The next page of them."""
    query = f"""SELECT e.id, ARRAY(SELECT DISTINCT {_KEY_OF} FROM epigraph.episode_entity_mentions m
            WHERE m.entity_id = e.id AND m.state = 'live') AS episodes
        FROM epigraph.entities e WHERE domain_id = %(domain)s AND id > %(after)s
            AND merged_into IS NULL ORDER BY id LIMIT 1000"""
    return tx.rows(EntityRow, query, domain=domain_id, after=after)


def fact_ids(tx: Transaction, domain_id: int, after: int) -> list[int]:
    """The next page of them."""
    query = """SELECT id FROM epigraph.relationships
        WHERE domain_id = %(domain)s AND id > %(after)s ORDER BY id LIMIT 1000"""
    return tx.column(query, domain=domain_id, after=after)


def candidates(tx: Transaction, domain_id: int) -> Iterator[CandidateRow]:
    return tx.stream_rows(
        CandidateRow,
        """SELECT c.id::text, c.a::text, c.b::text, c.confidence, c.reason, c.status
        FROM epigraph.entity_merge_candidates c
        WHERE c.domain_id = %(domain)s AND c.status <> 'merged' AND NOT EXISTS (
            SELECT FROM epigraph.entities WHERE id IN (c.a, c.b) AND merged_into IS NOT NULL)
        ORDER BY c.id""",
        domain=domain_id,
    )


def decisions(tx: Transaction, domain_id: int) -> Iterator[DecisionRow]:
    """Each side has the references that live episodes still hold. With none, it has lapsed."""
    side = """ARRAY(
        SELECT json_build_object('type', r.type, 'name', r.name, 'identifiers', r.identifiers,
            'births', r.births, 'channel', r.channel, 'speaker', r.speaker, 'single', r.single,
            'unnamed', r.unnamed, 'correction', r.correction,
            'episode', (SELECT {key} FROM epigraph.episode_entity_mentions m
                        WHERE reference_id = r.id AND state = 'live' ORDER BY episode_id LIMIT 1))
        FROM epigraph.decision_references s
        JOIN epigraph.entity_references r ON r.id = s.reference_id
        WHERE s.decision_id = d.id AND s.side = '{0}' AND r.entity_id IS NOT NULL
        ORDER BY r.fingerprint) AS {0}"""
    a, b = (side.format(name, key=_KEY_OF) for name in "ab")
    return tx.stream_rows(
        DecisionRow,
        f"""SELECT d.verdict, d.reviewer, d.decided_at, {a}, {b}
        FROM epigraph.decisions d WHERE d.domain_id = %(domain)s ORDER BY d.id""",
        domain=domain_id,
    )
