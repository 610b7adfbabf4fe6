"""Keeps stored facts equal to the timelines of the live assertions."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from epigraph.facts import timelines
from epigraph.facts.loading import Loaded, as_assertions, load
from epigraph.facts.queries import assertions, relationships
from epigraph.facts.queries.assertions import AssertionRow
from epigraph.facts.queries.relationships import StoredFact
from epigraph.facts.rules.assertions import Assertion, landmarks, runs
from epigraph.facts.rules.groups import grouped
from epigraph.facts.rules.meanings import Pair
from epigraph.facts.rules.timeline import Stint, timeline
from epigraph.model.vocabulary import CONTAINMENT
from epigraph.storage import vectors
from epigraph.storage.change import Change

# A shorter run of restatements is not worth folding.
FOLD_FROM = 8
# With more of its unfolded assertions gone, it is quicker to read all of a pair's.
_MAX_GAPS = 8
# These bear on whether two entities are one.
TELLING_RELATIONS = ("WORKS_AT", "LIVES_IN")

_Rows = Mapping[int, AssertionRow]


class _Timeline(NamedTuple):
    stints: list[Stint]
    runs: list[list[Assertion]]


def repoint(change: Change) -> None:
    """Makes the assertions of touched episodes follow their mentions' entities."""
    if change.repointed:
        symmetric = change.vocabulary.symmetric
        for old, was_folded, new in assertions.repoint(change.tx, change.repointed, symmetric):
            change.pairs.update(filter(None, (old, new)))
            if old and not was_folded:
                change.unfolded.add(old)
    change.repointed = set()


def retire(change: Change, episode_ids: set[int]) -> None:
    for pair, was_folded, said_at in assertions.retire(change.tx, episode_ids):
        if pair:
            change.pairs.add(pair)
            if not was_folded:
                change.thinned.setdefault(pair, []).append(said_at)
    change.unfolded.update(pair for pair, own in change.thinned.items() if len(own) > _MAX_GAPS)


def rewrite(change: Change) -> None:
    # Containment goes first, as it decides which places are rivals.
    placing = {key for key in change.pairs if Pair.of(key).relation == CONTAINMENT}
    pairs = (change.pairs - placing) | _rewrite(change, placing)
    while pairs:
        pairs = _rewrite(change, pairs)
    change.pairs, change.unfolded, change.thinned = set(), set(), {}


def _rewrite(change: Change, touched: set[str]) -> set[str]:
    """Returns the pairs to be rewritten in turn, as their places now lie in others."""
    if not touched:
        return set()
    tx, vocabulary = change.tx, change.vocabulary
    loaded = load(change, touched)
    rows, groups = loaded.rows, grouped(loaded.assertions, vocabulary)
    are_rivals = timelines.rivalry(tx, vocabulary, groups)
    computed = []
    whole: set[str] = set()
    for group in groups:
        result = _Timeline(timeline(group, are_rivals), runs(group))
        if _folds_still_hold(result, rows, change):
            computed.append(result)
        else:
            whole.update(rows[each.id].pair for each in group)
    unfolded = assertions.of_pairs(tx, whole, with_folded=True)
    rows.update((row.id, row) for row in unfolded)
    for group in grouped(as_assertions(unfolded), vocabulary):
        computed.append(_Timeline(timeline(group, are_rivals), runs(group)))
    different = _write(change, loaded, computed)
    change.colliding.update(f.source_id for f in different if f.relation in TELLING_RELATIONS)
    moved = {fact.source_id for fact in different if fact.relation == CONTAINMENT}
    return set(relationships.pairs_within(tx, moved, vocabulary.exclusive)) if moved else set()


def _folds_still_hold(result: _Timeline, rows: _Rows, change: Change) -> bool:
    """True if nothing new falls among folded assertions, and none of them changes its fact."""
    own = [rows[each.id] for run in result.runs for each in run]
    folds = (r for r in own if (r.folds_until or r.is_folded) and r.pair not in change.unfolded)
    if change.is_thorough or not (folded := {row.pair for row in folds}):
        return True
    thinned = folded & change.thinned.keys()
    if thinned and not _has_only_thinned(result, rows, change):
        return False
    for run in (run for run in result.runs if rows[run[0].id].pair not in thinned):
        if any((rows[a.id].folds_until or a.said_at) > run[-1].said_at for a in run):
            return False
    facts = [{rows[a.id].fact_id for a in stint.assertions} - {None} for stint in result.stints]
    is_split = len(set().union(*facts)) < sum(map(len, facts))
    return not is_split and all(len(each) <= 1 for each in facts)


