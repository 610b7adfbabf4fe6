"""Every call goes through the SDK's own client."""

import asyncio
import os
import re
import sys
from contextlib import ExitStack

import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

from epigraph.embedded import servers
from epigraph.mcp_server.server import build_server
from epigraph.storage import workers
from epigraph.storage.database import Database
from tests.support.provider import refusal
from tests.support.waiting import until


class Agent:
    def __init__(self, portal, client):
        self._portal, self._client = portal, client

    def tools(self):
        return {tool.name: tool for tool in self._portal.call(self._client.list_tools).tools}

    def __call__(self, tool, **arguments):
        result = self._portal.call(self._client.call_tool, tool, arguments)
        assert not result.is_error, result.content
        return result.structured_content

    def error(self, tool, **arguments):
        result = self._portal.call(self._client.call_tool, tool, arguments)
        assert result.is_error, result.content
        return result.content[0].text

    def store(self, key, content, **arguments):
        self("store_memory", id=key, content=content, **arguments)
        where = {"domain": arguments.get("domain")}
        assert self("get_episode_status", id=key, waitSeconds=60, **where)["state"] == "done"

    def recall(self, **arguments):
        return [each["id"] for each in self("recall_memories", **arguments)["memories"]]

    def homes(self, **arguments):
        found = self("get_entity_facts", entity="Odile Varga", **arguments)
        return [fact["target"] for fact in found["facts"]]


@pytest.fixture
def agent(memory, provider):
    for place in ("Tallow", "Birchgate"):
        entities = [("Odile Varga", "Person"), (place, "Location")]
        provider.script(f"lives in {place}", entities, [("Odile Varga", "LIVES_IN", place)])
    with ExitStack() as stack:
        portal = stack.enter_context(start_blocking_portal())
        client = Client(build_server(memory.store, memory.domain))
        yield Agent(portal, stack.enter_context(portal.wrap_async_context_manager(client)))


def test_tools_say_what_they_do_and_which_destroy(agent):
    tools = agent.tools()
    destructive = {name for name, tool in tools.items() if tool.annotations.destructive_hint}
    writing = {name for name, tool in tools.items() if not tool.annotations.read_only_hint}

    assert destructive == {
        *("edit_memory", "memory_updateKnowledge", "forget_memory", "forget_fact", "correct_fact"),
        *("correct_entity", "undo_correction", "redact_text", "forget_about"),
    }
    assert writing - destructive == {
        "add_fact",
        "store_memory",
        "restore_memory",
        "select_domain",
        "create_domain",
    }
    assert all(tool.description for tool in tools.values())
    search = tools["search_memory_content"].input_schema
    assert (search["required"], search["properties"]["maxResults"]["default"]) == (["query"], 20)


def test_names_and_schemas_suit_the_strictest_hosts(agent):
    allowed = {"type", "description", "enum", "default", "required", "properties", "items"}
    allowed |= {"minimum", "maximum", "minLength", "maxLength", "minItems", "maxItems"}

    def check(schema):
        assert schema.keys() <= allowed
        assert schema["type"] in ("object", "array", "string", "integer", "number", "boolean")
        assert ("items" in schema) == (schema["type"] == "array")
        for inner in filter(None, (schema.get("items"), *schema.get("properties", {}).values())):
            assert inner.get("properties", True)
            check(inner)

    for name, tool in agent.tools().items():
        assert re.fullmatch(r"[A-Za-z]\w{0,63}", name)
        check(tool.input_schema)


def test_facts_follow_storing_editing_forgetting_and_restoring(agent):
    agent.store("a", "Odile Varga lives in Tallow.", occurredAt="2020-01-01")
    agent.store("b", "Odile Varga lives in Birchgate.", occurredAt="2023-01-01", tags=["x"])
    assert (agent.homes(), agent.homes(asOf="2021")) == (["Birchgate"], ["Tallow"])
    assert agent.homes(history=True) == ["Tallow", "Birchgate"]
    assert "Birchgate" in agent("get_context", question="Where does Odile Varga live?")["text"]

    assert agent("forget_memory", id="b")["hard"] is False
    assert agent.homes() == ["Tallow"]
    assert agent("get_capacity")["soft_deleted"] == 1
    agent("restore_memory", id="b")
    assert agent.homes() == ["Birchgate"]

    updated = agent("memory.updateKnowledge", id="b", content="Odile rested.", scope="/diary")
    assert (updated["success"], updated["id"]) == (True, "b")
    assert agent.homes() == ["Tallow"]
    shown = agent("get_memory", id="b")
    assert (shown["content"], shown["path"], shown["tags"]) == ("Odile rested.", "/diary", ["x"])

    agent("forget_memory", id="b", hard=True)
    assert "no episode" in agent.error("restore_memory", id="b")


