"""A stint is one fact. Once it is known what ends each, this works out when each holds."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from epigraph.facts.rules.amounts import differ
from epigraph.facts.rules.assertions import Assertion
from epigraph.facts.rules.meanings import Pair
from epigraph.model.dates import END_OF_TIME, TICK, Period, format_day
from epigraph.model.supplied import ends_before_it_starts
from epigraph.model.vocabulary import SOURCE_CONFIDENCE

Rivalry = Callable[[Pair, Pair], bool]


@dataclass(eq=False, slots=True)
class Stint:
    """A stretch of time in which a pair is related."""

    pair: Pair
    assertions: list[Assertion]
    # The step of the walk at which it began.
    step: int
    start: Period | None = None
    ended_by: "Stint | None" = None
    invalid_at: str | None = None
    # The half-open range of instants in which it holds; None is without bound.
    holds_from: datetime | None = None
    holds_until: datetime | None = None
    # The step at which each undated restatement joined.
    restated: list[tuple[int, Assertion]] = field(default_factory=list)
    # Each end that was named, with the last assertion to name it, and the one that stands.
    named_ends: dict[Period, Assertion] = field(default_factory=dict)
    stated_end: Assertion | None = None
    # When it was first said to be over, with no date.
    over_by: datetime | None = None
    # Rivals told as over. Whether they end this depends on what is heard later.
    threats: list["Stint"] = field(default_factory=list)
    # When `ended_by` overturned it, if that was not at the start of `ended_by`.
    overturned_at: datetime | None = None
    # Its value, as sizes by unit.
    sizes: dict[str, str] = field(default_factory=dict)
    # For a plan, the assertion that gives its dates most finely.
    schedule: Assertion | None = None
    withdrawn_at: datetime | None = None

    @property
    def valid_at(self) -> str | None:
        start = self.start or (self.schedule and self.schedule.planned_start)
        return start.text if start else None

    @property
    def lead(self) -> Assertion:
        """The assertion whose wording and direction the fact takes."""
        return min(
            self.assertions,
            key=lambda a: (
                a.is_ending or a.withdrawn,
                -len(a.sizes),
                not a.due,
                -SOURCE_CONFIDENCE[a.source_type],
                a.order,
            ),
        )

    @property
    def confidence(self) -> float:
        return max(SOURCE_CONFIDENCE[each.source_type] for each in self.assertions)

    @property
    def outcome(self) -> dict[str, Any]:
        """What the timeline has worked out, by the names of a fact's fields."""
        meaning = self.lead.meaning
        return {
            "valid_at": self.valid_at,
            "invalid_at": self.invalid_at,
            "holds_from": self.holds_from,
            "holds_until": self.holds_until,
            "confidence": self.confidence,
            "denied": meaning is not None and meaning.stance == "denies",
            "withdrawn": self.withdrawn_at is not None,
        }

    @property
    def first_said(self) -> datetime:
        return min(each.said_at for each in self.assertions)

    @property
    def last_heard(self) -> datetime | None:
        """When it was last told as something that holds."""
        return max((each.said_at for each in self.assertions if not each.is_over), default=None)

    @property
    def own_end(self) -> datetime:
        """By when it is over, whatever its rivals do."""
        over_by = self.over_by or END_OF_TIME
        if self.schedule and self.schedule.due:
            over_by = min(over_by, self.schedule.due.end)
        if self.stated_end is None or self.stated_end.invalid is None:
            return over_by
        latest = self.stated_end.latest_end
        return latest if over_by < self.stated_end.invalid.start else min(latest, over_by)

    def covers(self, moment: datetime) -> bool:
        return self.ended_by is None and moment < self.own_end

    def fits(self, assertion: Assertion) -> bool:
        """Whether the assertion can be about this stint: no other value, and no other date."""
        if assertion.meaning is None:
            return True
        if self.assertions[0].is_plan != assertion.is_plan and not assertion.is_over:
            return False
        own = self.schedule and (self.schedule.planned_start or self.schedule.due)
        told = assertion.planned_start or assertion.due
        return not (own and told and not own.overlaps(told)) and not differ(
            self.sizes, assertion.sizes
        )

    def add(self, assertion: Assertion) -> None:
        self.assertions.append(assertion)
        if assertion.meaning and assertion.meaning.sizes:
            self.sizes.update(assertion.meaning.sizes)
        if assertion.due and not (
            self.schedule and _vagueness(self.schedule) <= _vagueness(assertion)
        ):
            self.schedule = assertion
        self.note_end(assertion)

    def give_way(self, rival: "Stint", at: datetime | None) -> None:
        """Ends it, even before an end that was planned. One told as past stands."""
        if self.stated_end is None or not self.stated_end.is_over:
            self.stated_end, self.named_ends = None, {}
            self.ended_by, self.overturned_at = rival, at

    def note_end(self, assertion: Assertion) -> None:
        if end := assertion.invalid:
            rivals = (assertion, self.named_ends.get(end, assertion))
            self.named_ends[end] = max(rivals, key=lambda each: each.order)
        elif assertion.ended:
            self.over_by = min(self.over_by or END_OF_TIME, assertion.said_at)
        else:
            return
        self.stated_end = self._standing_end()
        if self.stated_end:
            self.ended_by = None

    def _standing_end(self) -> Assertion | None:
        """The end that was named last, at the finest precision in which anyone gave it."""
        newest_first = sorted(self.named_ends.items(), key=lambda item: item[1].order)[::-1]
        if not newest_first:
            return None
        end, stated = newest_first[0]
        for other, assertion in newest_first:
            if end.contains(other):
                end, stated = other, assertion
        left_early = self.over_by and stated.said_at < self.over_by < end.start
        return None if left_early else stated


