"""Ends the stints that a later statement overturns, as the timeline's walk comes to it."""

from collections import defaultdict
from collections.abc import Mapping
from datetime import datetime

from epigraph.facts.rules.assertions import Assertion
from epigraph.facts.rules.conflicts import Claim, contradicted, ended, is_same_thing
from epigraph.facts.rules.meanings import counterpart
from epigraph.facts.rules.stints import Stint

# For each stint that the walk's present step states, the last assertion to do so.
Standing = Mapping[Stint, Assertion]


class Changes:
    def __init__(self) -> None:
        self._by_topic: dict[int, dict[tuple[Stint, Claim], None]] = defaultdict(dict)

    def note(self, stint: Stint, assertion: Assertion) -> None:
        if assertion.meaning:
            for topic in assertion.topics:
                self._by_topic[topic][stint, Claim(assertion.pair, assertion.meaning)] = None

    def apply(self, new: Assertion, own: Stint, at: datetime, standing: Standing) -> None:
        """`new` is part of `own`, and takes effect at `at`."""
        if new.meaning is None or not (known := self._running(new, own, at)):
            return
        claim = Claim(new.pair, new.meaning)
        # What is said in one breath stands together.
        earlier = [(s, old) for s, old in known if s not in standing or standing[s].is_before(new)]
        overturned: set[Claim] = set()
        if new.is_over or new.meaning.stance == "ends":
            earlier = [(s, old) for s, old in known if _precedes(s, old, new, claim, standing)]
            overturned = ended(claim, (old for _, old in earlier))
        if not new.is_over:
            overturned |= contradicted(claim, (old for _, old in earlier))
        for stint in dict.fromkeys(stint for stint, old in earlier if old in overturned):
            if new.is_over:
                stint.note_end(new)
            else:
                stint.give_way(own, None if new.valid else new.said_at)

    def _running(self, new: Assertion, own: Stint, at: datetime) -> list[tuple[Stint, Claim]]:
        found: dict[tuple[Stint, Claim], None] = {}
        for topic in map(counterpart, new.topics):
            if held := self._by_topic.get(topic):
                for entry in [entry for entry in held if entry[0].ended_by]:
                    del held[entry]
                found |= held
        return [(stint, old) for stint, old in found if stint is not own and stint.covers(at)]


def _precedes(
    stint: Stint, old: Claim, ending: Assertion, claim: Claim, standing: Standing
) -> bool:
    """What is told with an ending is ended only by name: "I sold my car, and drive a Honda"."""
    last = standing.get(stint)
    if old.meaning.names and old.pair != ending.pair and is_same_thing(claim, old):
        return not (last and ending.is_before(last))
    if last and not last.is_before(ending):
        return False
    first = min(stint.assertions, key=lambda each: each.order)
    is_tied = (first.episode, first.said_at) == (ending.episode, ending.said_at)
    return not is_tied or first.is_before(ending)
