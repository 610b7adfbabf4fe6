"""Keeps stored facts equal to the timelines of the live assertions."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from epigraph.facts import timelines
from epigraph.facts.rules.assertions import Assertion, landmarks, runs
from epigraph.facts.rules.timeline import Rivalry, Stint, timeline
from epigraph.facts.timelines import CONTAINMENT, Key
from epigraph.model.vocabulary import IDENTITY_RELATIONS
from epigraph.storage import vectors
from epigraph.storage.change import Change
from epigraph.storage.database import AnyRow

# A shorter run of restatements is not worth folding.
FOLD_FROM = 8
# These bear on whether two entities are one.
TELLING_RELATIONS = ("WORKS_AT", "LIVES_IN")

_FACT_COLUMNS = (
    *("id", "domain_id", "pair", "source_id", "relation", "target_id", "literal", "wording"),
    *("valid_at", "invalid_at", "holds_from", "holds_until", "ended_by_id", "confidence"),
)


class _Timeline(NamedTuple):
    rows: dict[int, AnyRow]
    stints: list[Stint]
    runs: list[list[Assertion]]


def repoint(change: Change) -> None:
    """Makes the assertions of touched episodes follow their mentions' entities."""
    if not change.repointed:
        return
    for old, was_folded, new in change.tx.all(
        f"""UPDATE epigraph.episode_relationship_mentions a
        SET pair = moved.new, source_id = moved.source_id, fact_id = NULL, is_folded = false,
            folds_until = NULL
        FROM (
            SELECT a.id, a.pair AS old, a.is_folded, a.source_id AS old_source_id,
                s.entity_id AS source_id, {timelines.PAIR_SQL} AS new
            FROM epigraph.episode_relationship_mentions a,
            LATERAL (SELECT entity_id FROM epigraph.episode_entity_mentions
                WHERE id = a.source_mention_id OFFSET 0) s
            LEFT JOIN LATERAL (SELECT entity_id FROM epigraph.episode_entity_mentions
                WHERE id = a.target_mention_id OFFSET 0) t ON true
            WHERE a.episode_id = ANY(%(ids)s::bigint[]) AND a.state = 'live'
                AND a.relation <> ALL(%(identity)s) OFFSET 0
        ) moved
        WHERE a.id = moved.id AND a.episode_id = ANY(%(ids)s::bigint[])
            AND (moved.old, moved.old_source_id) IS DISTINCT FROM (moved.new, moved.source_id)
        RETURNING moved.old, moved.is_folded, moved.new""",
        ids=change.repointed,
        identity=list(IDENTITY_RELATIONS),
        symmetric=timelines.symmetric_relations(change.domain.vocabulary),
    ):
        note_removed(change, old, was_folded)
        change.pairs.add(new)
    change.repointed = set()


def note_removed(change: Change, pair: str | None, was_folded: bool) -> None:
    if pair is not None:
        change.pairs.add(pair)
        if not was_folded:
            change.unfolded.add(pair)


def rewrite(change: Change) -> None:
    # Containment goes first, as it decides which places are rivals.
    placing = {pair for pair in change.pairs if Key.of(pair).relation == CONTAINMENT}
    if moved := _rewrite(change, placing):
        change.pairs.update(_pairs_within(change, moved))
    _rewrite(change, change.pairs - placing)
    change.pairs, change.unfolded = set(), set()


def _pairs_within(change: Change, places: set[int]) -> list[str]:
    vocabulary = change.domain.vocabulary
    return change.tx.column(
        f"""WITH RECURSIVE inside (id) AS (
            SELECT unnest(%(ids)s::bigint[])
            UNION SELECT f.source_id FROM inside, LATERAL (
                SELECT source_id FROM epigraph.relationships
                WHERE target_id = inside.id AND relation = '{CONTAINMENT}' OFFSET 0) f)
        SELECT DISTINCT pair FROM epigraph.relationships
        WHERE target_id = ANY(ARRAY(SELECT id FROM inside)) AND relation = ANY(%(exclusive)s)""",
        ids=places,
        exclusive=[name for name, relation in vocabulary.relations.items() if relation.exclusive],
    )


def _rewrite(change: Change, touched: set[str]) -> set[int]:
    """Returns the subjects whose facts changed."""
    if not touched:
        return set()
    tx, vocabulary = change.tx, change.domain.vocabulary
    pairs = timelines.with_rivals(tx, vocabulary, touched)
    groups = timelines.grouped((p for p in pairs if not Key.of(p).is_self_loop), vocabulary)
    within = timelines.containers(tx, (p for g in groups if len(g) > 1 for p in g), vocabulary)
    stored = tx.all(
        f"""SELECT {", ".join(_FACT_COLUMNS)} FROM epigraph.relationships
        WHERE pair = ANY(%(pairs)s) ORDER BY id""",
        pairs=pairs,
    )

    def compute(chosen: Sequence[list[str]], with_folded: bool) -> list[_Timeline]:
        rows = _assertions(change, [pair for group in chosen for pair in group], with_folded)
        return [
            _compute(
                [row for pair in group for row in rows[pair]],
                timelines.rivalry(Key.of(group[0]).relation, vocabulary, within),
            )
            for group in chosen
        ]

    whole = [g for g in groups if change.is_thorough or not change.unfolded.isdisjoint(g)]
    quick = [g for g in groups if not change.is_thorough and change.unfolded.isdisjoint(g)]
    computed = []
    for group, result in zip(quick, compute(quick, False), strict=True):
        if _folds_still_hold(result):
            computed.append(result)
        else:
            whole.append(group)
    return _write(change, stored, computed + compute(whole, True))