def _vagueness(plan: Assertion) -> tuple[object, ...]:
    dates = (plan.planned_start, plan.planned_end)
    return dates.count(None), *(each.end - each.start for each in dates if each)


def set_intervals(stints: Sequence[Stint], are_rivals: Rivalry) -> None:
    """Takes the stints in the order in which they began."""
    for stint in stints:
        if stint.start:
            stint.holds_from = stint.start.start
        elif stint.restated:
            stint.holds_from = stint.restated[0][1].said_at
    previous: dict[Pair, Stint] = {}
    for stint in stints:
        # "Left in March, and back in 2024" is back no sooner than March.
        left = previous[stint.pair].holds_until if stint.pair in previous else None
        if left and stint.start and stint.holds_from and stint.holds_from < left < stint.start.end:
            stint.holds_from = left
        _set_end(stint)
        if stint.schedule and (due := stint.schedule.due):
            if stint.holds_until is None or due.end <= stint.holds_until:
                # It was not called off: its date passed.
                stint.holds_until = max(due.end, stint.holds_from or due.end)
                stint.invalid_at = due.text if stint.schedule.planned_end else None
            elif ends_before_it_starts(stint.valid_at, stint.invalid_at):
                stint.invalid_at = stint.valid_at
        previous[stint.pair] = stint
    startless = [stint for stint in stints if stint.holds_from is None]
    known = [stint for stint in stints if stint.holds_from] if startless else []
    for stint in startless:
        others = [s for s in known if s.pair == stint.pair or are_rivals(s.pair, stint.pair)]
        _fit_in_gap(stint, others)


def _set_end(stint: Stint) -> None:
    """A coarse end counts from its first instant, but never from before the stint was last seen."""
    seen = [assertion.said_at for _, assertion in stint.restated[-1:]]
    floor = max([*seen, stint.holds_from] if stint.holds_from else seen, default=None)
    rival = stint.ended_by
    if stint.stated_end and (end := stint.stated_end.invalid):
        stint.invalid_at = end.text
        stint.holds_until = end.start if floor is None or floor < end.start else stint.own_end
    elif rival and rival.start and not stint.overturned_at:
        _hand_over(stint, floor, rival, rival.start)
    elif until := (stint.overturned_at or rival.holds_from if rival else stint.over_by):
        until = max(until, stint.holds_from or until)
        stint.invalid_at, stint.holds_until = format_day(until), until
    if stint.holds_from and stint.holds_until:
        stint.holds_until = max(stint.holds_from, stint.holds_until)


def _hand_over(stint: Stint, floor: datetime | None, rival: Stint, start: Period) -> None:
    """A stint that still held within its rival's coarse start lasts until that was heard of."""
    stint.invalid_at, stint.holds_until = start.text, start.start
    if floor is None or floor < start.start:
        # "At A since 2020", said in March 2024, also says that it held in March.
        heard = stint.last_heard
        if not (heard and start.start < heard < min(start.end, rival.first_said)):
            return
    switch = max(floor or start.start, min(rival.first_said, start.end - TICK, stint.own_end))
    stint.holds_until = switch
    rival.holds_from = max(rival.holds_from or switch, switch)
    if floor and (floor > start.start or floor == start.start < switch < start.end - TICK):
        stint.invalid_at = format_day(switch)


def _fit_in_gap(stint: Stint, others: Sequence[Stint]) -> None:
    """Told only as over, it holds in the last stretch before its end that rivals leave free."""
    until = stint.holds_until or END_OF_TIME
    spans = [(s.holds_from, s.holds_until or END_OF_TIME) for s in others if s.holds_from]
    if stint.stated_end is None:
        for start, end in sorted(spans, reverse=True):
            if start < until <= end:
                until = start
    stint.holds_from = max((end for _, end in spans if end < until), default=None)
    stint.holds_until = until
