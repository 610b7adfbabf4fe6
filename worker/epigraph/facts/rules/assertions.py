"""An assertion as the timeline sees it, and which of a great many the timeline can do without."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime

from epigraph.model.dates import TICK, Period

# The subject's id, and the target's id or a literal's key. Lesser id first if it is symmetric.
Pair = tuple[int, int | str]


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

    @property
    def order(self) -> tuple[datetime, str]:
        return self.said_at, self.tiebreak

    @property
    def claim(self) -> Hashable:
        """Equal for an assertion and its restatements."""
        return self.pair, self.valid, self.invalid, self.is_over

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
        if each.valid or (each.invalid and each.invalid.end <= each.said_at):
            dated[each.claim].append(each)
        else:
            others.append(each)
    return list(dated.values()), others


def runs(assertions: Sequence[Assertion]) -> list[list[Assertion]]:
    """Groups restatements between which nothing else happens, each group in time order.

    Only a run's `landmarks` bear on the timeline; its other assertions are provenance alone.
    """
    dated, others = grouped_by_dates(assertions)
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
            grouped[claim, before, through].append(each)
    return [*dated, *grouped.values()]


def _edges(assertion: Assertion) -> Iterator[datetime]:
    for period in filter(None, (assertion.valid, assertion.invalid)):
        yield from (period.start, period.end - TICK, period.end)


def landmarks(run: Sequence[Assertion]) -> set[Assertion]:
    """The last, and the first from each kind of source."""
    return {run[-1], *{each.source_type: each for each in reversed(run)}.values()}
