"""All assertions about one subject and relation in, its facts and their intervals out.

Assertions are put in one order by their times, then walked once. Arrival order plays no part.
"""

import heapq
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Literal, NamedTuple

from epigraph.rules.assertions import Assertion, Pair
from epigraph.rules.dates import TICK, Period, format_day
from epigraph.rules.vocabulary import SOURCE_CONFIDENCE

_LAST = datetime.max.replace(tzinfo=UTC)

Rivalry = Callable[[Pair, Pair], bool]


@dataclass(eq=False, slots=True)
class Stint:
    """One fact: a stretch of time in which a pair is related."""

    pair: Pair
    assertions: list[Assertion]
    start: Period | None = None
    ended_by: "Stint | None" = None
    invalid_at: str | None = None
    # The half-open range of instants in which it holds; None is without bound.
    holds_from: datetime | None = None
    holds_until: datetime | None = None
    # The step of the walk at which each undated restatement joined.
    restated: list[tuple[int, Assertion]] = field(default_factory=list)
    # The assertion whose `invalid_at` stands.
    stated_end: Assertion | None = None
    # When it was first said to be over, with no date.
    over_by: datetime | None = None
    # Rivals told as over, with their steps. Whether they end this depends on what is heard later.
    threats: list[tuple[int, "Stint"]] = field(default_factory=list)

    @property
    def valid_at(self) -> str | None:
        return self.start.text if self.start else None

    @property
    def lead(self) -> Assertion:
        """The assertion whose wording and direction the fact takes."""
        return min(
            self.assertions,
            key=lambda a: (a.is_ending, -SOURCE_CONFIDENCE[a.source_type], a.order),
        )

    @property
    def confidence(self) -> float:
        return max(SOURCE_CONFIDENCE[each.source_type] for each in self.assertions)

    @property
    def first_said(self) -> datetime:
        return min(each.said_at for each in self.assertions)

    @property
    def own_end(self) -> datetime | None:
        return self.stated_end.latest_end if self.stated_end else self.over_by

    def covers(self, moment: datetime) -> bool:
        return self.ended_by is None and moment < (self.own_end or _LAST)

    def note_end(self, assertion: Assertion) -> None:
        if assertion.invalid is None:
            if assertion.ended:
                self.over_by = min(self.over_by or _LAST, assertion.said_at)
            return
        # A stated end stands against rivals. Of two, the finer wins, else the one said later.
        self.ended_by = None
        old = self.stated_end
        if old is None or old.invalid is None:
            self.stated_end = assertion
        elif old.invalid != assertion.invalid and old.invalid.overlaps(assertion.invalid):
            self.stated_end = assertion if old.invalid.contains(assertion.invalid) else old
        else:
            self.stated_end = max(old, assertion, key=lambda each: each.order)


class _Event(NamedTuple):
    earliest: datetime
    latest: datetime
    said_at: datetime
    kind: Literal["start", "restatement", "ending"]
    assertions: list[Assertion]
    start: Period | None = None


def timeline(assertions: Iterable[Assertion], are_rivals: Rivalry) -> list[Stint]:
    walk = _Walk(are_rivals)
    for step, events in enumerate(_in_order(list(_events(assertions)))):
        walk.take(step, events)
    stints = [part for stint in walk.stints for part in _face_threats(stint)]
    for stint in stints:
        _set_start(stint)
    for stint in stints:
        _set_end(stint)
    return stints


def _events(assertions: Iterable[Assertion]) -> Iterator[_Event]:
    dated: dict[Pair, dict[Period, list[Assertion]]] = defaultdict(lambda: defaultdict(list))
    for each in sorted(assertions, key=lambda assertion: assertion.order):
        if each.valid is not None:
            dated[each.pair][each.valid].append(each)
        elif not each.is_ending:
            yield _Event(each.said_at, each.said_at + TICK, each.said_at, "restatement", [each])
        elif each.invalid is None:
            yield _Event(each.said_at, each.said_at + TICK, each.said_at, "ending", [each])
        else:
            yield _Event(each.latest_end - TICK, each.latest_end, _LAST, "ending", [each])
    for starts in dated.values():
        for start, group in _fold_starts(starts).items():
            group.sort(key=lambda assertion: assertion.order)
            yield _Event(start.start, start.end, group[0].said_at, "start", group, start)


