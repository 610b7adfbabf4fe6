"""MCP over HTTP, under the API's keys."""

import asyncio
import json

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from epigraph.domains import keys
from tests.web.serving import bearer, refused


def with_agent(url, key, use):
    async def connect():
        async with (
            httpx2.AsyncClient(headers=bearer(key), trust_env=False) as http,
            Client(streamable_http_client(url, http_client=http)) as agent,
        ):
            return await use(agent)

    return asyncio.run(connect())


async def tool_names(agent):
    return {tool.name for tool in (await agent.list_tools()).tools}


def test_a_key_for_one_domain_learns_nothing_of_another(deployment, own_url, own_api):
    client = deployment.memory.client
    client.add({"id": "s", "content": "The quilvox is hidden."}, domain="theirs")
    client.add({"id": "a", "content": "Tea is at five."}, domain="auth0|ours")
    client.refer("s", "auth0|ours", "a", bidirectional=True, domain="theirs")
    key = keys.create(deployment.store, domains=["auth0|ours"])

    async def use(agent):
        call = agent.call_tool
        pointer = [{"domain": "theirs", "nodeId": "s"}]
        for name, arguments in [
            ("get_memory", {"id": "s", "domain": "theirs"}),
            ("store_memory", {"content": "Hi", "domain": "theirs"}),
            ("store_memory", {"content": "Hi", "domainRefs": pointer}),
            ("create_domain", {"id": "another"}),
        ]:
            assert "may not use that domain" in (await call(name, arguments)).content[0].text
        results = [
            await call("list_domains", {}),
            await call("traverse_memories", {"startNodeId": "a"}),
            await call("generate_mermaid_graph", {"startNodeId": "a"}),
            await call("recall_memories", {"strategy": "related", "startNodeId": "a"}),
            await call("store_memory", {"id": "b", "content": "Supper is at eight."}),
        ]
        assert not any(each.is_error for each in results)
        return json.dumps([each.structured_content for each in results])

    told = with_agent(f"{own_url}/mcp", key, use)
    assert "Tea is at five" in told and "quilvox" not in told and "theirs" not in told
    assert client.episode("b", domain="auth0|ours")["content"] == "Supper is at eight."
    refused(own_api.post("/mcp", json={}), 401)
    refused(own_api.post("/mcp?domain=theirs", json={}, headers=bearer(key)), 403)


def test_a_reading_key_gets_no_tool_that_writes_and_the_small_set_is_small(deployment, own_url):
    reader, writer = (keys.create(deployment.store, access=each) for each in ("read", "write"))

    async def use(agent):
        assert (await agent.call_tool("store_memory", {"content": "Hi"})).is_error
        return await tool_names(agent)

    reading = with_agent(f"{own_url}/mcp", reader, use)
    assert "get_context" in reading and not {"store_memory", "forget_memory"} & reading
    small = with_agent(f"{own_url}/mcp?tools=small&domain=a", writer, tool_names)
    assert {"store_memory", "get_context", "forget_memory"} <= small and len(small) <= 7
