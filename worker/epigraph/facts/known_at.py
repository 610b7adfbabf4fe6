"""Facts as they stood at a past moment: that moment's assertions, under today's identities."""

from collections import defaultdict
from collections.abc import Collection
from datetime import datetime

from epigraph.facts import timelines
from epigraph.facts.queries.views import FactRow
from epigraph.facts.rules.timeline import Stint, timeline
from epigraph.facts.timelines import Key
from epigraph.model.text import fold
from epigraph.model.vocabulary import IDENTITY_RELATIONS, Vocabulary
from epigraph.storage.database import AnyRow, Transaction
from epigraph.storage.domains import Domain


def facts_known_at(
    tx: Transaction, domain: Domain, entity_ids: Collection[int], moment: datetime
) -> list[FactRow]:
    vocabulary = domain.vocabulary
    own = [r for r in _said(tx, entity_ids, moment) if r.relation not in IDENTITY_RELATIONS]
    # Whether a colleague still works here depends on what else was said of the colleague.
    exclusive = [row for row in own if vocabulary.relation(row.relation).exclusive]
    others = {row.source_id for row in exclusive}
    others |= {row.target_id for row in exclusive if vocabulary.relation(row.relation).symmetric}
    relations = {row.relation for row in exclusive}
    rivals = _said(tx, others - {None, *entity_ids}, moment)
    rows = {row.id: row for row in [*own, *(r for r in rivals if r.relation in relations)]}
    by_pair = _by_pair(rows.values(), vocabulary)
    within = timelines.containers(tx, by_pair, vocabulary)
    stints = [
        stint
        for group in timelines.grouped(by_pair, vocabulary)
        for stint in timeline(
            [timelines.as_assertion(row, Key.of(p).pair) for p in group for row in by_pair[p]],
            timelines.rivalry(Key.of(group[0]).relation, vocabulary, within),
        )
    ]
    return [_fact(stint, rows) for stint in stints if not set(stint.pair).isdisjoint(entity_ids)]


def _said(tx: Transaction, entity_ids: Collection[int], moment: datetime) -> list[AnyRow]:
    """The assertions about these in each remembered episode's version of that moment."""
    side = """SELECT e.id, coalesce(e.name, m.name) FROM epigraph.episode_entity_mentions m
        LEFT JOIN epigraph.entities was ON was.id = m.entity_id
        LEFT JOIN epigraph.entities e ON e.id = coalesce(was.merged_into, was.id)
        WHERE m.id = a.{}_mention_id OFFSET 0"""
    rows = tx.all(
        f"""WITH mentions AS MATERIALIZED (SELECT ARRAY(
            SELECT id FROM epigraph.episode_entity_mentions WHERE entity_id = ANY(
                %(ids)s::bigint[] || ARRAY(
                    SELECT id FROM epigraph.entities WHERE merged_into = ANY(%(ids)s::bigint[])))
        ) AS ids)
        SELECT {timelines.ASSERTION_COLUMNS}, a.relation, a.literal_hash, a.fact_id, a.version_id,
            a.kind, a.value, a.part, a.quote, a.speaker, s.*, t.*, v.key
        FROM epigraph.episode_relationship_mentions a, LATERAL (
            SELECT v.id, v.is_live, e.key FROM epigraph.episodes e
            JOIN epigraph.episode_versions v ON v.episode_id = e.id
            WHERE e.id = a.episode_id AND e.forgotten_at IS NULL AND v.published_at <= %(moment)s
            ORDER BY v.version DESC LIMIT 1) v,
        LATERAL ({side.format("source")}) s (source_id, source_name)
        LEFT JOIN LATERAL ({side.format("target")}) t (target_id, target_name) ON true
        WHERE (a.source_mention_id = ANY((SELECT ids FROM mentions)::bigint[])
                OR a.target_mention_id = ANY((SELECT ids FROM mentions)::bigint[]))
            AND a.version_id = v.id
            AND a.state = CASE WHEN v.is_live THEN 'live' ELSE 'retired' END""",
        ids=set(entity_ids),
        moment=moment,
    )
    return list(rows)


def _by_pair(rows: Collection[AnyRow], vocabulary: Vocabulary) -> dict[str, list[AnyRow]]:
    gone: dict[str, int] = {}

    def number(entity_id: int | None, name: str) -> int:
        """An entity that later versions took away goes by its name."""
        return entity_id or gone.setdefault(fold(name), -1 - len(gone))

    by_pair = defaultdict(list)
    for row in rows:
        source = number(row.source_id, row.source_name)
        if row.literal is not None:
            by_pair[f"{source}|{row.relation}|={row.literal_hash}"].append(row)
        elif source != (target := number(row.target_id, row.target_name)):
            if vocabulary.relation(row.relation).symmetric:
                source, target = sorted((source, target))
            by_pair[f"{source}|{row.relation}|{target}"].append(row)
    return by_pair


def _fact(stint: Stint, rows: dict[int, AnyRow]) -> FactRow:
    lead = rows[stint.lead.id]
    sources = sorted({(rows[a.id].version_id, rows[a.id].key) for a in stint.assertions})
    return FactRow(
        id=lead.fact_id,
        source_id=lead.source_id,
        source_name=lead.source_name,
        relation=lead.relation,
        target_id=lead.target_id,
        target_name=lead.target_name,
        literal=lead.literal,
        wording=lead.wording,
        valid_at=stint.valid_at,
        invalid_at=stint.invalid_at,
        holds_from=stint.holds_from,
        holds_until=stint.holds_until,
        ended_by_id=rows[stint.ended_by.lead.id].fact_id if stint.ended_by else None,
        confidence=stint.confidence,
        episodes=[key for _, key in reversed(sources)],
        kind=lead.kind,
        value=lead.value,
        denied=False,
        withdrawn=False,
        times_said=len(sources),
        first_said_at=stint.first_said,
        last_said_at=max(each.said_at for each in stint.assertions),
        episode=lead.key,
        part=lead.part,
        quote=lead.quote,
        speaker=lead.speaker,
        source_type=lead.source_type,
        said_at=lead.said_at,
    )