def test_the_same_words_stored_again_are_new_evidence(agent, memory):
    for place in ("Tallow", "Birchgate", "Tallow"):
        agent("store_memory", content=f"Odile Varga lives in {place}.")
    memory.settle()

    assert agent.homes(history=True) == ["Tallow", "Birchgate", "Tallow"]


def test_each_strategy_of_recall(agent):
    agent.store("a", "Odile Varga lives in Tallow.", path="/people/odile", occurredAt="2020-01-01")
    agent.store("b", "Odile Varga lives in Birchgate.", tags=["news"], occurredAt="2021-01-01")
    follows = {"follows": [{"targetId": "a", "strength": 0.4}]}
    agent.store("c", "The kiln was repaired.", relationships=follows, thread="t")

    assert agent.recall(maxNodes=2) == ["c", "b"]
    assert agent.recall(before="2020") == agent.recall(strategy="path", path="/people") == ["a"]
    assert agent.recall(strategy="tag", tags=["news"]) == ["b"]
    assert agent.recall(strategy="content", search={"keywords": ["repairing"]})[0] == "c"
    assert agent.recall(strategy="related", startNodeId="a") == ["c", "b"]
    assert agent.recall(strategy="related", startNodeId="a", minStrength=0.5) == []
    [hit] = agent("search_memory_content", query="kiln", maxResults=1)["memories"]
    assert (hit["id"], hit["content"]) == ("c", "The kiln was repaired.")
    assert agent("summarize_memories", thread="t")["episodes"] == ["c"]


def test_links_domains_and_pictures(agent, memory):
    other = memory.another().domain
    assert agent("create_domain", id=other, name="Other")["name"] == "Other"
    agent.store("far", "Elsewhere.", domain=other)
    agent.store("a", 'x"] --> evil["<script>`%%{init}%%\nclick m0')
    agent.store("b", "Second.")
    links = {"relationships": {"supports": [{"targetId": "a"}]}}
    agent.store("c", "Third.", **links, domainRefs=[{"domain": other, "nodeId": "far"}])

    def reached(**arguments):
        return [each["id"] for each in agent("traverse_memories", **arguments)["memories"]]

    assert reached() == ["c", "a", "far"]
    assert reached(followDomainPointers=False) == ["c", "a"]
    first, *lines = agent("generate_mermaid_graph", direction="TB")["result"].split("\n")
    assert (first, len(lines)) == ("flowchart TB", 5)
    label = r'"[\w #;.-]+"'
    assert all(re.fullmatch(rf" +m\d(\[{label}\]| -\.?->\|{label}\| m\d)", x) for x in lines)

    agent("edit_memory", id="c", relationships={"refines": [{"targetId": "b"}]})
    assert reached() == ["c", "b", "far"]
    agent("edit_memory", id="c", domainRefs=[])
    assert reached() == ["c", "b"]

    agent("select_domain", id=other)
    assert agent.recall() == ["far"]
    assert agent("list_domains")["currentDomain"] == other
    assert not memory.client.describe_domain(other).selected


def test_bad_calls_say_what_to_do_and_change_nothing(agent, memory):
    agent.store("a", "Odile Varga lives in Tallow.")
    before = memory.export()
    missing = {"relates_to": [{"targetId": "nope"}]}

    for tool, arguments, message in [
        ("store_memory", {"content": " "}, "content: is empty"),
        ("store_memory", {"content": "x", "occurredAt": "soon"}, "occurredAt: 'soon'"),
        ("store_memory", {"content": "x", "relationships": missing}, "no episode 'nope'"),
        ("store_memory", {"content": "x", "domain": "a/b"}, "domain: use"),
        ("store_memory", {"content": "x", "id": "a"}, "edit_memory"),
        ("edit_memory", {"id": "a", "content": "x", "relationships": missing}, "'nope'"),
        ("edit_memory", {"id": "nope", "relationships": {}}, "no episode 'nope'"),
        ("memory.updateKnowledge", {"id": "a"}, "at least one field"),
        ("forget_memory", {"id": "nope"}, "no episode 'nope'"),
        ("recall_memories", {"strategy": "tag"}, "tags: the strategy 'tag' needs it"),
        ("recall_memories", {"maxNodes": 0}, "maxNodes"),
        ("get_entity_facts", {"entity": "Odile Varga", "as_of": "2020"}, "as_of"),
        ("get_entity_facts", {"entity": "Odile Varga", "asOf": "then"}, "asOf: "),
        ("generate_mermaid_graph", {"entity": "Nobody\0"}, "no entity"),
        ("select_domain", {"id": "nope"}, "list_domains"),
        ("create_domain", {"id": memory.domain}, "already"),
        ("summarize_memories", {}, "say what to summarise"),
    ]:
        assert message in agent.error(tool, **arguments), (tool, arguments)
    assert memory.export() == before


