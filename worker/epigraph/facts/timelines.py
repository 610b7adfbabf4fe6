"""Makes stored assertions ready for the timeline's rules."""

import json
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

from epigraph.facts.queries import relationships
from epigraph.facts.queries.assertions import AssertionRow, PastRow
from epigraph.facts.rules import groups
from epigraph.facts.rules.assertions import Assertion
from epigraph.facts.rules.meanings import Meaning, Pair
from epigraph.facts.rules.stints import Rivalry
from epigraph.model.dates import parse_period
from epigraph.model.vocabulary import Vocabulary
from epigraph.storage.database import Transaction


def as_assertion(row: AssertionRow | PastRow, pair: Pair) -> Assertion:
    return Assertion(
        row.id,
        pair,
        row.said_at,
        parse_period(row.valid_at) if row.valid_at else None,
        parse_period(row.invalid_at) if row.invalid_at else None,
        row.ended,
        row.source_type,
        row.wording + row.tiebreak,
        _meaning(row.meaning) if row.meaning else None,
        row.withdrawn,
        row.episode_id,
        # Assertions stored without a meaning keep the order that they had.
        (row.part or 0) if row.meaning else 0,
        row.withdrawn_by,
    ).scheduled()


@lru_cache(maxsize=4096)
def _meaning(stored: str) -> Meaning:
    return Meaning.from_json(json.loads(stored))


def rivalry(tx: Transaction, vocabulary: Vocabulary, grouped: Iterable[list[Assertion]]) -> Rivalry:
    """For these groups, with what the graph knows of which place lies in which."""
    places: set[int] = set()
    for group in grouped:
        targets = {a.pair.target for a in group if vocabulary.relation(a.pair.relation).exclusive}
        places.update(each for each in targets if len(targets) > 1 and isinstance(each, int))
    within: dict[int, set[int]] = defaultdict(set)
    for place, container in relationships.containers(tx, places) if places else ():
        within[place].add(container)
    return groups.rivalry(vocabulary, within)