def _fold_starts(starts: dict[Period, list[Assertion]]) -> dict[Period, list[Assertion]]:
    """`2021` and `2021-03` are one start, and the finer wins."""
    folded: dict[Period, list[Assertion]] = {}
    coarser: list[Assertion] = []
    ordered = sorted(starts, key=lambda period: (period.start, _LAST - period.end))
    for period, following in zip(ordered, [*ordered[1:], None], strict=True):
        coarser += starts[period]
        if following is None or not period.contains(following):
            folded[period], coarser = coarser, []
    return folded


def _in_order(events: list[_Event]) -> Iterator[list[_Event]]:
    """By time; where times overlap, by when they were said. Ties share a step."""
    waiting = sorted(range(len(events)), key=lambda n: events[n].earliest, reverse=True)
    closing = sorted(range(len(events)), key=lambda n: events[n].latest, reverse=True)
    ready: list[tuple[datetime, int]] = []
    taken: set[int] = set()
    while closing:
        while waiting and events[waiting[-1]].earliest < events[closing[-1]].latest:
            heapq.heappush(ready, (events[waiting[-1]].said_at, waiting.pop()))
        step = [heapq.heappop(ready)]
        while ready and ready[0][0] == step[0][0]:
            step.append(heapq.heappop(ready))
        taken.update(n for _, n in step)
        while closing and closing[-1] in taken:
            closing.pop()
        yield sorted((events[n] for _, n in step), key=_place_in_step)


def _place_in_step(event: _Event) -> tuple[object, ...]:
    return ("start", "restatement", "ending").index(event.kind), event.assertions[0].order


class _Walk:
    def __init__(self, are_rivals: Rivalry) -> None:
        self.stints: list[Stint] = []
        self._are_rivals = are_rivals
        self._of_pair: dict[Pair, list[Stint]] = defaultdict(list)
        self._open: list[Stint] = []

    def take(self, step: int, events: Sequence[_Event]) -> None:
        # What is stated in one step stands together: two jobs.
        opened: list[tuple[Stint, _Event]] = []
        standing: set[Stint] = set()
        for event in events:
            if event.kind != "ending":
                known = len(self.stints)
                stint = self._start(event) if event.start else self._restate(step, event)
                standing.add(stint)
                if len(self.stints) > known:
                    opened.append((stint, event))
        for stint, event in opened:
            self._end_rivals(step, stint, event, standing)
        self._open += [stint for stint, _ in opened]
        for event in events:
            if event.kind == "ending":
                self._end(event.assertions[0])

    def _new(self, pair: Pair) -> Stint:
        stint = Stint(pair, [])
        self.stints.append(stint)
        self._of_pair[pair].append(stint)
        return stint

    def _covering(self, pair: Pair, moment: datetime) -> Stint | None:
        return next((s for s in reversed(self._of_pair[pair]) if s.covers(moment)), None)

    def _start(self, event: _Event) -> Stint:
        pair = event.assertions[0].pair
        stint = self._covering(pair, min(event.said_at, event.latest - TICK))
        if stint is None or stint.start or stint.first_said < event.earliest or not stint.restated:
            stint = self._new(pair)
        stint.start = event.start
        stint.assertions += event.assertions
        for assertion in event.assertions:
            stint.note_end(assertion)
        return stint

    def _restate(self, step: int, event: _Event) -> Stint:
        (assertion,) = event.assertions
        stint = self._covering(assertion.pair, event.said_at) or self._new(assertion.pair)
        stint.assertions.append(assertion)
        stint.restated.append((step, assertion))
        if assertion.invalid is not None:
            stint.note_end(assertion)
        return stint

    def _end_rivals(self, step: int, stint: Stint, event: _Event, standing: set[Stint]) -> None:
        told_as_over = all(each.is_over for each in event.assertions)
        self._open = [s for s in self._open if s.stated_end is None and s.covers(event.earliest)]
        for other in self._open:
            if other in standing:
                continue
            if other.pair == stint.pair or self._are_rivals(other.pair, stint.pair):
                if told_as_over:
                    other.threats.append((step, stint))
                else:
                    other.ended_by = stint

    def _end(self, ending: Assertion) -> None:
        earlier = self._of_pair[ending.pair]
        stint = self._covering(ending.pair, ending.latest_end - TICK)
        stint = stint or (earlier[-1] if earlier else None)
        if stint is not None and ending.invalid is not None:
            stint = _stint_that_ended(ending.invalid, stint, earlier)
        stint = stint or self._new(ending.pair)
        stint.assertions.append(ending)
        stint.note_end(ending)


