"""Both sides of a candidate, with the sources that a reviewer decides from."""

from collections.abc import Iterable

from epigraph.identity.candidates import profiles
from epigraph.identity.lookup import entity_views, survivors
from epigraph.identity.queries import references
from epigraph.identity.rules.clusters import Weight
from epigraph.identity.rules.collisions import TOLD_APART
from epigraph.identity.rules.review_weights import weigh_entities
from epigraph.review.candidates import candidate_views, require_candidate
from epigraph.review.queries import mentions
from epigraph.review.results import Comparison, Evidence, Quote, SideView, WeightView
from epigraph.search.facts import fact_views_by_id
from epigraph.storage import domains
from epigraph.storage.database import Transaction
from epigraph.storage.store import Store

_MAX_FACTS = 12
_MAX_QUOTES = 4
_MAX_NAMES = 10


def weight_views(weights: Iterable[Weight]) -> list[WeightView]:
    return [WeightView(each.evidence, each.value, each.bits) for each in weights]


def compare(store: Store, domain: str, candidate_id: str) -> Comparison:
    """Once it is merged, both sides are the one entity."""
    with store.transaction(snapshot=True) as tx:
        found = domains.find_or_empty(tx, domain)
        row = require_candidate(tx, found, candidate_id)
        (candidate,) = candidate_views(tx, found, [row])
        survivor = survivors(tx, found, [row.a, row.b])
        a, b = _side(tx, survivor[row.a]), _side(tx, survivor[row.b])
        apart = mentions.telling_apart(tx, row.a, row.b, _MAX_QUOTES)
        sides = list(profiles(tx, [row.a, row.b]).values())
        weights = weigh_entities(sides[0], sides[1], found.settings) if len(sides) == 2 else []

    def evidence(kinds: Iterable[str]) -> list[Evidence]:
        return [
            Evidence(kind, apart, apart)
            if kind == TOLD_APART
            else Evidence(kind, _values(a, kind), _values(b, kind))
            for kind in kinds
        ]

    return Comparison(
        candidate,
        a,
        b,
        evidence(candidate.matches),
        evidence(candidate.conflicts),
        weight_views(weights),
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
    written = mentions.count_by_name(tx, entity_id)
    return SideView(
        id=entity.id,
        name=entity.name,
        type=entity.type,
        mentions=sum(written.values()),
        names=[name for name in written if name][:_MAX_NAMES],
        aliases=entity.aliases,
        births=sorted({birth for reference in own for birth in reference.births}),
        facts=fact_views_by_id(
            tx, mentions.main_facts(tx, entity_id, _MAX_FACTS), max_sources=_MAX_QUOTES
        ),
        quotes=_quotes(tx, entity_id),
    )


def _quotes(tx: Transaction, entity_id: int) -> list[Quote]:
    quotes = []
    for row in mentions.quoted(tx, entity_id, _MAX_QUOTES):
        text = (row.wording or row.label)[: mentions.QUOTE_LENGTH]
        if row.text and (row.label.casefold() in row.text.casefold() or not row.wording):
            text = "…" * row.is_cut_before + " ".join(row.text.split()) + "…" * row.is_cut_after
        quotes.append(Quote(row.episode, row.occurred_at, row.channel, text))
    return quotes
