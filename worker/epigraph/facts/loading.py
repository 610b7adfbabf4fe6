"""Reads as much of the touched timelines as it takes to work them out again."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from epigraph.facts import timelines
from epigraph.facts.queries import assertions, relationships
from epigraph.facts.queries.assertions import AssertionRow
from epigraph.facts.queries.relationships import StoredFact
from epigraph.facts.rules.assertions import Assertion
from epigraph.facts.rules.groups import parties
from epigraph.facts.rules.meanings import Pair, counterpart
from epigraph.facts.rules.successions import PlainFact, shortcut
from epigraph.storage.change import Change

# With fewer rivals than this, it is quicker to read them all than to find those to leave out.
MANY_RIVALS = 30


@dataclass
class Loaded:
    facts: list[StoredFact] = field(default_factory=list)
    rows: dict[int, AssertionRow] = field(default_factory=dict)
    assertions: list[Assertion] = field(default_factory=list)
    # The facts that must stay as they are stored, since what ends them was not read.
    fixed: set[int] = field(default_factory=set)


def load(change: Change, touched: set[str]) -> Loaded:
    """The facts and assertions of these pairs, and of all that a chain of rivalries leads to."""
    tx, vocabulary, loaded = change.tx, change.vocabulary, Loaded()
    plain: dict[str, PlainFact] = {}
    seen, frontier = set(touched), touched
    asked_parties: set[tuple[int, str]] = set()
    asked_topics: set[int] = set()
    while frontier:
        topics = set(map(counterpart, _read(change, frontier, loaded))) - asked_topics
        exclusive = {p for key in frontier for p in parties(Pair.of(key), vocabulary)}
        exclusive -= asked_parties
        if not (topics or exclusive):
            break
        asked_topics |= topics
        asked_parties |= exclusive
        found = relationships.pairs_with(tx, exclusive, vocabulary.symmetric, topics)
        plain |= _plain_facts(change, [key for key, has_topic in found.items() if not has_topic])
        frontier = {key for key, has_topic in found.items() if has_topic or key not in plain} - seen
        seen |= frontier
    if unread := [fact for key, fact in plain.items() if key not in seen]:
        pairs, loaded.fixed = shortcut(unread, loaded.assertions, vocabulary)
        _read(change, pairs, loaded)
    return loaded


def _read(change: Change, pairs: set[str], into: Loaded) -> set[int]:
    """Returns their topics."""
    whole = pairs if change.is_thorough else pairs & change.unfolded
    rows = assertions.of_pairs(change.tx, whole, with_folded=True)
    rows += assertions.of_pairs(change.tx, pairs - whole, with_folded=False)
    thinned = {pair: change.thinned[pair] for pair in pairs - whole if pair in change.thinned}
    rows += assertions.folded_around(change.tx, thinned)
    facts, said = relationships.of_pairs(change.tx, pairs), as_assertions(rows)
    into.facts += facts
    into.assertions += said
    into.rows.update((row.id, row) for row in rows)
    # A stored fact still has the topics of the assertions that were just removed.
    return set().union(*{a.topics for a in said}, *(f.topics or () for f in facts))


def _plain_facts(change: Change, rivals: list[str]) -> dict[str, PlainFact]:
    """By pair, of the subjects that have many of these rivals. A rebuild trusts none."""
    if change.is_thorough or len(rivals) < MANY_RIVALS:
        return {}
    counts = Counter((pair.subject, pair.relation) for pair in map(Pair.of, rivals))
    return {
        fact.pair: fact
        for (subject, relation), count in counts.items()
        if count >= MANY_RIVALS and relation not in change.vocabulary.symmetric
        for fact in relationships.plain_facts(change.tx, subject, relation)
        if fact.pair not in change.pairs
    }


def as_assertions(rows: Iterable[AssertionRow]) -> list[Assertion]:
    """A merge can leave an assertion from an entity to itself, which makes no fact."""
    paired = ((row, Pair.of(row.pair)) for row in rows)
    return [
        timelines.as_assertion(row, pair) for row, pair in paired if pair.subject != pair.target
    ]
