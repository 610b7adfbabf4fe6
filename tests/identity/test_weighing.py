"""Weighed joins as a user meets them: explained, undone, switched on, and cheap to repeat."""

from dataclasses import replace
from unittest import mock

import pytest

from epigraph.domains.settings import configure
from epigraph.identity.queries import references
from epigraph.review.preview import preview
from epigraph.storage import domains
from tests.support.stepped import people, person


def at_two_firms(name, keys):
    return [person(key, name, email=f"mail@{key}.example") for key in keys]


def test_a_join_by_name_is_explained_and_can_be_undone(stepped):
    for episode in at_two_firms("Ivo Tarn", "ab"):
        stepped.add(episode)
    _, joined = stepped.json("explain", "Ivo Tarn")["mentions"]
    weights = [(each["evidence"], each["bits"]) for each in joined["weights"]]
    assert weights == [("before any evidence", -11.0), ("same name", 23.6), ("another email", -3.0)]
    assert "+23.6" in stepped.cli("explain", "Ivo Tarn").stdout

    (event,) = stepped.json("merges", "history")["events"]
    assert event["confidence"] == joined["confidence"] == 0.999
    stepped.json("merges", "undo", event["id"])
    assert people(stepped) == ["a", "b"]


def test_undoing_a_join_by_name_alone_leaves_the_other_mentions_together(stepped):
    for key in "abcd":
        stepped.add(person(key, "Ivo Tarn", channel=key))
    events = stepped.json("merges", "history")["events"]
    assert len(events) == 3
    stepped.json("merges", "undo", events[-1]["id"])
    assert people(stepped) == ["acd", "b"]


def test_a_candidates_weights_add_up_to_its_confidence(stepped):
    stepped.add(*at_two_firms("David Smith", "ab"))
    (candidate,) = stepped.json("merges", "list")["candidates"]
    bits = sum(each["bits"] for each in stepped.json("merges", "show", candidate["id"])["weights"])
    assert candidate["confidence"] == round(1 / (1 + 2**-bits), 3) == 0.365
    assert "another email" in stepped.cli("merges", "show", candidate["id"]).stdout


def test_a_common_login_and_one_address_under_two_names_wait_for_review(stepped):
    stepped.add(
        person("a", "David Smith", email="dsmith@kiln.example"),
        person("b", "dsmith", email="devnull@localhost"),
        person("c", "Ivo Tarn", email="tarn@looms.example"),
        person("d", "Wren Okoro", email="tarn@looms.example"),
    )
    reasons = {each["reason"] for each in stepped.json("merges", "list")["candidates"]}
    assert people(stepped) == [*"abcd"]
    assert reasons == {"same login", "same email, under another name"}


def test_a_domain_keeps_the_rules_until_it_is_switched_and_its_decisions_after(stepped):
    configure(stepped.store, stepped.domain, {"matching": "rules"}, whole=False)
    stepped.add(*at_two_firms("Ivo Tarn", "ab"), *at_two_firms("Wren Okoro", "cd"))
    stepped.json("merges", "reject", "--entity", "Wren Okoro")
    before = stepped.export()

    with stepped.store.transaction() as tx:
        domain = domains.lock(tx, domains.require(tx, stepped.domain).id)
        settings = domain.settings.model_copy(update={"matching": "weights"})
        shown = preview(tx, replace(domain, settings=settings))
    assert [[each.name for each in merge] for merge in shown.merges] == [["Ivo Tarn"] * 2]
    assert (shown.splits, stepped.export(), people(stepped)) == ([], before, [*"abcd"])

    configure(stepped.store, stepped.domain, {"matching": "weights"}, whole=False)
    assert people(stepped) == ["ab", "c", "d"]
    assert stepped.json("verify")["ok"]


@pytest.mark.parametrize("speaker", [{"name": "Ivo Tarn", "email": "ivo@kiln.example"}, "Ivo"])
def test_a_speaker_in_one_more_channel_loads_few_references(stepped, speaker):
    def chat(number):
        said = [{"speaker": speaker, "text": "Hello."}]
        return person(f"e{number}", "Kiln Row", kind="Company", channel=f"c{number}") | {
            "messages": said
        }

    stepped.add(*map(chat, range(60)))
    with mock.patch.object(references.Stored, "of", wraps=references.Stored.of) as loaded:
        for number in range(60, 66):
            stepped.add(chat(number))
    # Now and then a repeat loads its block all the same. Each doing so would make 360 and more.
    assert 0 < loaded.call_count < 180
    assert stepped.json("verify")["ok"]
