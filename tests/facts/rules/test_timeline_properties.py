"""What holds for every history, however tangled."""

from datetime import timedelta

from hypothesis import given, settings
from hypothesis import strategies as st

from epigraph.facts.rules.assertions import landmarks, runs
from epigraph.facts.rules.timeline import timeline
from epigraph.model.dates import parse_instant
from epigraph.model.supplied import ends_before_it_starts
from tests.facts.rules.histories import exclusive, histories, told

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=200)
rivalries = st.sampled_from([exclusive, lambda a, b: "C" not in (a[1], b[1])])


def outline(stint):
    return stint.pair, stint.valid_at, stint.invalid_at, stint.holds_from, stint.holds_until


def described(stints):
    return [
        (outline(s), s.ended_by and outline(s.ended_by), s.confidence, s.lead.order) for s in stints
    ]


@seeded
@given(histories(), rivalries, st.randoms(use_true_random=False))
def test_arrival_order_plays_no_part(history, rivals, random):
    assertions = [told(**each) for each in history]
    shuffled = random.sample(assertions, len(assertions))
    first, second = timeline(assertions, rivals), timeline(shuffled, rivals)
    assert described(first) == described(second)
    assert [set(s.assertions) for s in first] == [set(s.assertions) for s in second]


@seeded
@given(histories(), rivalries)
def test_folding_runs_to_their_landmarks_changes_nothing(history, rivals):
    assertions = [told(**each) for each in history]
    whole = timeline(assertions, rivals)
    kept = [each for run in runs(assertions) for each in landmarks(run)]
    assert described(timeline(kept, rivals)) == described(whole)
    stint_of = {each: stint for stint in whole for each in stint.assertions}
    assert all(len({stint_of[each] for each in run}) == 1 for run in runs(assertions))


@seeded
@given(histories(), rivalries)
def test_the_same_words_at_the_same_time_are_only_more_evidence(history, rivals):
    once = timeline([told(**each) for each in history], rivals)
    assert described(timeline([told(**each) for each in history * 2], rivals)) == described(once)


@seeded
@given(histories(), rivalries)
def test_every_assertion_is_in_one_well_formed_stint(history, rivals):
    assertions = [told(**each) for each in history]
    stints = timeline(assertions, rivals)
    assert sorted(id(a) for s in stints for a in s.assertions) == sorted(map(id, assertions))
    for stint in stints:
        assert {each.pair for each in stint.assertions} == {stint.pair}
        assert not ends_before_it_starts(stint.valid_at, stint.invalid_at)
        assert (stint.invalid_at is None) == (stint.holds_until is None)
        if stint.holds_from and stint.holds_until:
            assert stint.holds_from <= stint.holds_until
        if stint.ended_by:
            assert stint.ended_by.step > stint.step


@seeded
@given(histories())
def test_rivals_that_are_both_current_were_tied(history):
    plain = [told(**each | {"until": None, "ended": False}) for each in history]
    current = [s for s in timeline(plain, exclusive) if s.holds_until is None]
    assert len({stint.pair for stint in current}) == len(current) > 0
    assert set.intersection(*({a.said_at for a in s.assertions} for s in current))


def test_a_long_run_of_any_claim_folds_to_two():
    days = [parse_instant("2021") + timedelta(days=n) for n in range(500)]
    for claim in ({}, {"since": "2020"}, {"ended": True}, {"until": "2020"}, {"until": "2030"}):
        (run,) = runs([told("A", day, **claim) for day in days])
        assert len(landmarks(run)) == 2
