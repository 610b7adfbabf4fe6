"""Finds the facts of a long timeline that a change cannot reach, so that it need not read them.

A succession is a row of plain facts, each ended by the next, during which nothing else is said or
dated. To the rest of the timeline it looks the same with its middle left out.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from datetime import datetime
from itertools import pairwise
from typing import NamedTuple

from epigraph.facts.rules.assertions import Assertion
from epigraph.facts.rules.groups import grouped, parties
from epigraph.model.dates import END_OF_TIME, TICK, Period, parse_period
from epigraph.model.vocabulary import Vocabulary


class PlainFact(NamedTuple):
    """The only fact of its pair. It was only ever told as a state that holds, with one start at
    most. It is a rival of all the subject's others, and no statement refers to it.
    """

    id: int
    pair: str
    subject: int
    relation: str
    ended_by_id: int | None
    holds_from: datetime | None
    holds_until: datetime | None
    valid_at: str | None
    first_said: datetime
    last_said: datetime

    @property
    def party(self) -> tuple[int, str]:
        return self.subject, self.relation


class Shortcut(NamedTuple):
    # The pairs that must be read.
    pairs: set[str]
    # Facts among those whose successor is left out. They stay as they are stored.
    fixed: set[int]


class _Span(NamedTuple):
    start: datetime
    end: datetime
    fact: PlainFact | None = None


def shortcut(
    plain: Sequence[PlainFact], others: Iterable[Assertion], vocabulary: Vocabulary
) -> Shortcut:
    """`others` are all the remaining assertions of the timelines that `plain` are in."""
    spans: dict[Hashable, list[_Span]] = defaultdict(list)
    timeline_of: dict[tuple[int, str], int] = {}
    for number, group in enumerate(grouped(others, vocabulary)):
        for each in group:
            timeline_of.update(dict.fromkeys(parties(each.pair, vocabulary), number))
            dates = (each.valid, each.invalid, each.planned_start, each.planned_end)
            spans[number].append(_span(each.said_at, each.said_at, dates))
    for fact in plain:
        start = parse_period(fact.valid_at) if fact.valid_at else None
        span = _span(fact.first_said, fact.last_said, [start], fact)
        spans[timeline_of.get(fact.party, fact.party)].append(span)
    pairs, fixed = {fact.pair for fact in plain}, set()
    for row in (row for own in spans.values() for row in _successions(own) if len(row) > 3):
        # The first and the last meet the rest of the timeline. The second stands for the middle.
        fixed.add(row[1].id)
        pairs.difference_update(fact.pair for fact in row[2:-1])
    return Shortcut(pairs, fixed)


def _span(
    first: datetime, last: datetime, dates: Iterable[Period | None], fact: PlainFact | None = None
) -> _Span:
    last += TICK
    for period in filter(None, dates):
        first, last = min(first, period.start), max(last, period.end)
    return _Span(first, last, fact)


def _successions(spans: list[_Span]) -> Iterator[list[PlainFact]]:
    spans.sort(key=lambda span: span.start)
    row: list[PlainFact] = []
    reached = spans[0].start
    for (start, end, fact), following in pairwise([*spans, _Span(END_OF_TIME, END_OF_TIME)]):
        alone = fact if reached <= start and end <= following.start else None
        if row and not (alone and _is_succeeded(row[-1], alone)):
            yield row
            row = []
        if alone:
            row.append(alone)
        reached = max(reached, end)
    yield row


def _is_succeeded(fact: PlainFact, by: PlainFact) -> bool:
    is_rival = fact.party == by.party and fact.ended_by_id == by.id
    return is_rival and fact.holds_until == by.holds_from
