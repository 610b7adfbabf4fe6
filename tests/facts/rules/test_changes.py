"""What changes a fact. Each case is a few facts in turn, and those that hold in the end."""

import pytest

from epigraph.model.domain_settings import DomainSettings
from tests.facts.rules.stories import holding, said, story


def cases(text):
    """Cases are parted by blank lines. A fact that holds in the end is marked +, and others -."""
    blocks = [[line.strip() for line in block.strip().splitlines()] for block in text.split("\n\n")]
    return pytest.mark.parametrize("lines", blocks, ids=[block[-1][2:50] for block in blocks])


def check(lines):
    stints = story(*(line[2:] for line in lines))
    assert holding(stints) == [n for n, line in enumerate(lines) if line[0] == "+"]


@cases("""
    - HOLDS_SHARES_IN [Fenwick Looms] | Ana Holt holds 200 shares of Fenwick Looms.
    + HOLDS_SHARES_IN [Fenwick Looms] | Ana Holt holds 350 shares of Fenwick Looms.

    - OWNS 200 shares of Fenwick Looms
    + HOLDS_SHARES_IN [Fenwick Looms] | Ana Holt now holds 1,350 shares in Fenwick Looms.

    - TAKES lisinopril | Ana Holt takes 10 mg of lisinopril.
    + TAKES vitamin D | Ana Holt takes vitamin D.
    + TAKES lisinopril | Ana Holt's lisinopril was raised from 10 mg to 20 mg.

    - TAKES 10 mg of lisinopril
    + TAKES 500 mg of metformin
    + TAKES lisinopril 20mg

    - TAKES_DOSE 10 mg | Ana Holt takes 10 mg of lisinopril every morning.
    + TAKES_DOSE 500 mg | Ana Holt takes 500 mg of metformin.
    + TAKES_DOSE 20 mg | Ana Holt's lisinopril dose was raised to 20 milligrams.

    - TAKES_MEDICATION [lisinopril] | Ana Holt takes lisinopril, 10 mg a day.
    + DOSE_RAISED_TO 20 mg | Ana Holt's lisinopril was raised to 20 mg.

    - TAKES [Lisinopril] | Ana Holt takes 10 mg of Lisinopril.
    + INCREASED_DOSE_OF lisinopril | Ana Holt increased her lisinopril to 20 mg.

    + TAKES 1000 IU of vitamin D
    + TAKES 500 IU of vitamin A

    - HAS_BUDGET $2,000
    + HAS_BUDGET $2,400

    - HAS_BUDGET $2,000 | Ana Holt's budget for the trip is $2,000.
    + HAS_BUDGET $500 | Ana Holt's grocery budget is $500 a month.
    + HAS_BUDGET $2,400 | Ana Holt's trip budget is $2,400.

    + HAS_BUDGET $2,000 for the trip
    + HAS_BUDGET $500 for groceries
    + HAS_BUDGET $900 | Ana Holt's budget is now $900.

    - HAS_RENT 900 euros | Ana Holt pays 900 euros in rent.
    + PAYS €950 a month | Ana Holt pays €950 a month in rent for her flat.

    - PAYS_RENT 1200
    + HAS_RENT 1.350,50 €

    + PAYS $900 | Ana Holt pays $900 in rent.
    + PAYS $40 | Ana Holt pays $40 for the gym.

    - HAS_AGE seven
    - AGE 8
    + IS 9 years old

    - EARNS $80k
    + HAS_SALARY $90,000

    - WEIGHS 72 kg
    + HAS_TARGET_WEIGHT 65 kg
    + HAS_WEIGHT 154 lbs

    - HAS two cats
    + HAS 1 dog
    + HAS three cats

    - HAS_CHILDREN 2
    + HAS_CHILDREN 3

    - OWES [Brask Bank] | Ana Holt owes Brask Bank £5,000.
    + OWES [Alder Bank] | Ana Holt owes Alder Bank £300.
    + OWES [Brask Bank] | Ana Holt owes Brask Bank £4,000.
""")
def test_a_new_value_replaces_the_old_one_of_the_same_thing(lines):
    check(lines)