def _has_only_thinned(result: _Timeline, rows: _Rows, change: Change) -> bool:
    """One pair has lost assertions and nothing else has changed, so none of its runs can break.

    A dated run's new first or last could fall within an undated run, so it must not have both.
    """
    said = [(each, rows[each.id]) for run in result.runs for each in run]
    changed = {
        (row.pair, each.is_dated)
        for each, row in said
        if row.pair in change.thinned or row.pair in change.unfolded
    }
    return len(changed) == 1 and all(row.fact_id for _, row in said)


def _write(change: Change, loaded: Loaded, computed: Sequence[_Timeline]) -> list[StoredFact]:
    """Returns the facts that were created, changed or deleted."""
    tx, stored, rows = change.tx, sorted(loaded.facts), loaded.rows
    before = {fact.id: fact for fact in stored}
    fact_ids = _fact_ids(change, stored, rows, [s for result in computed for s in result.stints])
    domain_of = change.domain_ids({rows[stint.lead.id].source_id for stint in fact_ids})
    after = {number: _fact(stint, rows, fact_ids, domain_of) for stint, number in fact_ids.items()}
    after |= {number: before[number] for number in loaded.fixed}
    created = [fact for fact in after.values() if fact.id not in before]
    changed = [fact for fact in after.values() if before.get(fact.id, fact) != fact]
    deleted = [fact for fact in stored if fact.id not in after]
    tx.insert("relationships", [fact._asdict() for fact in created])
    tx.update("relationships", [fact._asdict() for fact in changed])
    links = [link for result in computed for link in _links(result, rows, fact_ids)]
    tx.update("episode_relationship_mentions", links)
    relationships.delete(tx, [fact.id for fact in deleted])
    reworded = [fact for fact in changed if fact.wording != before[fact.id].wording]
    vectors.invalidate(tx, "fact", [fact.id for fact in created + reworded])
    return created + changed + deleted


def _fact_ids(
    change: Change, stored: Sequence[StoredFact], rows: _Rows, stints: Sequence[Stint]
) -> dict[Stint, int]:
    """A fact keeps its id while any of its assertions stays, or a new version says it again."""
    free = {fact.id: fact for fact in stored}
    fact_ids: dict[Stint, int] = {}
    for stint in stints:
        held = (rows[assertion.id].fact_id for assertion in stint.assertions)
        if number := next((each for each in held if each in free), None):
            fact_ids[stint] = free.pop(number).id
    spare = {(fact.pair, fact.valid_at): fact.id for fact in free.values()}
    unnumbered = []
    for stint in (each for each in stints if each not in fact_ids):
        if number := spare.pop((rows[stint.assertions[0].id].pair, stint.valid_at), None):
            fact_ids[stint] = number
        else:
            unnumbered.append(stint)
    new_ids = change.tx.new_ids("relationships", len(unnumbered))
    return fact_ids | dict(zip(unnumbered, new_ids, strict=True))


def _fact(
    stint: Stint, rows: _Rows, fact_ids: dict[Stint, int], domain_of: Mapping[int, int]
) -> StoredFact:
    lead, pair = rows[stint.lead.id], stint.pair
    other = pair.target if pair.subject == lead.source_id else pair.subject
    return StoredFact(
        id=fact_ids[stint],
        domain_id=domain_of[lead.source_id],
        pair=lead.pair,
        source_id=lead.source_id,
        relation=pair.relation,
        target_id=other if isinstance(other, int) else None,
        literal=lead.literal,
        wording=lead.wording,
        ended_by_id=fact_ids[stint.ended_by] if stint.ended_by else None,
        kind=lead.kind,
        value=lead.value,
        topics=sorted(set().union(*{each.topics for each in stint.assertions})) or None,
        **stint.outcome,
    )


def _links(result: _Timeline, rows: _Rows, fact_ids: dict[Stint, int]) -> Iterable[dict[str, Any]]:
    """The assertions whose fact or folding is not as stored."""
    fact_of = {a: fact_ids[stint] for stint in result.stints for a in stint.assertions}
    for run in result.runs:
        own = [rows[assertion.id] for assertion in run]
        folds = len(run) >= FOLD_FROM or any(row.folds_until or row.is_folded for row in own)
        kept: Collection[Assertion] = landmarks(run) if folds else set(run)
        for assertion, row in zip(run, own, strict=True):
            until = run[-1].said_at if folds and assertion is run[0] else None
            link = (fact_of[assertion], assertion not in kept, until)
            if link != (row.fact_id, row.is_folded, row.folds_until):
                names = ("id", "fact_id", "is_folded", "folds_until")
                yield dict(zip(names, (row.id, *link), strict=True))
