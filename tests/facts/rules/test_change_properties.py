"""What holds for every history of values, opposites, endings, plans and withdrawals."""

import json
import os
import random

from hypothesis import given, settings
from hypothesis import strategies as st

from epigraph.facts.rules.assertions import landmarks, runs
from epigraph.facts.rules.groups import grouped
from epigraph.facts.rules.meanings import Meaning
from epigraph.model.supplied import ends_before_it_starts
from epigraph.model.vocabulary import relation_name
from tests.facts.rules.stories import BUILT_IN, assertion, stints_of, tangled_story

SEEDS = int(os.environ.get("EPIGRAPH_TEST_SEEDS", "100"))


def described(stints):
    def outline(stint):
        return stint.pair, stint.outcome, stint.lead.order

    return sorted(repr((outline(s), s.ended_by and outline(s.ended_by))) for s in stints)


def check(seed):
    rng = random.Random(seed)
    assertions = [assertion(fact) for fact in tangled_story(rng, rng.randint(2, 7))]
    whole = stints_of(assertions)
    assert sorted(id(a) for s in whole for a in s.assertions) == sorted(map(id, assertions))
    for stint in whole:
        assert {each.pair for each in stint.assertions} == {stint.pair}
        assert not ends_before_it_starts(stint.valid_at, stint.invalid_at)
        if stint.holds_from and stint.holds_until:
            assert stint.holds_from <= stint.holds_until

    assert described(stints_of(rng.sample(assertions, len(assertions)))) == described(whole)

    folded = [run for group in grouped(assertions, BUILT_IN) for run in runs(group)]
    stint_of = {each: stint for stint in whole for each in stint.assertions}
    assert all(len({stint_of[each] for each in run}) == 1 for run in folded)
    kept = [each for run in folded for each in landmarks(run)]
    assert described(stints_of(kept)) == described(whole)


def test_stints_are_well_formed_and_neither_order_nor_folding_changes_them():
    for seed in range(SEEDS):
        check(seed)


_PIECES = (
    *("HAS", "NOT", "NO", "IS", "SOLD", "STOPPED", "LONGER", "TO", "RAISED", "PLANS", "AGE", "OF"),
    *("$", "1,2.3", "20", "mg", "one", "cats", "Ana's", "a", "no", "-", "٣", "ſix", "k", "猫", "%"),
)
phrases = st.lists(st.sampled_from(_PIECES), min_size=1, max_size=5).map(" ".join)


@settings(derandomize=True, database=None, deadline=None, max_examples=150)
@given(phrases.filter(relation_name), phrases, phrases, st.none() | phrases)
def test_any_words_give_a_meaning_that_can_be_stored(relation, target, wording, value):
    made = assertion({"relation": relation, "target": target, "fact": wording, "value": value})
    assert Meaning.from_json(json.loads(json.dumps(made.meaning.as_json()))) == made.meaning
