"""Assertions that bear on one another in, their facts and the facts' intervals out.

Assertions are put in one order by their times, then walked once. Arrival order plays no part.
"""

from collections import defaultdict
from collections.abc import Container, Hashable, Iterable, Iterator, Sequence
from datetime import datetime

from epigraph.facts.rules.amounts import differ
from epigraph.facts.rules.assertions import Assertion
from epigraph.facts.rules.changes import Changes
from epigraph.facts.rules.chronology import Event, Step, steps
from epigraph.facts.rules.meanings import Pair
from epigraph.facts.rules.stints import Rivalry, Stint, set_intervals
from epigraph.facts.rules.withdrawals import set_aside
from epigraph.model.dates import Period

__all__ = ["Rivalry", "Stint", "timeline"]

# Events never end one another, so a restatement is looked for among this many of the latest.
_MAX_COMPARED = 20


def timeline(assertions: Iterable[Assertion], are_rivals: Rivalry) -> list[Stint]:
    standing, void = set_aside(list(assertions))
    walk = _Walk(are_rivals)
    for step in steps(standing):
        walk.take(step)
    stints = [part for stint in walk.stints for part in _face_threats(stint)]
    stints.sort(key=lambda stint: stint.step)
    set_intervals(stints, are_rivals)
    return stints + void


class _Walk:
    def __init__(self, are_rivals: Rivalry) -> None:
        self.stints: list[Stint] = []
        self._are_rivals = are_rivals
        self._step = 0
        self._of_pair: dict[Pair, list[Stint]] = defaultdict(list)
        # For each pair, the stints that may cover what comes next.
        self._running: dict[Pair, list[Stint]] = defaultdict(list)
        # The stints that a rival may still end, by relation if it is exclusive and else by pair.
        self._open: dict[Hashable, list[Stint]] = defaultdict(list)
        # Where the last news of a pair was an ending: to say that again ends nothing more.
        self._just_ended: dict[Pair, tuple[Hashable, Stint]] = {}
        self._changes = Changes()

    def take(self, step: Step) -> None:
        self._step += 1
        # What is stated in one step stands together: two jobs.
        opened: list[tuple[Stint, Event]] = []
        standing: dict[Stint, Assertion] = {}
        stated: list[tuple[Stint, Assertion]] = []
        for event in step.events:
            if event.kind != "ending":
                self._just_ended.pop(event.pair, None)
                known = len(self.stints)
                stint = self._start(event, step.at) if event.start else self._restate(event)
                last = event.assertions[-1]
                standing[stint] = max(last, standing.get(stint, last), key=lambda a: a.order)
                for assertion in _each_meaning(event):
                    self._changes.note(stint, assertion)
                    stated.append((stint, assertion))
                if len(self.stints) > known and not last.is_event:
                    opened.append((stint, event))
        for stint, event in opened:
            self._end_rivals(stint, event, standing)
        for stint, _ in opened:
            self._open_beside(stint).append(stint)
        for stint, assertion in stated:
            if not assertion.is_over:
                self._changes.apply(assertion, stint, step.at, standing)
        for event in step.events:
            if event.kind == "ending":
                self._changes.apply(event.assertions[0], self._end(event), step.at, standing)

    def _open_beside(self, stint: Stint) -> list[Stint]:
        pair = stint.pair
        return self._open[pair[2:] if self._are_rivals(pair, pair) else pair]

    def _new(self, pair: Pair) -> Stint:
        stint = Stint(pair, [], self._step)
        self.stints.append(stint)
        self._of_pair[pair].append(stint)
        self._running[pair].append(stint)
        return stint

    def _covering(self, event: Event, moment: datetime) -> Stint | None:
        running = self._running[event.pair]
        while running and not running[-1].covers(moment):
            running.pop()
        latest = (stint for stint in running[: -_MAX_COMPARED - 1 : -1] if stint.covers(moment))
        return next((stint for stint in latest if all(map(stint.fits, event.assertions))), None)

    def _start(self, event: Event, at: datetime) -> Stint:
        # "I work at A" in March and "I joined A in 2024" in September are one stint.
        stint = self._covering(event, at)
        if stint is None or stint.start or stint.first_said < event.earliest or not stint.restated:
            stint = self._new(event.pair)
        stint.start = event.start
        for assertion in event.assertions:
            stint.add(assertion)
        return stint

    def _restate(self, event: Event) -> Stint:
        (assertion,) = event.assertions
        stint = self._covering(event, event.said_at) or self._new(event.pair)
        stint.add(assertion)
        stint.restated.append((self._step, assertion))
        return stint

    def _end_rivals(self, stint: Stint, event: Event, standing: Container[Stint]) -> None:
        told_as_over = all(each.is_over for each in event.assertions)
        others = self._open_beside(stint)
        others[:] = [s for s in others if s.stated_end is None and s.covers(event.earliest)]
        for other in others:
            if other in standing:
                continue
            if other.pair == stint.pair:
                # Whether a new value replaces another is for `Changes` to say.
                is_mere_plan = stint.assertions[0].is_plan and not other.assertions[0].is_plan
                is_rival = not is_mere_plan and not differ(other.sizes, stint.sizes)
            else:
                is_rival = self._are_rivals(other.pair, stint.pair)
            if is_rival:
                if told_as_over:
                    other.threats.append(stint)
                else:
                    other.ended_by = stint

    def _end(self, event: Event) -> Stint:
        ending = event.assertions[0]
        earlier = [s for s in self._of_pair[event.pair][-_MAX_COMPARED:] if s.fits(ending)]
        claim, stint = self._just_ended.get(event.pair, (None, None))
        if claim != ending.claim:
            stint = self._covering(event, event.earliest) or (earlier[-1] if earlier else None)
            if stint is not None and ending.invalid is not None:
                stint = _stint_that_ended(ending, ending.invalid, stint, earlier)
        stint = stint or self._new(event.pair)
        for assertion in event.assertions:
            stint.add(assertion)
        self._just_ended[event.pair] = ending.claim, stint
        return stint


