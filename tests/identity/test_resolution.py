"""Who is who, by the rules alone. Every case is run in both orders of arrival."""

import pytest

from tests.support.stepped import people, person

PHONE = "+1 415 555 0142"


def both_ways(stepped, *episodes):
    backwards = stepped.another()
    for memory, ordered in ((stepped, episodes), (backwards, episodes[::-1])):
        for episode in ordered:
            memory.add(episode)
    assert stepped.graph() == backwards.graph()
    return stepped


def pending(memory):
    return [each for each in memory.export()["merge_candidates"] if each["status"] == "pending"]


@pytest.mark.parametrize(
    "other",
    ["DANA WHITFIELD", "Dána  Whitfield", "Dr. Dana Whitfield", "Whitfield, Dana"],
)
def test_spellings_of_a_full_name_are_one_person(stepped, other):
    memory = both_ways(stepped, person("a", "Dana Whitfield"), person("b", other))
    assert people(memory) == ["ab"]


@pytest.mark.parametrize("other", ["Bob Hale", "R. Hale", "Robert Hael", "Robert"])
def test_one_email_joins_compatible_names(stepped, other):
    memory = both_ways(
        stepped,
        person("a", "Robert Hale", email="hale@example.com"),
        person("b", other, email="HALE@example.com"),
    )
    assert people(memory) == ["ab"]
    assert "email hale@example.com" in memory.json("merges", "history")["events"][0]["evidence"]


@pytest.mark.parametrize(
    ("a", "b"),
    [
        (person("a", "Dock 41", kind="Location"), person("b", "Dock 42", kind="Location")),
        (person("a", "Orvia", kind="Location"), person("b", "Corvia")),
        (person("a", "Tallow Finch", kind="Company"), person("b", "Tallow Finch")),
        (person("a", "John Marsh"), person("b", "John Marsh Jr.")),
        (person("a", "林晓岚"), person("b", "林晓峰")),
        (person("a", "Tyler Brandt"), person("b", "Tyler Brant")),
        (
            person("a", "Dana Whitfield", email="dana@example.com"),
            person("b", "Mallory Stone", email="dana@example.com"),
        ),
        (
            person("a", "Kiln Row", kind="Company", phone=PHONE),
            person("b", "Fenwick Looms", kind="Company", phone=PHONE),
        ),
        (
            person("a", "Dana Whitfield", email="info@example.com"),
            person("b", "D. Whitfield", email="info@example.com"),
        ),
    ],
)
def test_a_duplicate_is_better_than_a_false_merge(stepped, a, b):
    memory = both_ways(stepped, a, b)
    memory.json("sweep", "--full")
    assert len(memory.export()["entities"]) == 2


def test_namesakes_stay_apart_and_raise_a_candidate(stepped):
    memory = both_ways(
        stepped,
        person("a", "Sam Idris", email="sam@kiln.example"),
        person("b", "Sam Idris", email="sam@looms.example"),
    )
    assert people(memory) == ["a", "b"]
    (candidate,) = memory.json("merges", "list")["candidates"]
    assert candidate["conflicts"] == ["email"]


def test_a_name_that_fits_two_namesakes_is_no_bridge_between_them(stepped):
    memory = both_ways(
        stepped,
        person("a", "Sam Idris", email="sam@kiln.example"),
        person("b", "Sam Idris"),
        person("c", "Sam Idris", email="sam@looms.example"),
    )
    assert people(memory) == ["a", "b", "c"]


def test_a_family_phone_is_shared(stepped):
    memory = both_ways(
        stepped, person("a", "Ana Ruiz", phone=PHONE), person("b", "Luis Ruiz", phone=PHONE)
    )
    shared = {"type": "phone", "value": "+14155550142", "shared": True}
    assert [each["aliases"] for each in memory.export()["entities"]] == [[shared], [shared]]
    assert not pending(memory)


