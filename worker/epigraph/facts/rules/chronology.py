"""Puts assertions in the one order in which the timeline reads them."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from itertools import groupby
from typing import Literal, NamedTuple

from epigraph.facts.rules.amounts import differ
from epigraph.facts.rules.assertions import Assertion, grouped_by_dates
from epigraph.facts.rules.meanings import Pair
from epigraph.model.dates import END_OF_TIME, TICK, Period

Kind = Literal["start", "restatement", "ending"]
_KINDS = ("start", "restatement", "ending")


class Event(NamedTuple):
    """Something that happened to a pair at an instant from `earliest` up to `latest`."""

    earliest: datetime
    latest: datetime
    said_at: datetime
    kind: Kind
    assertions: list[Assertion]
    start: Period | None = None

    @property
    def pair(self) -> Pair:
        return self.assertions[0].pair


class Step(NamedTuple):
    """Events that nothing puts in order."""

    at: datetime
    events: list[Event]


def steps(assertions: Iterable[Assertion]) -> Iterator[Step]:
    """By time; where times overlap, by when they were said."""
    events = sorted(_events(assertions), key=lambda event: event.earliest)
    times = [event.earliest for event in events]

    def place(event: Event) -> tuple[datetime, datetime]:
        # A range goes after the last thing within it that had been said by then.
        within = range(bisect_right(times, event.earliest), bisect_left(times, event.latest))
        heard = (times[n] for n in reversed(within) if events[n].said_at <= event.said_at)
        return next(heard, event.earliest), event.said_at

    placed = sorted(((place(event), event) for event in events), key=lambda item: item[0])
    for (at, _), tied in groupby(placed, key=lambda item: item[0]):
        yield Step(at, sorted((event for _, event in tied), key=_place_in_step))


def _place_in_step(event: Event) -> tuple[object, ...]:
    return _KINDS.index(event.kind), event.latest - event.earliest, event.assertions[0].order


def _events(assertions: Iterable[Assertion]) -> Iterator[Event]:
    dated, others = grouped_by_dates(assertions)
    starts: dict[Pair, list[list[Assertion]]] = defaultdict(list)
    ends: dict[Pair, list[datetime]] = defaultdict(list)
    for each in others:
        kind: Kind = "ending" if each.is_over else "restatement"
        yield Event(each.said_at, each.said_at + TICK, each.said_at, kind, [each])
    for alike in dated:
        first = alike[0]
        if first.valid:
            starts[first.pair].append(alike)
        else:
            # Whenever it was said, it comes after all else that its date holds.
            yield Event(first.latest_end - TICK, first.latest_end, END_OF_TIME, "ending", alike)
            ends[first.pair].append(first.latest_end)
    for pair, groups in starts.items():
        for start, group, said_at in _starts(groups):
            # "Joined in 2024" and "left in March 2024": it began by March.
            bounds = (*ends[pair], *(each.latest_end for each in group if each.invalid))
            latest = min((end for end in bounds if start.start < end), default=start.end)
            yield Event(start.start, min(latest, start.end), said_at, "start", group, start)


def _starts(
    groups: Sequence[list[Assertion]],
) -> Iterator[tuple[Period, list[Assertion], datetime]]:
    """Each start, and when it was told. Of two values with one start, the last told comes last."""
    for start, alike in _fold_starts(groups).items():
        alike.sort(key=lambda assertion: assertion.order)
        by_value: list[tuple[dict[str, str], list[Assertion]]] = []
        for each in alike:
            fits = (entry for entry in by_value if not differ(entry[0], each.sizes))
            if (entry := next(fits, None)) is None:
                by_value.append(entry := ({}, []))
            entry[0].update(each.sizes)
            entry[1].append(each)
        for _, group in by_value:
            yield start, group, group[0 if len(by_value) == 1 else -1].said_at


def _fold_starts(groups: Sequence[list[Assertion]]) -> dict[Period, list[Assertion]]:
    """`2021` and `2021-03` are one start, and the finer wins, unless the stint was over by then."""
    periods = sorted(filter(None, {group[0].valid for group in groups}), key=_coarse_first)
    folded: dict[Period, list[Assertion]] = defaultdict(list)
    for group in groups:
        first = group[0]
        assert first.valid is not None
        over_at = first.latest_end if first.invalid or first.ended else END_OF_TIME
        n = bisect_left(periods, _coarse_first(first.valid), key=_coarse_first)
        while n + 1 < len(periods) and periods[n].contains(periods[n + 1]):
            if periods[n + 1].start >= over_at:
                break
            n += 1
        folded[periods[n]] += group
    return folded


def _coarse_first(period: Period) -> tuple[object, ...]:
    return period.start, period.start - period.end
