"""Runs the timeline rules over stored assertions, grouped as their relations demand."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from epigraph.facts.rules.assertions import Assertion, Pair
from epigraph.facts.rules.timeline import Rivalry
from epigraph.model.dates import parse_period
from epigraph.model.vocabulary import Vocabulary
from epigraph.storage.database import AnyRow, Transaction

CONTAINMENT = "LOCATED_IN"

# A pair's key: `12|WORKS_AT|45`, or `12|LIKES|=` and the literal's hash. Needs the assertion as
# `a`, its mentions as `s` and `t`, and the symmetric relations as a parameter.
PAIR_SQL = """CASE
    WHEN a.target_mention_id IS NULL THEN s.entity_id || '|' || a.relation || '|=' || a.literal_hash
    WHEN a.relation = ANY(%(symmetric)s) THEN least(s.entity_id, t.entity_id) || '|' || a.relation
        || '|' || greatest(s.entity_id, t.entity_id)
    ELSE s.entity_id || '|' || a.relation || '|' || t.entity_id END"""
ASSERTION_COLUMNS = """a.id, a.said_at, a.valid_at, a.invalid_at, a.ended, a.source_type,
    a.tiebreak::text, a.wording, a.literal"""


class Key(NamedTuple):
    relation: str
    pair: Pair

    @classmethod
    def of(cls, text: str) -> "Key":
        subject, relation, target = text.split("|")
        return cls(relation, (int(subject), target if target[0] == "=" else int(target)))

    @property
    def is_self_loop(self) -> bool:
        return self.pair[0] == self.pair[1]


def symmetric_relations(vocabulary: Vocabulary) -> list[str]:
    return [name for name, relation in vocabulary.relations.items() if relation.symmetric]


def as_assertion(row: AnyRow, pair: Pair) -> Assertion:
    """From a row with ASSERTION_COLUMNS."""
    valid = parse_period(row.valid_at) if row.valid_at else None
    invalid = parse_period(row.invalid_at) if row.invalid_at else None
    tiebreak = row.wording + row.tiebreak
    return Assertion(
        row.id, pair, row.said_at, valid, invalid, row.ended, row.source_type, tiebreak
    )


def parties(key: Key, vocabulary: Vocabulary) -> list[tuple[int, str]]:
    """Those for whom the pair excludes others, each with the relation."""
    relation = vocabulary.relation(key.relation)
    if not relation.exclusive:
        return []
    ends = key.pair if relation.symmetric else key.pair[:1]
    return [(end, key.relation) for end in ends if isinstance(end, int)]


def with_rivals(tx: Transaction, vocabulary: Vocabulary, pairs: Collection[str]) -> set[str]:
    """These pairs, and every pair with a fact that a chain of rivalries ties to one."""
    found, frontier = set(pairs), set(pairs)
    asked: set[tuple[int, str]] = set()
    while wanted := {p for text in frontier for p in parties(Key.of(text), vocabulary)} - asked:
        asked |= wanted
        entity_ids, relations = zip(*wanted, strict=True)
        rivals = tx.column(
            """SELECT pair FROM unnest(%(ids)s::bigint[], %(relations)s::text[]) party (id, name),
            LATERAL (
                SELECT pair FROM epigraph.relationships
                WHERE source_id = party.id AND relation = party.name
                UNION SELECT pair FROM epigraph.relationships
                WHERE target_id = party.id AND relation = party.name
                    AND party.name = ANY(%(symmetric)s)) held""",
            ids=list(entity_ids),
            relations=list(relations),
            symmetric=symmetric_relations(vocabulary),
        )
        frontier = set(rivals) - found
        found |= frontier
    return found


def grouped(pairs: Iterable[str], vocabulary: Vocabulary) -> list[list[str]]:
    """Each group is one timeline."""
    of_party = defaultdict(list)
    waiting = set(pairs)
    for text in waiting:
        for party in parties(Key.of(text), vocabulary):
            of_party[party].append(text)
    groups = []
    while waiting:
        group = [waiting.pop()]
        for text in group:
            for party in parties(Key.of(text), vocabulary):
                reached = [other for other in of_party.pop(party, ()) if other in waiting]
                waiting.difference_update(reached)
                group += reached
        groups.append(group)
    return groups


def containers(
    tx: Transaction, pairs: Iterable[str], vocabulary: Vocabulary
) -> dict[int, set[int]]:
    """For each target of an exclusive pair, the places that are known to contain it."""
    keys = (key for key in map(Key.of, pairs) if vocabulary.relation(key.relation).exclusive)
    places = {key.pair[1] for key in keys if isinstance(key.pair[1], int)}
    within: dict[int, set[int]] = defaultdict(set)
    if places:
        for place, container in tx.all(
            f"""WITH RECURSIVE within (place, container) AS (
                SELECT id, id FROM unnest(%(ids)s::bigint[]) id
                UNION SELECT within.place, f.target_id FROM within, LATERAL (
                    SELECT target_id FROM epigraph.relationships
                    WHERE source_id = within.container AND relation = '{CONTAINMENT}'
                    AND holds_until IS NULL AND target_id IS NOT NULL OFFSET 0) f)
            SELECT * FROM within WHERE place <> container""",
            ids=places,
        ):
            within[place].add(container)
    return within


def rivalry(relation: str, vocabulary: Vocabulary, within: Mapping[int, set[int]]) -> Rivalry:
    def are_nested(a: int | str, b: int | str) -> bool:
        return isinstance(a, int) and b in within.get(a, ())

    if vocabulary.relation(relation).symmetric:
        return lambda a, b: any(isinstance(end, int) and end in b for end in a)
    if relation == CONTAINMENT:
        return lambda a, b: True
    return lambda a, b: not (are_nested(a[1], b[1]) or are_nested(b[1], a[1]))