def test_a_shared_address_still_joins_names_that_fit(stepped):
    names = {"a": "Dana Whitfield", "b": "Mum", "c": "D. Whitfield"}
    mails = [person(key, name, email="dana@example.com") for key, name in names.items()]
    assert people(both_ways(stepped, *mails)) == ["ac", "b"]


def test_a_birth_date_merges_and_an_employer_only_asks(stepped):
    memory = both_ways(
        stepped,
        person("a", "Bob Hale", born_on="1961-02-03"),
        person("b", "Robert Hale", born_on="1961-02-03"),
        person("c", "Liz Marsh", works_at="Kiln Row"),
        person("d", "Elizabeth Marsh", works_at="Kiln Row"),
    )
    assert people(memory) == ["ab", "c", "d"]
    assert [each["confidence"] for each in pending(memory)] == [0.85]


@pytest.mark.parametrize(
    ("a", "b", "entities"),
    [
        ("Imogen Marsh", "Imogen Whitfield", ["ab"]),
        ("Imogen Marsh", "Harriet Marsh", ["a", "b"]),
        ("Kyle Marsh", "Kylie Marsh", ["a", "b"]),
        ("Tanaka Hiroshi", "Tanaka Kenji", ["a", "b"]),
    ],
)
def test_a_new_surname_is_one_person_and_twins_are_two(stepped, a, b, entities):
    same = {"born_on": "1990-05-15", "lives_in": "Tallow"}
    assert people(both_ways(stepped, person("a", a, **same), person("b", b, **same))) == entities


@pytest.mark.parametrize(
    "other", ["Tyler Brant", "Brandt Tyler", "Tyler B.", "T. Brandt", "Tyelr Brandt"]
)
def test_typos_and_swapped_names_are_candidates(stepped, other):
    memory = both_ways(stepped, person("a", "Tyler Brandt"), person("b", other))
    assert (people(memory), len(pending(memory))) == (["a", "b"], 1)


@pytest.mark.parametrize(
    "other",
    ["Alexandra W.", "A. Whitfield", "Alex Whitfield", "Alexandra Hwitfield", "Alexandra Whitfeld"],
)
def test_so_are_short_forms_and_typos_of_long_names(stepped, other):
    memory = both_ways(stepped, person("a", "Alexandra Whitfield"), person("b", other))
    assert (people(memory), len(pending(memory))) == (["a", "b"], 1)


def test_a_given_name_follows_the_evidence_both_ways(stepped):
    stepped.add(person("a", "Tyler", channel="eng"), person("b", "Tyler Brandt", channel="ops"))
    assert people(stepped) == ["a", "b"]

    stepped.add(person("c", "Tyler Brandt", channel="eng"))
    assert people(stepped) == ["abc"]

    stepped.add(person("d", "Tyler Moss", channel="eng"))
    assert people(stepped) == ["a", "bc", "d"]
    assert len(pending(stepped)) == 2

    stepped.json("forget", "episode:d")
    assert people(stepped) == ["abc"]


def test_a_given_name_with_no_context_stays_apart_from_one_that_was_placed(stepped):
    memory = both_ways(
        stepped,
        person("a", "Tyler Brandt", works_at="Kiln Row"),
        person("b", "Tyler", works_at="Kiln Row"),
        person("c", "Tyler", lives_in="Tallow"),
    )
    assert people(memory) == ["ab", "c"]


def test_a_merge_comes_apart_when_its_cause_is_forgotten(stepped):
    stepped.add(
        person("a", "Bob Hale", email="hale@example.com"), person("b", "Robert Hale", phone=PHONE)
    )
    before = stepped.graph()
    stepped.add(person("c", "Rob Hale", email="hale@example.com", phone=PHONE))
    assert people(stepped) == ["abc"]

    stepped.json("forget", "episode:c")
    assert stepped.graph() == before


def test_a_value_that_very_many_hold_yields_no_pairs(stepped):
    stepped.add(*(person(f"e{n}", "Sam Idris", email=f"sam{n}@example.com") for n in range(60)))
    assert (len(people(stepped)), pending(stepped)) == (60, [])
