"""The review queue and a reviewer's other commands, through the command line."""

import pytest

from tests.support.stepped import entity_in, people, person


@pytest.fixture
def namesakes(stepped):
    """The id of the one candidate."""
    stepped.add(
        person("a", "Sam Idris", email="sam@kiln.example", works_at="Kiln Row"),
        person("b", "Sam Idris", email="sam@looms.example", works_at="Looms", at="2024-06-01"),
    )
    (candidate,) = stepped.json("merges", "list")["candidates"]
    return candidate["id"]


def settle_again(memory):
    memory.json("sweep", "--full")
    memory.json("rebuild")


def listed(memory, *filters):
    found = memory.json("merges", "list", *filters)["candidates"]
    return [sorted((each["a_name"], each["b_name"]))[0] for each in found]


def test_show_has_both_sides_with_their_sources_and_conflicts(stepped, namesakes):
    shown = stepped.cli("merges", "show", namesakes, env={"COLUMNS": "160"}).stdout
    for expected in ("sam@kiln.example", "sam@looms.example", "Kiln Row", "Looms", "2024-06-01"):
        assert expected in shown
    assert [c["kind"] for c in stepped.json("merges", "show", namesakes)["conflicts"]] == ["email"]


def test_accepting_merges_the_timelines_and_both_ids_lead_there(stepped, namesakes):
    ids = [entity_in(stepped, episode) for episode in "ab"]
    stepped.json("merges", "accept", namesakes, "--reviewer", "odile")
    settle_again(stepped)

    assert stepped.facts() == {
        ("Sam Idris", "WORKS_AT", "Kiln Row", None, "2024-06-01"),
        ("Sam Idris", "WORKS_AT", "Looms", None, None),
    }
    assert [stepped.json("explain", each)["total"] for each in ids] == [2, 2]
    (event,) = stepped.json("merges", "history")["events"]
    assert (event["action"], event["actor"]) == ("merge", "odile")


@pytest.mark.parametrize(("choice", "status"), [("reject", "rejected"), ("defer", "deferred")])
def test_a_decision_outlives_sweeps_and_rebuilds_until_undone(stepped, namesakes, choice, status):
    stepped.json("merges", choice, namesakes)
    settle_again(stepped)
    assert (listed(stepped), listed(stepped, "--status", status)) == ([], ["Sam Idris"])

    stepped.json("merges", "undo", namesakes)
    assert listed(stepped) == ["Sam Idris"]


def test_what_came_during_a_merge_goes_with_its_own_side(stepped):
    stepped.add(person("a", "Sol"), person("b", "Marisol Quell"))
    merge = stepped.json("merges", "merge", "Sol", "Marisol Quell")
    stepped.add(person("c", "Sol", likes="cycling"))
    assert stepped.facts() == {("Marisol Quell", "LIKES", "cycling", None, None)}

    stepped.json("merges", "undo", merge["id"])
    settle_again(stepped)
    assert stepped.facts() == {("Sol", "LIKES", "cycling", None, None)}
    assert people(stepped) == ["ac", "b"]


def test_an_automatic_merge_that_is_undone_is_not_made_again(stepped):
    for key, name in (("a", "Bob Hale"), ("b", "Robert Hale")):
        stepped.add(person(key, name, email="hale@example.com"))
    (merge,) = stepped.json("merges", "history")["events"]
    assert merge["actor"] == "automatic"

    stepped.json("merges", "undo", merge["id"])
    stepped.add(person("c", "Bob Hale", email="hale@example.com"))
    settle_again(stepped)
    assert people(stepped) == ["ac", "b"]


def test_a_merge_leaves_no_fact_from_an_entity_to_itself(stepped):
    stepped.add(person("a", "Marisol Quell", knows="Sol Quell"))
    stepped.json("merges", "merge", "Sol Quell", "Marisol Quell")
    assert stepped.facts() == set()


def test_a_split_parts_what_one_name_joined(stepped):
    stepped.add(*(person(key, "Sam Idris", lives_in=f"Town {key}") for key in "abc"))
    stepped.json("merges", "split", "Sam Idris", "--episode", "b")
    settle_again(stepped)
    assert people(stepped) == ["ac", "b"]


@pytest.fixture
def two_candidates(stepped):
    stepped.add(
        person("a", "Liz Marsh", works_at="Kiln Row"),
        person("b", "Elizabeth Marsh", works_at="Kiln Row"),
        *(person(key, "Tyler Brandt") for key in "cde"),
        *(person(key, "Tyler Brant") for key in "fgh"),
    )


def test_candidates_sort_by_impact_or_by_confidence(stepped, two_candidates):
    assert listed(stepped) == ["Tyler Brandt", "Elizabeth Marsh"]
    assert listed(stepped, "--sort", "confidence") == ["Elizabeth Marsh", "Tyler Brandt"]


def test_a_filter_decides_in_bulk_and_a_dry_run_does_not(stepped, two_candidates):
    before = stepped.export()
    accept = ("merges", "accept", "--min-confidence", "0.8")
    assert stepped.json(*accept, "--dry-run")["decided"] == 1
    assert stepped.export() == before

    assert stepped.json(*accept)["decided"] == 1
    assert people(stepped) == ["ab", "cde", "fgh"]


def test_explain_gives_the_rule_for_each_mention(stepped):
    stepped.add(person("a", "Robert Hale", email="hale@example.com", channel="eng"))
    stepped.add(person("b", "Bob Hale", email="hale@example.com"))
    stepped.add(person("c", "Robert", channel="eng"))
    mentions = stepped.json("explain", "Robert Hale")["mentions"]
    rules = {mention["episode"]: mention["rule"] for mention in mentions}
    assert rules == {"a": "first", "b": "identifier", "c": "context"}
    assert "hale@example.com" in stepped.cli("explain", "Robert Hale").stdout


def test_bad_requests_name_the_cause_and_change_nothing(stepped, namesakes):
    elsewhere = stepped.another()
    elsewhere.add(person("z", "Odile Varga"))
    stepped.json("merges", "reject", namesakes)
    sam, before = entity_in(stepped, "a"), stepped.export()

    for args, cause in (
        (("accept", "99999999"), "no candidate"),
        (("show", "'; DROP TABLE"), "no candidate"),
        (("undo", "m99999999"), "m99999999"),
        (("accept", namesakes), "already rejected"),
        (("merge", sam, sam), "itself"),
        (("merge", sam, entity_in(elsewhere, "z")), "across domains"),
        (("split", sam, "--episode", "a"), "none would stay"),
        (("split", sam, "--episode", "z"), "no episode"),
    ):
        result = stepped.cli("merges", *args)
        assert (result.exit_code, cause in result.stderr) == (1, True), result.output
    assert elsewhere.cli("merges", "accept", namesakes).exit_code == 1
    assert stepped.cli("merges", "accept").exit_code == 2
    assert stepped.export() == before
