import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from epigraph.errors import InvalidInput
from tests.curation.stories import (
    BIRCHGATE,
    TALLOW,
    assert_refused,
    call_held,
    current,
    note,
    script_homes,
    stored,
)
from tests.support.provider import refusal

HOME = {"id": "a", "content": "Ida Marsh lives in Tallow.", "title": "Home", "tags": ["x", "y"]}
MOVED = "Ida Marsh lives in Birchgate."


@pytest.fixture
def home(memory, provider):
    script_homes(provider)
    memory.add(HOME)
    return memory


def test_only_the_given_fields_change_and_no_model_is_called(home, provider):
    before, embedded = home.export(), len(provider.embedding_calls)
    answer = home.json("update", "--id", "a", "--tags", "z, w,z", "-s", "/people")
    assert list(answer) == ["success", "id", "message"]
    assert (answer["success"], answer["id"]) == (True, "a")
    expected = HOME | {"tags": ["z", "w"], "path": "/people", "version": 2, "state": "done"}
    assert expected.items() <= stored(home)["a"].items()
    assert (len(provider.chat_calls), len(provider.embedding_calls)) == (1, embedded)
    assert home.export()["facts"] == before["facts"]


def test_old_facts_stay_until_the_new_ones_replace_them(home, provider):
    with call_held(provider, "Birchgate") as await_call:
        home.client.update("a", content=MOVED)
        await_call()
        assert current(home) == {TALLOW}
    home.settle()
    assert home.facts() == {(*BIRCHGATE, None, None)}


def test_old_facts_stay_if_extraction_fails(home, provider):
    provider.intercept = lambda request: refusal(400) if request.is_chat else None
    result = home.cli("update", "--id", "a", "-c", MOVED, "--json")
    assert_refused(result, "version 2 is stored", "old facts stay")
    assert json.loads(result.stdout)["success"] is False
    assert current(home) == {TALLOW}


def test_an_update_can_revert_and_an_import_cannot(home, provider):
    home.json("update", "--id", "a", "-c", MOVED)
    home.add(HOME)
    assert current(home) == {BIRCHGATE}
    home.json("update", "--id", "a", "-c", HOME["content"])
    assert (current(home), stored(home)["a"]["version"]) == ({TALLOW}, 3)
    assert len(provider.chat_calls) == 2


def test_the_same_values_append_no_version(home):
    assert "already" in home.json("update", "--id", "a", "-t", "Home")["message"]
    assert stored(home)["a"]["version"] == 1


def test_empty_values_remove_fields(home):
    home.json("update", "--id", "a", "-t", "", "--tags", "")
    assert stored(home)["a"].keys().isdisjoint({"title", "tags"})


def test_a_record_and_its_metadata_change_field_by_field(memory):
    record = {"topic": "Queue", "decisions": ["a", "b"], "rationale": "why", "source": "call"}
    memory.add({"id": "r", **record, "metadata": {"keep": 1, "drop": 2, "set": 3}})
    changes = ["--metadata", "drop=", "--metadata", '{"set": [4]}', "--metadata", "url=a=b"]
    memory.json("update", "--id", "r", "--decision", "c", *changes)
    expected = record | {"decisions": ["c"], "metadata": {"keep": 1, "set": [4], "url": "a=b"}}
    assert expected.items() <= stored(memory)["r"].items()


def test_an_episode_known_by_its_hash_keeps_its_id(memory):
    [receipt] = memory.add({"content": "No id was given."})
    assert memory.client.update(receipt.id, title="Named").id == receipt.id
    memory.add({"content": "No id was given."})
    assert [(e["id"], e["title"]) for e in stored(memory).values()] == [(receipt.id, "Named")]


def test_updates_of_different_fields_at_once_all_stand(memory):
    memory.add(note("a"))
    client = memory.client
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda n: client.update("a", metadata={f"k{n}": n}), range(12)))
    memory.settle()
    assert stored(memory)["a"]["metadata"] == {f"k{n}": n for n in range(12)}


def test_bad_updates_change_nothing(home):
    home.add(note("gone"))
    home.client.forget("episode:gone")
    before = home.export()
    for arguments, reason in [
        (["--id", "a"], "at least one field"),
        (["--id", "a", "--metadata", "{}"], "at least one field"),
        (["--id", "nope", "-t", "x"], "no episode 'nope'"),
        (["--id", "\x00\ud800", "-t", "x"], "no episode"),
        (["--id", "gone", "-t", "x"], "restore it first"),
        (["--id", "a", "-t", "x", "--domain", "nowhere"], "no episode"),
        (["--id", "a", "-c", " "], "content: is empty"),
        (["--id", "a", "-t", "x" * 2001], "title"),
        (["--id", "a", "--occurred-at", "soon"], "occurred_at"),
        (["--id", "a", "--metadata", "{oops"], "metadata"),
        (["--id", "a", "--metadata", '{"n": NaN}'], "metadata.n"),
        (["--id", "a", "--metadata", "oops"], "KEY=VALUE"),
    ]:
        result = home.cli("update", *arguments, "--json")
        assert_refused(result, reason)
        assert json.loads(result.stdout).keys() == {"success", "id", "message"}
    for changes in ({"content": None}, {"tags": "x"}, {"metadata": 3}, {"titel": "x"}):
        with pytest.raises(InvalidInput):
            home.client.update("a", **changes)
    assert home.export() == before


def test_a_message_is_edited_by_its_number_and_not_as_content(stepped):
    said = [{"role": "user", "name": "Ida", "content": text} for text in ("Hello.", "Tallow.")]
    stepped.enqueue({"id": "a", "messages": said})
    update = ("update", "--id", "a", "--no-wait")
    assert_refused(stepped.cli(*update, "-c", "Birchgate."), "--message N --text")
    assert_refused(stepped.cli(*update, "--message", 3, "--text", "x"), "no message 3")
    stepped.json(*update, "--message", 2, "--text", "Birchgate.", "--if-version", 1)
    assert_refused(stepped.cli(*update, "-t", "Late", "--if-version", 1), "at version 2, not 1")
    episode = stored(stepped)["a"]
    assert [each["name"] for each in episode["messages"]] == ["Ida", "Ida"]
    assert ("Tallow" in str(episode), episode["messages"][1]["text"]) == (False, "Birchgate.")


def test_supplying_facts_says_what_they_replace(home):
    updated = home.client.update(
        "a", facts=[{"source": "Ida", "relation": "LIKES", "target": "tea"}]
    )
    assert updated.replaced_facts == ["Ida Marsh lives in Tallow"]
    assert "lives in Tallow" in updated.message and "epigraph correct add" in updated.message
    assert home.client.update("a", content=MOVED).notes == [
        "Its facts are supplied, so the new text does not change them."
    ]