def test_an_edit_that_cannot_be_read_is_an_error(agent, provider):
    agent.store("a", "Odile Varga lives in Tallow.")
    provider.intercept = lambda request: refusal(400, "bad day") if request.is_chat else None

    assert "bad day" in agent.error("edit_memory", id="a", content="Something else.")
    assert agent("get_episode_status", id="a")["state"] == "failed"
    assert agent.homes() == ["Tallow"]


def test_embedded_one_command_is_all_the_set_up(provider, tmp_path):
    provider.script("Odile", [("Odile Varga", "Person")], [("Odile Varga", "BORN_ON", "1990")])
    home = tmp_path / "home"
    unrelated = {name: value for name, value in os.environ.items() if "EPIGRAPH_HOME" not in name}
    own = {"EPIGRAPH_HOME": str(home), "OPENAI_BASE_URL": provider.url, "EPIGRAPH_MCP_NO_DOTS": "1"}
    command = StdioServerParameters(
        command=sys.executable, args=["-m", "epigraph", "mcp"], env=unrelated | own
    )

    async def converse():
        async with Client(command) as client:
            names = [tool.name for tool in (await client.list_tools()).tools]
            stored = await client.call_tool("store_memory", {"content": "Odile Varga, born 1990."})
            waiting = {"id": stored.structured_content["id"], "waitSeconds": 60}
            await client.call_tool("get_episode_status", waiting)
            return names, await client.call_tool("get_entity_facts", {"entity": "Odile Varga"})

    try:
        names, found = asyncio.run(converse())
        database = Database(servers.up(home).database_url)

        def has_no_worker():
            with database.transaction() as tx:
                return not workers.alive(tx)

        until(has_no_worker, "its worker to stop")
        database.close()
    finally:
        servers.down(home)
    assert "memory_updateKnowledge" in names
    assert all(re.fullmatch(r"\w{1,64}", name) for name in names)
    assert [fact["target"] for fact in found.structured_content["facts"]] == ["1990"]


def test_an_agent_corrects_a_fact_and_forgets_a_subject_in_two_calls(agent):
    agent.store("a", "Odile Varga lives in Tallow. She hums.", occurredAt="2020")
    agent.store("b", "Odile Varga lives in Birchgate.", occurredAt="2023")
    (fact,) = agent("get_entity_facts", entity="Odile Varga")["facts"]

    for tool, arguments, homes in [
        ("forget_fact", {"id": fact["id"]}, ["Tallow"]),
        ("correct_fact", {"id": fact["id"], "target": "York"}, ["York"]),
        ("add_fact", {"source": "Odile Varga", "relation": "LIVES_IN", "target": "Hull"}, ["Hull"]),
        ("correct_entity", {"entity": "Birchgate", "name": "Birch Gate"}, ["Birch Gate"]),
    ]:
        assert agent(tool, **arguments, dryRun=True)["id"] is None
        done = agent(tool, **arguments)
        assert agent.homes() == homes
        agent("undo_correction", id=done["id"])
        assert agent.homes() == ["Birchgate"]

    assert agent("redact_text", text="birchgate")["read_again"] == ["b"]
    listed = agent("forget_about", query="Odile's address")["items"]
    assert [each["kind"] for each in listed] == ["fact", "message"]
    agent("forget_about", query="Odile's address", items=[each["id"] for each in listed])
    agent("get_episode_status", id="a", waitSeconds=60)
    assert agent("get_memory", id="a")["content"] == "[redacted]. She hums."