@cases("""
    + RAN 5 km
    + RAN 10 km

    + RUNS 5 km | Ana Holt ran 5 km.
    + RUNS 10 km | Ana Holt ran 10 km.

    + HAS_RUN 5 km
    + HAS_RUN 10 km

    + PAID [Brask] | Ana Holt paid Brask $50.
    + PAID [Brask] | Ana Holt paid Brask $70.

    + PAYS $50 | Ana Holt paid $50.
    + PAYS $70 | Ana Holt paid $70.

    + HAS_EXPENSE $40
    + HAS_EXPENSE $55

    + BOUGHT 2 books
    + BOUGHT 3 books

    + OWNS iPhone 13
    + OWNS iPhone 15

    + OWNS a 55 inch TV
    + OWNS a 65 inch TV

    + OWNS a $20 watch
    + OWNS a $900 watch

    + HAS_LUCKY_NUMBER 7
    + HAS_LUCKY_NUMBER 13

    + HAS_ADDRESS 12 Kiln Row
    + HAS_ADDRESS 14 Kiln Row

    + LIKES 2 sugars
    + LIKES 3 sugars

    + MANAGES 300 shares
    + OWNS 200 shares

    + HAS_SALARY_AT [Brask] | Ana Holt has a salary of $90,000 at Brask.
    + HAS_BONUS_AT [Brask] | Ana Holt has a bonus of $5,000 at Brask.

    + WORKS_AT [Brask] | Ana Holt has worked at Brask for 3 years.
    - WORKS_AT [Brask] | Ana Holt has worked at Brask for 4 years, with 20 people.

    + HOLDS_SHARES_IN [Brask] | Ana Holt holds 200 shares of Brask.
    - HOLDS_SHARES_IN [Brask] | Ana Holt bought 50 shares of Brask.
    - HOLDS_SHARES_IN [Brask] | Ana Holt has held shares of Brask since 2019.
""")
def test_other_numbers_end_nothing(lines):
    check(lines)
    assert not any(stint.holds_until for stint in story(*(line[2:] for line in lines)))


@cases("""
    - LIKES sushi
    + LIKES jazz
    + DISLIKES sushi

    - HATES [Olives]
    + LOVES olives

    + LIKES iced coffee
    + DOES_NOT_LIKE coffee

    - EATS meat
    + DOESNT_EAT meat

    - ALLERGIC_TO peanuts
    + ALLERGIC_TO shellfish
    + NOT_ALLERGIC_TO peanuts

    - HAS_ALLERGY peanuts
    + ALLERGIC_TO peanuts | Ana Holt is not allergic to peanuts.

    - HAS_NO_PETS pets
    + HAS_PET [Rex]

    - HAS_PET [Rex]
    - HAS_PET [Tib]
    + HAS no pets

    - WORKS_AT [Brask]
    + LIKES [Brask]
    + NOT_WORKS_AT [Brask]

    + WORKS_AT [Brask]
    + DOES_NOT_WORK_AT [Alder]

    + WENT_TO the gym
    + DID_NOT_GO_TO the gym
""")
def test_an_opposite_or_a_denial_ends_a_fact(lines):
    check(lines)


@cases("""
    - OWNS [Vespa]
    + LIKES [Vespa]
    + SOLD [Vespa]

    - DRIVES [Subaru] | Ana Holt drives a Subaru.
    + OWNS a car seat
    + SOLD car | Ana Holt sold her car.

    - OWNS a Subaru
    - DRIVES [Subaru Outback]
    + OWNS [Vespa]
    + OWNS 20 shares of Tesla
    + SOLD [Ana's car]

    - DRIVES [Zastava]
    + GOT_RID_OF my old car

    + DRIVES [Subaru]
    + OWNS [Honda Civic]
    + SOLD car

    - DRIVES [Subaru]
    - OWNS [Honda Civic]
    + SOLD her cars

    + OWNS two cars
    + SOLD car | Ana Holt sold her car.

    + OWNS [Honda] | Ana Holt has a new Honda.
    + SOLD car | Ana Holt sold her old car.

    + DRIVES [Subaru]
    + SOLD car | Ana Holt sold Piet's car.
    + SOLD a car | Ana Holt sold a car to a customer.

    + OWNS [Honda] | Ana Holt owns a Honda lawnmower.
    - OWNS [Ford Focus]
    + SOLD [Ana Holt's car]

    - OWNS a car
    + SOLD [Subaru]

    - OWNS [Fender] | Ana Holt owns a Fender guitar.
    + GAVE_AWAY guitar | Ana Holt gave away her guitar.

    - HAS_PET [Rex] | Ana Holt has a dog named Rex.
    + HAS_PET [Tib] | Ana Holt has a cat named Tib.
    + REHOMED her dog

    - HOLDS_SHARES_IN [Brask] | Ana Holt holds 200 shares of Brask.
    + SOLD_SHARES_IN [Brask] | Ana Holt sold all her shares in Brask.

    + HOLDS_SHARES_IN [Brask] | Ana Holt holds 200 shares of Brask.
    + SOLD_SHARES_IN [Brask] | Ana Holt sold 50 shares of Brask.
    + SOLD [Brask] | Ana Holt sold some of her Brask.

    - WORKS_AT [Brask]
    + OWNS [Brask]
    + QUIT [Brask]

    - WORKS_AT [Brask]
    + QUIT her job

    - SMOKES cigarettes
    + QUIT smoking

    - PLAYS tennis
    + LIKES tennis
    + PLAYS chess
    + GAVE_UP playing tennis

    - TAKES 10 mg of lisinopril
    + TAKES vitamin D
    + STOPPED_TAKING lisinopril

    - TAKES lisinopril
    - STOPPED_TAKING lisinopril
    + TAKES lisinopril

    - DRINKS coffee
    + NO_LONGER_DRINKS coffee

    - SUBSCRIBES_TO [Netflix]
    + CANCELLED Netflix subscription

    + WORKS_AT [Brask]
    + STOPPED_AT [Brask]
    + LEFT_FOR [Brask]
""")
def test_an_ending_verb_ends_what_it_refers_to(lines):
    check(lines)