def _each_meaning(event: Event) -> Iterable[Assertion]:
    """The first assertion with each of the meanings that the event is told with."""
    firsts: dict[Hashable, Assertion] = {}
    for each in event.assertions:
        if each.meaning and each.meaning.verb:
            firsts.setdefault((each.meaning, each.is_over), each)
    return firsts.values()


def _stint_that_ended(
    ending: Assertion, end: Period, latest: Stint, earlier: Sequence[Stint]
) -> Stint | None:
    if latest.start and latest.start.overlaps(end):
        # "Left in March 2024, back in 2024": the end is the previous stint's.
        for stint in earlier[-2:]:
            was_cut_short = stint.ended_by is latest and ending.said_at <= latest.first_said
            if stint is not latest and (was_cut_short or end in stint.named_ends):
                return stint
        return latest
    if end.start <= latest.own_end or any(end.overlaps(named) for named in latest.named_ends):
        return latest
    # An end that lay ahead when it was named can move: a contract was extended.
    return latest if latest.stated_end and not latest.stated_end.is_over else None


def _face_threats(stint: Stint) -> Iterator[Stint]:
    """A rival told as over ends the stint, unless the stint was heard of after that rival's end."""
    yield stint
    heard = stint.last_heard
    while stint.stated_end is None:
        rivals = (each for each in stint.threats if heard is None or heard < each.own_end)
        if (rival := next(rivals, None)) is None:
            return
        successor, stint.ended_by = stint.ended_by, rival
        if not stint.restated or stint.restated[-1][0] <= rival.step:
            return
        stint = _resume(stint, rival)
        stint.ended_by = successor
        yield stint


def _resume(stint: Stint, rival: Stint) -> Stint:
    """What was restated while the rival ran is a new stint, which ends that rival in its turn."""
    later = [(step, assertion) for step, assertion in stint.restated if step > rival.step]
    moved = {assertion for _, assertion in later}
    moved.update(each for each in stint.assertions if each.is_ending)
    rest = Stint(stint.pair, [], later[0][0], restated=later, over_by=stint.over_by)
    for assertion in sorted(moved, key=lambda each: each.order):
        rest.add(assertion)
    rest.threats = [threat for threat in stint.threats if threat.step > rest.step]
    stint.assertions = [each for each in stint.assertions if each not in moved]
    stint.restated = stint.restated[: -len(later)]
    was_restated = bool(rival.restated) and rival.restated[-1][0] >= rest.step
    had_ended = rival.ended_by is not None and rival.ended_by.step <= rest.step
    if rival.stated_end is None and not was_restated and not had_ended:
        rival.ended_by = rest
        rival.threats = [threat for threat in rival.threats if threat.step < rest.step]
    return rest