def _assertions(change: Change, pairs: list[str], with_folded: bool) -> dict[str, list[AnyRow]]:
    rows: dict[str, list[AnyRow]] = defaultdict(list)
    if pairs:
        for row in change.tx.all(
            f"""SELECT {timelines.ASSERTION_COLUMNS}, pair, source_id, fact_id, is_folded,
                folds_until
            FROM epigraph.episode_relationship_mentions a
            WHERE pair = ANY(%(pairs)s) {"" if with_folded else "AND is_folded = false"}""",
            pairs=pairs,
        ):
            rows[row.pair].append(row)
    return rows


def _compute(rows: Sequence[AnyRow], are_rivals: Rivalry) -> _Timeline:
    assertions = [timelines.as_assertion(row, Key.of(row.pair).pair) for row in rows]
    return _Timeline({r.id: r for r in rows}, timeline(assertions, are_rivals), runs(assertions))


def _folds_still_hold(result: _Timeline) -> bool:
    """True if nothing new falls among folded assertions, and none of them changes its fact."""
    rows = result.rows
    if not any(row.folds_until for row in rows.values()):
        return True
    for run in result.runs:
        if any((rows[a.id].folds_until or a.said_at) > run[-1].said_at for a in run):
            return False
    facts = [{rows[a.id].fact_id for a in stint.assertions} - {None} for stint in result.stints]
    is_split = len(set().union(*facts)) < sum(map(len, facts))
    return not is_split and all(len(each) <= 1 for each in facts)


def _write(change: Change, stored: Sequence[AnyRow], computed: Sequence[_Timeline]) -> set[int]:
    tx = change.tx
    before = {row.id: dict(zip(_FACT_COLUMNS, row, strict=True)) for row in stored}
    fact_ids = _fact_ids(change, stored, computed)
    after = {
        fact_ids[stint]: _fact(change, stint, result.rows[stint.lead.id], fact_ids)
        for result in computed
        for stint in result.stints
    }
    created = [fact for identity, fact in after.items() if identity not in before]
    changed = [fact for identity, fact in after.items() if before.get(identity, fact) != fact]
    deleted = [fact for identity, fact in before.items() if identity not in after]
    tx.insert("relationships", created)
    tx.update("relationships", changed)
    links = [link for result in computed for link in _links(result, fact_ids)]
    tx.update("episode_relationship_mentions", links)
    if deleted:
        query = "DELETE FROM epigraph.relationships WHERE id = ANY(%(ids)s::bigint[])"
        tx.run(query, ids=[fact["id"] for fact in deleted])
    reworded = [fact for fact in changed if fact["wording"] != before[fact["id"]]["wording"]]
    vectors.invalidate(tx, change.domain.id, "fact", [fact["id"] for fact in created + reworded])
    different = created + changed + deleted
    change.colliding.update(f["source_id"] for f in different if f["relation"] in TELLING_RELATIONS)
    return {fact["source_id"] for fact in different}


def _fact_ids(
    change: Change, stored: Sequence[AnyRow], computed: Sequence[_Timeline]
) -> dict[Stint, int]:
    """A fact keeps its id while any of its assertions stays, or a new version says it again."""
    free = {row.id: row for row in stored}
    fact_ids: dict[Stint, int] = {}
    for result in computed:
        for stint in result.stints:
            held = (result.rows[assertion.id].fact_id for assertion in stint.assertions)
            if identity := next((each for each in held if each in free), None):
                fact_ids[stint] = free.pop(identity).id
    spare = {(row.pair, row.valid_at): row.id for row in free.values()}
    unnumbered = []
    for result in computed:
        for stint in (each for each in result.stints if each not in fact_ids):
            pair = result.rows[stint.assertions[0].id].pair
            if identity := spare.pop((pair, stint.valid_at), None):
                fact_ids[stint] = identity
            else:
                unnumbered.append(stint)
    new_ids = change.tx.new_ids("relationships", len(unnumbered))
    return fact_ids | dict(zip(unnumbered, new_ids, strict=True))


def _fact(change: Change, stint: Stint, lead: AnyRow, fact_ids: dict[Stint, int]) -> dict[str, Any]:
    other = stint.pair[1] if stint.pair[0] == lead.source_id else stint.pair[0]
    return {
        "id": fact_ids[stint],
        "domain_id": change.domain.id,
        "pair": lead.pair,
        "source_id": lead.source_id,
        "relation": Key.of(lead.pair).relation,
        "target_id": other if isinstance(other, int) else None,
        "literal": lead.literal,
        "wording": lead.wording,
        "valid_at": stint.valid_at,
        "invalid_at": stint.invalid_at,
        "holds_from": stint.holds_from,
        "holds_until": stint.holds_until,
        "ended_by_id": fact_ids[stint.ended_by] if stint.ended_by else None,
        "confidence": stint.confidence,
    }


def _links(result: _Timeline, fact_ids: dict[Stint, int]) -> Iterable[dict[str, Any]]:
    """The assertions whose fact or folding is not as stored."""
    fact_of = {a: fact_ids[stint] for stint in result.stints for a in stint.assertions}
    for run in result.runs:
        rows = [result.rows[assertion.id] for assertion in run]
        folds = len(run) >= FOLD_FROM or any(row.folds_until or row.is_folded for row in rows)
        kept: Collection[Assertion] = landmarks(run) if folds else set(run)
        for assertion, row in zip(run, rows, strict=True):
            until: datetime | None = run[-1].said_at if folds and assertion is run[0] else None
            link = (fact_of[assertion], assertion not in kept, until)
            if link != (row.fact_id, row.is_folded, row.folds_until):
                names = ("id", "fact_id", "is_folded", "folds_until")
                yield dict(zip(names, (row.id, *link), strict=True))