def _stint_that_ended(end: Period, latest: Stint, earlier: Sequence[Stint]) -> Stint | None:
    if latest.start and latest.start.overlaps(end):
        # "Left in March 2024, back in 2024": the end is the previous stint's.
        return next((s for s in earlier if s.ended_by is latest), latest)
    stated = latest.stated_end.invalid if latest.stated_end else None
    if (stated and stated.overlaps(end)) or end.start <= (latest.own_end or _LAST):
        return latest
    # An end that lay ahead when it was named can move: a contract was extended.
    return latest if latest.stated_end and not latest.stated_end.is_over else None


def _face_threats(stint: Stint) -> Iterator[Stint]:
    """A rival told as over ends the stint, unless the stint was heard of after that rival's end."""
    yield stint
    while stint.stated_end is None:
        heard = max((a.said_at for a in stint.assertions if not a.is_over), default=None)
        ending = (t for t in stint.threats if heard is None or heard < (t[1].own_end or _LAST))
        step, rival = next(ending, (0, None))
        if rival is None:
            return
        later = [(n, assertion) for n, assertion in stint.restated if n > step]
        successor, stint.ended_by = stint.ended_by, rival
        if not later:
            return
        # Restated while the rival ran: that is a new stint.
        moved = {assertion for _, assertion in later}
        moved.update(each for each in stint.assertions if each.is_ending)
        rest = Stint(stint.pair, sorted(moved, key=lambda each: each.order), ended_by=successor)
        rest.restated, rest.over_by = later, stint.over_by
        rest.threats = [threat for threat in stint.threats if threat[0] > later[0][0]]
        stint.assertions = [each for each in stint.assertions if each not in moved]
        stint.restated = stint.restated[: -len(later)]
        yield rest
        stint = rest


def _set_start(stint: Stint) -> None:
    if stint.start:
        stint.holds_from = stint.start.start
    elif stint.restated:
        stint.holds_from = stint.restated[0][1].said_at
    elif stint.stated_end is None:
        # "Used to" says nothing of when it held.
        stint.holds_from = stint.over_by


def _set_end(stint: Stint) -> None:
    """A coarse end counts from its first instant, but never from before the stint was last seen."""
    seen = [assertion.said_at for _, assertion in stint.restated[-1:]]
    floor = max([*seen, stint.holds_from] if stint.holds_from else seen, default=None)
    rival = stint.ended_by
    if stint.stated_end and (end := stint.stated_end.invalid):
        is_clear = floor is None or floor < end.start
        stint.invalid_at = end.text
        stint.holds_until = end.start if is_clear else stint.stated_end.latest_end
    elif rival and rival.start:
        stint.invalid_at, stint.holds_until = rival.start.text, rival.start.start
        if floor is not None and floor >= rival.start.start:
            switch = max(floor, min(rival.first_said, rival.start.end - TICK))
            stint.holds_until = switch
            rival.holds_from = max(rival.holds_from or switch, switch)
            if floor > rival.start.start:
                stint.invalid_at = format_day(switch)
    elif until := (rival.holds_from if rival else stint.over_by):
        stint.invalid_at, stint.holds_until = format_day(until), until
    if stint.holds_from and stint.holds_until:
        stint.holds_until = max(stint.holds_from, stint.holds_until)
