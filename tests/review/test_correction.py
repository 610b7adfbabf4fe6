"""Renaming and retyping an entity, and decisions that are safe to make and to take back."""

import pytest

from epigraph.curation.forget import forget, restore
from epigraph.errors import InvalidInput
from epigraph.review.correction import correct_entity
from tests.support.stepped import entity_in, people, person


def correct(memory, entity, **given):
    return correct_entity(memory.store, memory.domain, entity, **given)


def named(memory):
    found = memory.export()["entities"]
    return sorted((e["name"], e["type"], "".join(sorted(e["episodes"]))) for e in found)


def smiths(keys):
    return [person(key, "David Smith", email=f"david@{key}.example") for key in keys]


def test_a_new_name_stays_and_both_names_find_the_entity(stepped):
    stepped.add(person("a", "Ivo Tarnowski"))
    tried = correct(stepped, "Ivo Tarnowski", name="Ivo Tarn", dry_run=True)
    assert (tried.after.name, named(stepped)[0][0]) == ("Ivo Tarn", "Ivo Tarnowski")

    done = correct(stepped, "Ivo Tarnowski", name="Ivo Tarn")
    stepped.add(person("b", "Ivo Tarn"), person("c", "Ivo Tarnowski", channel="eng"))
    assert stepped.json("rebuild")["ok"]
    assert named(stepped) == [("Ivo Tarn", "Person", "abc")]
    assert stepped.json("explain", "Ivo Tarnowski")["entity"]["id"] == done.before.id

    stepped.json("merges", "undo", done.id)
    assert named(stepped) == [("Ivo Tarn", "Person", "b"), ("Ivo Tarnowski", "Person", "ac")]


def test_a_new_type_takes_in_later_mentions_of_that_type(stepped):
    stepped.add(person("a", "Tallow Finch"))
    correct(stepped, "Tallow Finch", type="company")
    stepped.add(person("b", "Tallow Finch Ltd", kind="Company"))
    assert named(stepped) == [("Tallow Finch", "Company", "ab")]
    for bad in ({}, {"name": " "}, {"type": "Spaceship"}, {"type": "Company"}):
        with pytest.raises(InvalidInput):
            correct(stepped, "Tallow Finch", **bad)


def test_an_id_and_a_correction_outlast_forget_and_restore_but_not_erasure(stepped):
    stepped.add(person("a", "Ivo Tarnowski"))
    entity_id = correct(stepped, "Ivo Tarnowski", name="Wren Okoro").after.id
    forget(stepped.store, stepped.domain, "episode:a", confirm=True)
    assert named(stepped) == []

    restore(stepped.store, stepped.domain, "a")
    stepped.add()
    assert (named(stepped), entity_in(stepped, "a")) == ([("Wren Okoro", "Person", "a")], entity_id)

    forget(stepped.store, stepped.domain, "episode:a", hard=True, confirm=True)
    kept = """SELECT r.name FROM epigraph.entity_references r
        JOIN epigraph.domains d ON d.id = r.domain_id WHERE d.name = %(name)s"""
    assert stepped.sql(kept, name=stepped.domain) == []


def test_a_decision_on_a_pair_that_has_changed_is_refused(stepped):
    stepped.add(*smiths("ab"))
    stepped.add(person("c", "Wren Okoro"))
    (shown,) = stepped.json("merges", "list")["candidates"]
    stepped.json("merges", "merge", "Wren Okoro", "david@a.example")
    refused = stepped.cli("merges", "accept", shown["id"], "--if-version", shown["version"])
    assert (refused.exit_code, "has changed" in refused.stderr) == (1, True)

    version = stepped.json("merges", "show", shown["id"])["candidate"]["version"]
    stepped.json("merges", "accept", shown["id"], "--if-version", version)
    assert people(stepped) == ["abc"]


@pytest.mark.parametrize(("flags", "status"), [((), "rejected"), (("--requeue",), "pending")])
def test_an_undone_accept_is_rejected_unless_it_is_requeued(stepped, flags, status):
    stepped.add(*smiths("ab"))
    (candidate,) = stepped.json("merges", "list")["candidates"]
    event = stepped.json("merges", "accept", candidate["id"])
    stepped.json("merges", "undo", event["id"], *flags)
    (candidate,) = stepped.json("merges", "list", "--status", "all")["candidates"]
    assert (people(stepped), candidate["status"]) == (["a", "b"], status)


def test_a_pair_rejected_by_an_undo_can_be_put_back_in_the_queue(stepped):
    stepped.add(*smiths("ab"))
    (candidate,) = stepped.json("merges", "list")["candidates"]
    assert {candidate["a_detail"], candidate["b_detail"]} == {"david@a.example", "david@b.example"}
    stepped.json("merges", "undo", stepped.json("merges", "accept", candidate["id"])["id"])
    stepped.json("merges", "undo", candidate["id"], "--requeue")
    assert stepped.json("merges", "list")["candidates"] == [candidate]


def test_the_queue_and_the_history_are_searched_by_part_of_a_name(stepped):
    tarns = [person(key, "Ivo Tarn", email=f"ivo@{key}.example") for key in "def"]
    stepped.add(*smiths("abc"), *tarns, person("g", "Tyler Brandt"), person("h", "Tyler Brant"))
    queue = stepped.json("merges", "list", "--search", "SMI", "--limit", 1)
    assert (queue["total"], [c["a_name"] for c in queue["candidates"]]) == (3, ["David Smith"])

    stepped.json("merges", "accept", "--entity", "Tyler Brant")
    found = stepped.json("merges", "history", "--search", "tarn", "--limit", 1)
    assert (found["total"], len(found["events"])) == (2, 1)
    assert stepped.json("merges", "history", "--by-reviewers")["total"] == 1
    assert stepped.json("merges", "history", "--search", "%")["total"] == 0
