"""An assertion as the timeline sees it, and which of a great many the timeline can do without."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime

from epigraph.rules.dates import TICK, Period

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


def runs(assertions: Sequence[Assertion]) -> list[list[Assertion]]:
    """Groups restatements between which nothing else happens, each group in time order.

    Only a run's `landmarks` bear on the timeline; its other assertions are provenance alone.
    """
    grouped: dict[Hashable, list[Assertion]] = defaultdict(list)
    undated: dict[Pair, list[Assertion]] = defaultdict(list)
    for each in sorted(assertions, key=lambda assertion: assertion.order):
        if each.valid is not None:
            grouped[each.pair, each.valid, each.invalid, each.ended, each.is_over].append(each)
        elif each.invalid is None and not each.ended:
            undated[each.pair].append(each)
        else:
            grouped[each.id].append(each)
    moments = [moment for run in grouped.values() for moment in _moments(run)]
    moments += [each.said_at for restatements in undated.values() for each in restatements]
    moments.sort()
    for pair, restatements in undated.items():
        own = [each.said_at for each in restatements]
        for each in restatements:
            before = bisect_left(moments, each.said_at) - bisect_left(own, each.said_at)
            through = bisect_right(moments, each.said_at) - bisect_right(own, each.said_at)
            grouped[pair, before, through].append(each)
    return list(grouped.values())


def _moments(run: Sequence[Assertion]) -> Iterator[datetime]:
    """Every instant with which the timeline may compare an undated restatement."""
    first, last = run[0], run[-1]
    yield first.said_at
    for period in filter(None, (first.valid, first.invalid)):
        yield from (period.start, period.end - TICK, period.end)
    if first.invalid or first.ended:
        yield from (first.latest_end, last.latest_end)


def landmarks(run: Sequence[Assertion]) -> set[Assertion]:
    """The last, and the first from each kind of source."""
    return {run[-1], *{each.source_type: each for each in reversed(run)}.values()}
