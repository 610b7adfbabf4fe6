"""A database and an export that the release cab9d7d made are still good."""

import json

from tests.release import story
from tests.release.story import DATA, DOMAIN
from tests.support.graphs import graph_of
from tests.support.provider import Request
from tests.web.serving import client_of, served

# What the release showed of its database, and its export once the queue had been worked off.
SHOWN = json.loads((DATA / "shown.json").read_text())
EXPORT = json.loads((DATA / "export.json").read_text(encoding="utf-8"))


def entities_and_facts(graph):
    return json.loads(json.dumps({name: graph[name] for name in ("entities", "facts")}))


def is_within(released, today):
    """Equal, but for keys that were added at any depth."""
    if not isinstance(released, dict):
        return released == today
    return all(key in today and is_within(value, today[key]) for key, value in released.items())


def homes(client, name):
    return [fact.target_name for fact in client.facts(name).facts if fact.relation == "LIVES_IN"]


def assert_decisions_hold(memory):
    memory.client.sweep(full=True)
    names = [entity["name"] for entity in memory.client.export()["entities"]]
    assert (names.count("Dana Whitfield"), names.count("Sam Idris")) == (1, 2)
    rejected = memory.client.candidates(status="rejected").candidates
    assert [(each.a_name, each.b_name) for each in rejected] == [("Sam Idris", "Sam Idris")]
    assert memory.client.verify().differences == []


def test_the_database_shows_what_the_release_showed(upgraded, provider):
    memory, client = upgraded.memory, upgraded.memory.client
    assert entities_and_facts(memory.graph()) == entities_and_facts(SHOWN)
    assert client.verify().differences == []
    assert is_within(SHOWN["settings"], memory.json("configure")["settings"])
    assert memory.json("configure")["settings"]["matching"] == "rules"
    assert client.describe_domain().description == "Who lives where."
    assert_links_hold(client)
    decided = [event.action for event in client.merge_history() if event.actor == "ada"]
    assert decided == ["reject", "merge"]

    # No word of this query is stored, so only a stored vector can find the episode.
    meant = Request("/embeddings", {"input": ["I live in Seattle."]})
    provider.intercept = lambda _: provider.usual_answer(meant)
    assert "seattle" in [hit.id for hit in client.search("zzyzx", kind="episode").results]

    client.rebuild()
    assert_decisions_hold(memory)
    assert entities_and_facts(memory.graph()) == entities_and_facts(SHOWN)


def assert_links_hold(client):
    export = client.export()
    for name in ("links", "references"):
        ((released,), (today,)) = EXPORT[name], export[name]
        assert released.items() <= today.items()


def test_queued_work_finishes_and_the_forgotten_episode_returns(upgraded, provider):
    memory, client = upgraded.memory, upgraded.memory.client
    queued = [row[0] for row in story.QUEUED]
    assert {client.episode(id)["state"] for id in queued} == {"queued"}
    upgraded.start_worker()
    assert client.retry() == ["failed"]
    assert not client.wait(timeout=60).failures

    assert {client.episode(id)["state"] for id in queued} == {"done"}
    assert entities_and_facts(memory.graph()) == entities_and_facts(graph_of(EXPORT))
    assert homes(client, "Dana Whitfield") == ["Seattle"]

    client.restore("denver")
    assert not client.wait(timeout=60).failures
    assert homes(client, "Dana Whitfield") == ["Denver"]
    assert_decisions_hold(memory)
    # Only the failed episode and the one that waited at `extract` had no stored extraction.
    assert len(provider.chat_calls) == 2


def test_the_key_opens_what_it_opened(upgraded):
    with served(upgraded.store) as url, client_of(url) as client:
        episode = f"/v1/domains/{DOMAIN}/episodes/seattle"
        assert client.get(episode).status_code == 401
        client.headers["Authorization"] = f"Bearer {SHOWN['key']}"
        assert client.get(episode).status_code == 200
        assert client.delete(episode).status_code == 403
        assert client.get("/v1/domains/notes/episodes/note").status_code == 403


def test_the_export_loads_to_the_same_graph_without_the_chat_model(deployment, provider):
    memory = deployment.memory
    deployment.start_worker()
    memory.client.add({"id": "note", "content": "Moving.", "facts": []}, domain="notes")
    memory.client.wait(domain="notes", timeout=60)
    provider.reset()

    memory.json("ingest", DATA / "export.json", "--wait", "--domain", memory.domain)

    assert entities_and_facts(memory.graph()) == entities_and_facts(graph_of(EXPORT))
    assert EXPORT["settings"].items() <= memory.client.export()["settings"].items()
    assert_links_hold(memory.client)
    assert_decisions_hold(memory)
    assert provider.chat_calls == []
