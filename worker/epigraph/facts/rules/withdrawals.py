"""Sets aside what was withdrawn or cancelled. It never held, so it ends nothing either."""

from collections import defaultdict
from collections.abc import Hashable, Sequence

from epigraph.facts.rules.amounts import differ
from epigraph.facts.rules.assertions import Assertion
from epigraph.facts.rules.conflicts import Claim, contradicted, ended
from epigraph.facts.rules.meanings import Pair, counterpart
from epigraph.facts.rules.stints import Stint
from epigraph.facts.rules.verbs import PLAN
from epigraph.model.dates import format_day


def set_aside(assertions: Sequence[Assertion]) -> tuple[list[Assertion], list[Stint]]:
    """Returns the assertions that stand, and the others as stints that never hold."""
    if not any(each.may_withdraw or each.withdrawn_by for each in assertions):
        return list(assertions), []
    record = _Record()
    for each in sorted(assertions, key=lambda each: (each.said_at, each.may_withdraw, each.order)):
        record.read(each)
    void = {each for stint in record.void for each in stint.assertions}
    for stint in record.void:
        _close(stint)
    return [each for each in assertions if each not in void], record.void


class _Record:
    """What has been said so far."""

    def __init__(self) -> None:
        self.void: list[Stint] = []
        self._standing: dict[Pair, list[Assertion]] = defaultdict(list)
        # The pairs with each topic, and those with a plan or with a start that lay ahead.
        self._by_topic: dict[int, dict[Pair, None]] = defaultdict(dict)
        self._ahead: set[Pair] = set()
        # Where the last news of a pair was that it is off.
        self._just_void: dict[Pair, Stint] = {}
        # What each correction takes back.
        self._corrected: dict[tuple[Pair, int], Stint] = {}
        # What came of each dated ending when it was first told.
        self._told: dict[Hashable, Stint | None] = {}

    def read(self, new: Assertion) -> None:
        if new.withdrawn_by:
            key = new.pair, new.withdrawn_by
            if key not in self._corrected:
                self._corrected[key] = Stint(new.pair, [], 0, withdrawn_at=new.said_at)
                self.void.append(self._corrected[key])
            self._corrected[key].assertions.append(new)
            return
        is_retold = new.claim in self._told
        own = self._told[new.claim] if is_retold else self._withdraw(new)
        if new.may_withdraw and new.is_dated and not new.withdrawn:
            self._told[new.claim] = own
        if own:
            own.assertions.append(new)
            return
        self._standing[new.pair].append(new)
        if not new.is_over:
            self._just_void.pop(new.pair, None)
        if new.is_plan or (new.valid and new.valid.start > new.said_at):
            self._ahead.add(new.pair)
        for topic in new.topics:
            self._by_topic[topic][new.pair] = None

    def _withdraw(self, new: Assertion) -> Stint | None:
        """Returns the void stint that `new` belongs to, unless it is a fact in its own right."""
        if not new.may_withdraw or new.meaning is None:
            return None
        linked = (
            pair for topic in new.topics for pair in self._by_topic.get(counterpart(topic), ())
        )
        pairs = [p for p in dict.fromkeys((new.pair, *linked)) if new.withdrawn or p in self._ahead]
        candidates = [old for pair in pairs for old in self._at_stake(new, self._standing[pair])]
        claim, known = Claim(new.pair, new.meaning), {_claim(old) for old in candidates}
        is_denial = new.meaning.stance == "denies" and not new.is_over
        meant = (contradicted if is_denial else ended)(claim, filter(None, known))
        is_own_fact = new.meaning.stance != "holds" and not new.is_over
        if new.withdrawn and new.meaning.stance == "ends":
            # "I did not sell it after all" takes back the sale, and not the owning.
            meant, is_own_fact = set(), False
        chosen = [
            old
            for old in candidates
            if _claim(old) in meant or (old.pair == new.pair and not is_own_fact)
        ]
        # Of two trips, the one on the date that is named.
        when = new.valid if new.valid and new.valid.start > new.said_at else None
        chosen = [
            old for old in chosen if when and old.begins and old.begins.overlaps(when)
        ] or chosen
        for pair in dict.fromkeys(old.pair for old in chosen):
            gone = {old for old in chosen if old.pair == pair}
            self._open(pair, new).assertions += [a for a in self._standing[pair] if a in gone]
            self._standing[pair] = [a for a in self._standing[pair] if a not in gone]
        if is_own_fact:
            return None
        if new.pair not in self._just_void and (chosen or new.withdrawn):
            return self._open(new.pair, new)
        return self._just_void.get(new.pair)

    def _open(self, pair: Pair, by: Assertion) -> Stint:
        stint = self._just_void[pair] = Stint(pair, [], 0, withdrawn_at=by.said_at)
        self.void.append(stint)
        return stint

    def _at_stake(self, new: Assertion, said: list[Assertion]) -> list[Assertion]:
        """Those of one pair's assertions that `new` would take back, if it refers to the pair."""
        assert new.meaning is not None
        said = [old for old in said if not new.is_before(old)]
        if new.meaning.stance == "holds":
            said = [old for old in said if not differ(new.sizes, old.sizes)]
        last_end = max((n for n, old in enumerate(said) if old.is_over), default=-1)
        current = [old for old in said[last_end + 1 :] if not old.due or new.said_at < old.due.end]
        if new.withdrawn:
            return current or [old for old in said if not old.due]
        ahead = [old for old in current if old.begins and new.said_at < old.begins.start]
        if new.is_over and new.invalid:
            ahead = [old for old in ahead if old.said_at < new.invalid.end]
        if any(old.is_plan for old in current) and (ahead or PLAN in new.meaning.ends):
            return [old for old in current if old.is_plan or old in ahead]
        # "Left A" ends the job that has begun, and not the return that lies ahead.
        has_begun = any(old.said_at < ahead[0].said_at for old in current) if ahead else True
        return [] if has_begun or new.meaning.stance == "denies" else current


def _claim(assertion: Assertion) -> Claim | None:
    return Claim(assertion.pair, assertion.meaning) if assertion.meaning else None


def _close(stint: Stint) -> None:
    assert stint.withdrawn_at is not None
    starts = [each.begins for each in stint.assertions if each.begins]
    stint.start = min(starts, key=lambda start: (start.end - start.start, start), default=None)
    stint.invalid_at = stint.valid_at or format_day(stint.withdrawn_at)
    stint.holds_from = stint.holds_until = stint.first_said