def test_a_sale_ends_the_owning_on_its_own_date():
    owns, sold = story("OWNS [Vespa]", said("SOLD [Vespa]", at="2024-06-10", valid_at="2024-06-09"))
    assert (owns.invalid_at, owns.ended_by, sold.invalid_at) == ("2024-06-09", sold, None)


def test_an_ending_finds_its_fact_under_another_name_unless_it_is_a_memory():
    gone = said("OWNS car | Ana Holt sold her car.", ended=True)
    assert holding(story("DRIVES [Subaru]", gone)) == []
    assert holding(
        story("DRIVES [Subaru]", said("OWNS car | She used to own a car.", ended=True))
    ) == [0]


def test_the_end_of_the_old_value_leaves_the_new_one():
    old, new = (said("TAKES lisinopril", value=dose) for dose in ("10 mg", "20 mg"))
    over = old | {"ended": True}
    assert holding(story(old, new, over)) == [1]
    assert holding(story(old, new | {"at": "2024-05"}, over | {"at": "2024-05"})) == [1]
    assert holding(story(old, new, said("TAKES lisinopril", ended=True))) == []


def test_a_given_value_replaces_any_other_unless_it_is_of_an_event():
    def valued(line, *values, **fields):
        return [said(line, value=value, **fields) for value in values]

    assert holding(story(*valued("TAKES aspirin", "1 g", "2 tablets"))) == [1]
    assert holding(story(*valued("HAS hair", "brown", "grey", "Grey"))) == [1]
    assert holding(story(*valued("TAKES aspirin", "1 g", "2 g", kind="event"))) == [0, 1]
    assert holding(story(*valued("TAKES aspirin", "1 g"), *valued("HAS aspirin", "2 g"))) == [1]
    assert holding(story("HAS_AGE 7", *valued("HAS age", "8"))) == [1]


def test_within_an_episode_the_later_message_is_the_later_news():
    def at_once(*lines, episodes=(0, 0, 0)):
        return story(
            *(said(line, at="2024", part=n, episode=episodes[n]) for n, line in enumerate(lines))
        )

    assert holding(at_once("HAS_BUDGET $9", "HAS_BUDGET $5")) == [1]
    assert holding(at_once("LIKES tea", "DISLIKES tea")) == [1]
    assert holding(at_once("DRIVES [Subaru]", "SOLD car", "DRIVES [Honda]")) == [1, 2]
    assert holding(at_once("HAS_BUDGET $9", "HAS_BUDGET $5", episodes=(0, 1))) == [0, 1]


def test_the_car_that_is_bought_in_the_same_breath_is_not_the_one_sold():
    sold = said("SOLD car", at="2024-06-10")
    honda = said("DRIVES [Honda]", at="2024-06-10", valid_at="2024-06-09")
    assert holding(story("DRIVES [Subaru]", sold, honda)) == [1, 2]


TRIP = said("TRAVELS_TO [Lisbon] | Ana Holt is going to Lisbon.", valid_at="2024-06-14")


