"""An assertion as the timeline sees it, and which of a great many the timeline can do without."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from epigraph.facts.rules.meanings import Meaning, Pair, topics_of
from epigraph.model.dates import TICK, Period


@dataclass(frozen=True, slots=True, eq=False)
class Assertion:
    id: int
    pair: Pair
    said_at: datetime
    valid: Period | None = None
    invalid: Period | None = None
    ended: bool = False
    source_type: str = "mentioned"
    # Settles ties by content, so that ids never do.
    tiebreak: str = ""
    # None in an assertion that an earlier release stored, which ends nothing by its meaning.
    meaning: Meaning | None = None
    withdrawn: bool = False
    # Where it was said. Within one episode and instant, the later message is the later news.
    episode: int = 0
    part: int = 0
    # The correction that takes it back.
    withdrawn_by: int | None = None
    # A plan's dates, which `scheduled` moves here.
    planned_start: Period | None = None
    planned_end: Period | None = None

    def scheduled(self) -> "Assertion":
        """A plan holds from when it is told until its date has passed."""
        last = self.invalid or self.valid
        if (
            not self.is_plan
            or self.is_over
            or self.withdrawn
            or not last
            or last.end <= self.said_at
        ):
            return self
        dates = {"planned_start": self.valid, "planned_end": self.invalid}
        return replace(self, valid=None, invalid=None, **dates)  # type: ignore[arg-type]

    @property
    def order(self) -> tuple[datetime, int, str]:
        return self.said_at, self.part, self.tiebreak

    def is_before(self, other: "Assertion") -> bool:
        """In an earlier message of one episode, where their times do not tell."""
        is_tied = (self.episode, self.said_at) == (other.episode, other.said_at)
        return is_tied and self.part < other.part

    @property
    def claim(self) -> Hashable:
        """Equal for an assertion and its restatements."""
        dates = self.valid, self.invalid, self.planned_start, self.planned_end
        meant: Hashable = self.meaning
        # Mere wording must not keep restatements apart, unless it decides what they end.
        if self.meaning and not (self.may_withdraw or self.meaning.sizes):
            meant = self.meaning.kind
        return self.pair, dates, self.is_over, self.withdrawn, self.withdrawn_by, meant

    @property
    def sizes(self) -> dict[str, str]:
        return dict(self.meaning.sizes) if self.meaning else {}

    @property
    def topics(self) -> frozenset[int]:
        if self.meaning is None:
            return frozenset()
        return topics_of(self.pair, self.meaning, self.is_over or self.withdrawn)

    @property
    def is_plan(self) -> bool:
        return self.meaning is not None and self.meaning.kind == "plan"

    @property
    def is_event(self) -> bool:
        return self.meaning is not None and self.meaning.kind == "event"

    @property
    def begins(self) -> Period | None:
        return self.valid or self.planned_start

    @property
    def due(self) -> Period | None:
        return self.planned_end or self.planned_start

    @property
    def is_dated(self) -> bool:
        """Its time is a date that it gives, and not when it was said."""
        return bool(self.valid or (self.invalid and self.invalid.end <= self.said_at))

    @property
    def may_withdraw(self) -> bool:
        """It takes something back, or would cancel what has not yet begun."""
        if self.withdrawn_by:
            return False
        if self.meaning is None or self.withdrawn:
            return self.withdrawn
        is_ahead = self.valid is not None and self.valid.start > self.said_at
        is_cancellation = "plan" in self.meaning.ends
        is_negative = self.meaning.stance != "holds" and (is_cancellation or not is_ahead)
        return self.is_ending or (is_negative and not self.is_over)

    @property
    def is_over(self) -> bool:
        """Told as over, unlike a fact whose end still lay ahead."""
        return self.invalid.start <= self.said_at if self.invalid else self.ended

    @property
    def is_ending(self) -> bool:
        """It says that something is over, and not when it began."""
        return self.valid is None and self.is_over

    @property
    def latest_end(self) -> datetime:
        if self.invalid is None:
            return self.said_at
        return min(self.invalid.end, self.said_at) if self.is_over else self.invalid.end


def grouped_by_dates(
    assertions: Iterable[Assertion],
) -> tuple[list[list[Assertion]], list[Assertion]]:
    """Groups that give the same dates, and the others, whose time is when they were said."""
    dated: dict[Hashable, list[Assertion]] = defaultdict(list)
    others = []
    for each in sorted(assertions, key=lambda assertion: assertion.order):
        if each.is_dated:
            dated[each.claim].append(each)
        else:
            others.append(each)
    return list(dated.values()), others


def runs(assertions: Sequence[Assertion]) -> list[list[Assertion]]:
    """Groups restatements between which nothing else happens, each group in time order.

    Only a run's `landmarks` bear on the timeline; its other assertions are provenance alone.
    """
    withdrawals = sorted(each.said_at for each in assertions if each.may_withdraw)
    dated, others = grouped_by_dates(assertions)
    dated = [run for group in dated for run in _split_at(withdrawals, group)]
    undated: dict[Hashable, list[Assertion]] = defaultdict(list)
    for each in others:
        undated[each.claim].append(each)
    moments = [moment for run in dated for moment in (run[0].said_at, run[-1].said_at)]
    moments += [each.said_at for each in others]
    moments += [edge for run in (*dated, *undated.values()) for edge in _edges(run[0])]
    moments.sort()
    grouped: dict[Hashable, list[Assertion]] = defaultdict(list)
    for claim, restatements in undated.items():
        own = [each.said_at for each in restatements]
        for each in restatements:
            before = bisect_left(moments, each.said_at) - bisect_left(own, each.said_at)
            through = bisect_right(moments, each.said_at) - bisect_right(own, each.said_at)
            # Within one instant, each assertion's place in its episode may count.
            is_alone = each.withdrawn or (before < through and bool(withdrawals))
            grouped[claim, before, through, each if is_alone else None].append(each)
    return [*dated, *grouped.values()]


def _split_at(withdrawals: list[datetime], group: list[Assertion]) -> Iterable[list[Assertion]]:
    """A withdrawal takes back what was said before it, and not what is said after."""
    own = [each.said_at for each in group if each.may_withdraw]
    parts: dict[Hashable, list[Assertion]] = defaultdict(list)
    for each in group:
        before = bisect_left(withdrawals, each.said_at) - bisect_left(own, each.said_at)
        through = bisect_right(withdrawals, each.said_at) - bisect_right(own, each.said_at)
        parts[before, each if each.withdrawn or before < through else None].append(each)
    return parts.values()


def _edges(assertion: Assertion) -> Iterator[datetime]:
    for period in filter(None, (assertion.begins, assertion.invalid, assertion.planned_end)):
        yield from (period.start, period.end - TICK, period.end)


def landmarks(run: Sequence[Assertion]) -> set[Assertion]:
    """The last, and the first from each kind of source and with each meaning."""
    firsts = {(each.source_type, each.meaning): each for each in reversed(run)}
    return {run[-1], *firsts.values()}
