"""Corrections as users make them: by command, over HTTP, and through an export."""

import json

import pytest

from epigraph import Client, Conflict, InvalidInput


def told(key, at, text, *facts):
    return {
        "id": key,
        "occurred_at": at,
        "messages": [{"speaker": "Ana Holt", "text": text}],
        "entities": [{"name": target} for _, target in facts],
        "facts": [{"source": "Ana Holt", "relation": r, "target": t} for r, t in facts],
    }


STORY = [
    told(
        "a",
        "2020",
        "I live in Tallow. My sister is Mia.",
        ("LIVES_IN", "Tallow"),
        ("SIBLING_OF", "Mia"),
    ),
    told("b", "2021", "I joined Brask.", ("WORKS_AT", "Brask")),
    told("c", "2022", "I joined Alder.", ("WORKS_AT", "Alder")),
]


def held(client):
    return {each.target_name or each.literal: each.id for each in client.facts("Ana Holt").facts}


@pytest.fixture(params=["database", "http"])
def client(request, memory, url):
    memory.add(*STORY)
    if request.param == "database":
        yield memory.client
    else:
        with Client(url=url, domain=memory.domain) as client:
            yield client


def test_a_client_corrects_facts_and_entities(client):
    gone = client.forget(f"fact:{held(client)['Alder']}")
    assert [each.target_name for each in (*gone.facts, *gone.holding_again)] == ["Alder", "Brask"]
    assert held(client).keys() == {"Tallow", "Mia", "Brask"}
    client.undo_correction(gone.correction)
    with pytest.raises(InvalidInput, match="redact"):
        client.forget(f"fact:{held(client)['Alder']}", hard=True)

    assert client.correct_fact(held(client)["Tallow"], target="York", dry_run=True).id is None
    client.correct_fact(held(client)["Tallow"], target="York")
    client.add_fact("Ana Holt", "FRIEND_OF", "Bo Lind")
    assert client.correct_entity("Mia", name="Mia Holt").after.name == "Mia Holt"

    assert held(client).keys() == {"York", "Mia Holt", "Alder", "Bo Lind"}
    assert [each.kind for each in client.corrections()] == ["add", "correct"]
    client.update("b", title="A job", if_version=1)
    with pytest.raises(Conflict, match="version 2"):
        client.update("b", title="Another", if_version=1)


def test_forgetting_an_address_spares_a_sister_in_the_same_message(client, memory):
    listed = client.forget_about("my address")
    assert [each.text for each in listed.items] == ["Ana Holt lives in Tallow", "I live in Tallow."]
    assert "Tallow" in held(client)
    with pytest.raises(Conflict, match="list again"):
        client.forget_about("my address", items=["fact:0"])

    taken = client.forget_about("my address", items=[each.id for each in listed.items])
    memory.add(*STORY)

    assert taken.read_again == ["a"]
    assert held(client).keys() == {"Mia", "Alder"}
    assert client.episode("a")["messages"][0]["text"] == "[redacted]. My sister is Mia."
    assert "Tallow" not in json.dumps(client.export())


def test_commands_ask_before_they_erase_and_say_how_to_undo(memory):
    memory.add(*STORY)
    for refused in (("redact", "Tallow"), ("forget", "--about", "my job")):
        assert "--yes" in memory.cli(*refused).stderr
    assert "Would erase it from 1 episode" in memory.cli("redact", "tallow", "--dry-run").stdout
    assert held(memory.client).keys() == {"Tallow", "Mia", "Alder"}

    for command in (
        ("forget", f"fact:{held(memory.client)['Alder']}"),
        ("correct", "fact", held(memory.client)["Tallow"], "--ended"),
        ("correct", "add", "Ana Holt", "friend of", "Bo Lind"),
        ("correct", "entity", "Mia", "--name", "Mia Holt"),
    ):
        undo = memory.cli(*command).stderr.split("To undo: epigraph ")[1].split()
        assert held(memory.client).keys() != {"Tallow", "Mia", "Alder"}
        assert memory.cli(*undo).exit_code == 0
        assert held(memory.client).keys() == {"Tallow", "Mia", "Alder"}

    assert memory.cli("forget", "--about", "my job", "--yes").exit_code == 0
    assert memory.cli("redact", "Tallow", "--yes").exit_code == 0
    assert held(memory.client).keys() == {"Mia"}


def test_a_guess_is_not_erased_unseen(memory):
    memory.add(*STORY)
    result = memory.cli("forget", "--about", "my sister's wedding", "--yes")
    assert (result.exit_code, "--item" in result.stderr) == (1, True)
    assert held(memory.client).keys() == {"Tallow", "Mia", "Alder"}


def test_corrections_and_redactions_outlive_an_export(memory, tmp_path):
    memory.add(*STORY)
    memory.client.forget(f"fact:{held(memory.client)['Alder']}")
    memory.client.correct_fact(held(memory.client)["Mia"], target="Mira")
    memory.client.add_fact("Ana Holt", "LIKES", "Tallow cheese")
    memory.client.redact("Tallow", confirm=True)
    memory.settle()
    (tmp_path / "export.json").write_text(memory.cli("export").stdout)
    assert "Tallow" not in (tmp_path / "export.json").read_text()

    copy = memory.another()
    assert copy.cli("ingest", tmp_path / "export.json", "--domain", copy.domain).exit_code == 0
    copy.add(*STORY)

    assert held(copy.client).keys() == held(memory.client).keys() == {"Brask", "Mira"}
    assert copy.graph() == memory.graph()
    assert [c.summary for c in copy.client.corrections()] == [
        c.summary for c in memory.client.corrections()
    ]