def test_a_plan_holds_from_when_it_is_told_until_its_date_has_passed():
    times = ("2023", "2024-02", "2024-06-14", "2024-06-15")
    assert [holding(story(TRIP), time) for time in times] == [[], [0], [0], []]
    assert holding(story(TRIP | {"invalid_at": "2024-06-21"}), "2024-06-21") == [0]
    assert holding(story("PLANS saving for a house")) == [0]
    moved = story(TRIP, TRIP | {"valid_at": "2024-05-01"})
    assert (holding(moved, "2024-04"), holding(moved, "2024-06-14")) == ([1], [])


@pytest.mark.parametrize("plan", [TRIP, said("PLANS trip to Lisbon", valid_at="2024-06-14")])
@pytest.mark.parametrize(
    "cancellation",
    [
        {"ended": True},
        {"ended": True, "valid_at": None},
        {"valid_at": None, "invalid_at": "2024-02-09"},
        {"withdrawn": True, "valid_at": None},
        said("CANCELLED the trip", valid_at=None),
        said("CANCELLED_TRIP_TO [Lisbon]", valid_at="2024-02-09"),
        said("CALLED_OFF Lisbon trip", valid_at=None, ended=True),
        said("PLANS trip", valid_at=None, withdrawn=True),
    ],
)
def test_a_cancelled_plan_never_holds_and_can_be_made_again(plan, cancellation):
    cancelled = plan | {"fact": None} | cancellation
    for stints in (story(plan, cancelled), story(plan, cancelled, cancelled)):
        (void,) = (stint for stint in stints if stint.lead.id == 0)
        assert void.withdrawn_at and void.holds_from == void.holds_until
        assert all(s.withdrawn_at or s.lead.meaning.stance == "ends" for s in stints)
    assert 2 in holding(story(plan, cancelled, plan), "2024-06-14")


def test_of_two_trips_only_the_one_that_is_named_is_cancelled():
    rome = said("TRAVELS_TO [Rome]", valid_at="2024-06-01", invalid_at="2024-06-20")
    assert holding(story(TRIP, rome, "CANCELLED the trip"), "2024-06-14") == [0, 1, 2]
    assert holding(story(TRIP, rome, "CANCELLED trip to Rome"), "2024-06-14") == [0, 2]


def test_a_job_that_is_called_off_or_only_wished_for_does_not_end_the_old_one():
    new = said("WORKS_AT [Alder]", valid_at="2024-09")
    assert holding(story("WORKS_AT [Brask]", new)) == [1]
    assert holding(story("WORKS_AT [Brask]", new, said("WORKS_AT [Alder]", ended=True))) == [0]
    assert holding(story("WORKS_AT [Brask]", said("WORKS_AT [Alder]", kind="plan"))) == [0, 1]


@pytest.mark.parametrize(
    ("correction", "left"),
    [
        (said("ALLERGIC_TO peanuts", withdrawn=True), []),
        (said("ALLERGIC_TO [Peanut]", withdrawn=True, denied=True), []),
        (said("ALLERGIC_TO peanuts", ended=True, text="I was wrong, I'm not allergic"), []),
        (said("NOT_ALLERGIC_TO peanuts", text="Turns out I'm not allergic to peanuts"), [1]),
    ],
)
def test_what_is_withdrawn_never_held(correction, left):
    stints = story("ALLERGIC_TO peanuts", correction)
    assert (holding(stints, "2024-01"), holding(stints)) == ([], left)


def test_what_a_withdrawn_fact_had_ended_holds_again():
    for old, new in (("HAS_AGE 7", "HAS_AGE 9"), ("OWNS [Vespa]", "SOLD [Vespa]")):
        assert holding(story(old, new, said(new, withdrawn=True))) == [0]


def test_a_domain_declares_its_own_endings_and_opposites():
    relations = {
        "SAILED_FROM": {"ends": ["BERTHED_AT"]},
        "BACKS": {"opposites": ["BLOCKS"]},
        "SOLD": {"ends": []},
    }
    vocabulary = DomainSettings(relations=relations).vocabulary

    def left(*lines):
        return holding(story(*lines, vocabulary=vocabulary))

    assert left("BERTHED_AT [Hull]", "BERTHED_AT [Kiel]", "SAILED_FROM [Hull]") == [1, 2]
    assert left("BACKS the bill", "BLOCKS the bill") == left("BLOCKS it", "BACKS it") == [1]
    assert left("OWNS [Vespa]", "SOLD [Vespa]") == [0, 1]
