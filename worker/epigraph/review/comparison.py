"""Both sides of a candidate, with the sources that a reviewer decides from."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from epigraph.identity import references
from epigraph.identity.lookup import Alias, entity_views, survivors
from epigraph.identity.rules.collisions import TOLD_APART
from epigraph.review.candidates import Candidate, candidate_views, require_candidate
from epigraph.search.facts import FACT_SELECT, FactView, fact_views
from epigraph.storage import domains
from epigraph.storage.database import Transaction
from epigraph.storage.store import Store

_MAX_FACTS = 12
_MAX_QUOTES = 4
_MAX_NAMES = 10
# Characters of a quote, and how many of them come before the name.
_QUOTE_LENGTH = 200
_QUOTE_LEAD = 80


@dataclass(frozen=True, slots=True)
class Quote:
    episode: str
    occurred_at: datetime
    channel: str | None
    # The words around the name. For an episode with no text, what it states of the entity.
    text: str


@dataclass(frozen=True, slots=True)
class SideView:
    id: str
    name: str
    type: str
    mentions: int
    # Every way in which it is written.
    names: list[str]
    aliases: list[Alias]
    births: list[str]
    # Current ones first.
    facts: list[FactView]
    # Most recent first.
    quotes: list[Quote]


@dataclass(frozen=True, slots=True)
class Evidence:
    """One kind of match or conflict, with each side's values. For "told apart", the episodes."""

    kind: str
    a: list[str]
    b: list[str]


@dataclass(frozen=True, slots=True)
class Comparison:
    candidate: Candidate
    a: SideView
    b: SideView
    matches: list[Evidence]
    conflicts: list[Evidence]


def compare(store: Store, domain: str, candidate_id: str) -> Comparison:
    """Once it is merged, both sides are the one entity."""
    with store.transaction(snapshot=True) as tx:
        found = domains.find_or_empty(tx, domain)
        row = require_candidate(tx, found, candidate_id)
        (candidate,) = candidate_views(tx, found, [row])
        survivor = survivors(tx, found, [row.a, row.b])
        a, b = _side(tx, survivor[row.a]), _side(tx, survivor[row.b])
        apart = _telling_apart(tx, row.a, row.b) if TOLD_APART in row.conflicts else []

    def evidence(kinds: Iterable[str]) -> list[Evidence]:
        return [
            Evidence(kind, apart, apart)
            if kind == TOLD_APART
            else Evidence(kind, _values(a, kind), _values(b, kind))
            for kind in kinds
        ]

    return Comparison(candidate, a, b, evidence(candidate.matches), evidence(candidate.conflicts))


def _telling_apart(tx: Transaction, a: int, b: int) -> list[str]:
    episodes = """SELECT episode_id FROM epigraph.episode_entity_mentions
        WHERE told_apart AND state = 'live' AND reference_id IN (
            SELECT id FROM epigraph.entity_references WHERE entity_id = %({})s)"""
    return tx.column(
        f"""SELECT key FROM epigraph.episodes
        WHERE id IN ({episodes.format("a")} INTERSECT {episodes.format("b")})
        ORDER BY key LIMIT {_MAX_QUOTES}""",
        a=a,
        b=b,
    )


def _values(side: SideView, kind: str) -> list[str]:
    if relation := {"current employer": "WORKS_AT", "home": "LIVES_IN"}.get(kind):
        held = (f for f in side.facts if f.relation == relation and f.holds_until is None)
        return [f.target_name or f.literal or "" for f in held if f.source == side.id]
    aliases = [alias.value for alias in side.aliases if alias.type == kind]
    return {"name": side.names, "birth date": side.births}.get(kind, aliases)


def _side(tx: Transaction, entity_id: int) -> SideView:
    entity = entity_views(tx, [entity_id])[entity_id]
    own = [stored.reference for stored in references.of_entities(tx, [entity_id])]
    written = tx.all(
        """SELECT name, count(*) AS mentions FROM epigraph.episode_entity_mentions
        WHERE entity_id = %(id)s AND state = 'live' GROUP BY name ORDER BY count(*) DESC, name""",
        id=entity_id,
    )
    facts = tx.all(
        f"""{FACT_SELECT} WHERE f.source_id = %(id)s OR f.target_id = %(id)s
        ORDER BY f.holds_until IS NOT NULL, f.source_id <> %(id)s,
            f.relation NOT IN ('WORKS_AT', 'LIVES_IN'), f.confidence DESC, f.id
        LIMIT {_MAX_FACTS}""",
        id=entity_id,
    )
    return SideView(
        id=entity.id,
        name=entity.name,
        type=entity.type,
        mentions=sum(row.mentions for row in written),
        names=[row.name for row in written if row.name][:_MAX_NAMES],
        aliases=entity.aliases,
        births=sorted({birth for reference in own for birth in reference.births}),
        facts=fact_views(tx, facts, max_sources=_MAX_QUOTES),
        quotes=_quotes(tx, entity_id),
    )


def _quotes(tx: Transaction, entity_id: int) -> list[Quote]:
    quotes = []
    for row in tx.all(
        f"""SELECT e.key, m.occurred_at, v.channel, m.label, said.text, said.start, said.rest, (
            SELECT string_agg(wording, '; ' ORDER BY id) FROM (
                SELECT id, wording FROM epigraph.episode_relationship_mentions
                WHERE m.id IN (source_mention_id, target_mention_id) AND episode_id = m.episode_id
                ORDER BY id LIMIT 3) stated) AS wording
        FROM (SELECT *, coalesce(nullif(name, ''), given->>'email', given->>'handle',
                  given->>'phone') AS label
              FROM epigraph.episode_entity_mentions WHERE entity_id = %(id)s AND state = 'live'
              ORDER BY occurred_at DESC, id DESC LIMIT {_MAX_QUOTES}) m
        JOIN epigraph.episodes e ON e.id = m.episode_id
        JOIN epigraph.episode_versions v ON v.id = m.version_id
        LEFT JOIN LATERAL (
            SELECT substr(c.text, start, {_QUOTE_LENGTH}) AS text, start,
                length(c.text) - start + 1 - {_QUOTE_LENGTH} AS rest
            FROM epigraph.chunks c, strpos(lower(c.text), lower(m.label)) found,
                LATERAL (SELECT greatest(1, found - {_QUOTE_LEAD})) window_of (start)
            WHERE c.version_id = m.version_id ORDER BY found = 0, c.position LIMIT 1) said ON true
        ORDER BY m.occurred_at DESC, m.id DESC""",
        id=entity_id,
    ):
        text = (row.wording or row.label)[:_QUOTE_LENGTH]
        if row.text and (row.label.casefold() in row.text.casefold() or not row.wording):
            text = "…" * (row.start > 1) + " ".join(row.text.split()) + "…" * (row.rest > 0)
        quotes.append(Quote(row.key, row.occurred_at, row.channel, text))
    return quotes
