"""Facts as they stood at a past moment: that moment's assertions, under today's identities."""

from collections.abc import Collection, Iterable, Iterator
from datetime import datetime

from epigraph.facts import timelines
from epigraph.facts.queries import assertions
from epigraph.facts.queries.assertions import PastRow
from epigraph.facts.queries.views import FactRow
from epigraph.facts.rules.assertions import Assertion
from epigraph.facts.rules.groups import grouped
from epigraph.facts.rules.meanings import Pair
from epigraph.facts.rules.timeline import Stint, timeline
from epigraph.model.text import fold
from epigraph.model.vocabulary import TIE, Vocabulary
from epigraph.storage.database import Transaction
from epigraph.storage.domains import Domain


def facts_known_at(
    tx: Transaction, domain: Domain, entity_ids: Collection[int], moment: datetime
) -> list[FactRow]:
    vocabulary, wanted = domain.vocabulary, set(entity_ids)
    own = assertions.known_at(tx, wanted, moment)
    # Whether a colleague still works here depends on what else was said of the colleague.
    others = {row.source_id for row in own if row.kind != TIE}
    others |= {row.target_id for row in own if vocabulary.relation(row.relation).symmetric}
    theirs = assertions.known_at(tx, set(filter(None, others)) - wanted, moment)
    rows = {row.id: row for row in [*own, *theirs]}
    groups = [
        group
        for group in grouped(_assertions(rows.values(), vocabulary), vocabulary)
        if any(not wanted.isdisjoint(each.pair) for each in group)
    ]
    are_rivals = timelines.rivalry(tx, vocabulary, groups)
    stints = (stint for group in groups for stint in timeline(group, are_rivals))
    return [_fact(stint, rows) for stint in stints if not wanted.isdisjoint(stint.pair)]


def _assertions(rows: Iterable[PastRow], vocabulary: Vocabulary) -> Iterator[Assertion]:
    gone: dict[str, int] = {}

    def number(entity_id: int | None, name: str | None) -> int:
        """An entity that later versions took away goes by its name."""
        return entity_id or gone.setdefault(fold(name or ""), -1 - len(gone))

    for row in rows:
        source = number(row.source_id, row.source_name)
        if row.literal is not None:
            yield timelines.as_assertion(row, Pair(source, f"={row.literal_hash}", row.relation))
        elif source != (target := number(row.target_id, row.target_name)):
            if vocabulary.relation(row.relation).symmetric:
                source, target = sorted((source, target))
            yield timelines.as_assertion(row, Pair(source, target, row.relation))


def _fact(stint: Stint, rows: dict[int, PastRow]) -> FactRow:
    lead = rows[stint.lead.id]
    sources = sorted({(rows[a.id].version_id, rows[a.id].episode) for a in stint.assertions})
    own = {
        "id": lead.fact_id,
        "ended_by_id": rows[stint.ended_by.lead.id].fact_id if stint.ended_by else None,
        "episodes": [key for _, key in reversed(sources)],
        "times_said": len(sources),
        "first_said_at": stint.first_said,
        "last_said_at": max(each.said_at for each in stint.assertions),
    }
    known = lead._asdict() | stint.outcome | own
    return FactRow._make(known[name] for name in FactRow._fields)
