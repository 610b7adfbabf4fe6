"""MCP over streamable HTTP. It keeps no state, so any of a fleet's API processes can answer."""

from functools import cache
from typing import TYPE_CHECKING, get_args

from fastapi import Request
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.types import Receive, Scope, Send

from epigraph.errors import InvalidInput
from epigraph.storage.domains import DEFAULT_DOMAIN
from epigraph.storage.store import Store
from epigraph_api.access import Caller, permitted
from epigraph_api.guard import MAX_BODY_BYTES

if TYPE_CHECKING:
    from mcp.server import MCPServer

    from epigraph.mcp_server.server import ToolSet


class McpEndpoint:
    """`?domain=` binds a connection to one domain, as a key for one does. `?tools=` picks a set."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._server = cache(self._build)

    def _build(self, tools: "ToolSet", only_reads: bool, is_bound: bool) -> "MCPServer":
        from epigraph.mcp_server.server import ToolSet, server_for
        from epigraph.mcp_server.session import Session

        if tools not in get_args(ToolSet):
            raise InvalidInput(f"use {' or '.join(get_args(ToolSet))}", "tools")
        # This session only shapes the list of tools. It reaches no domain that could exist.
        session = Session(self._store, DEFAULT_DOMAIN, True, [""] if is_bound else [])
        return server_for(session, tools, only_reads=only_reads, can_select=False)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        # The SDK takes a second to import, which an API that serves no agent can spare.
        from mcp.server.streamable_http_manager import StreamableHTTPSessionManager

        from epigraph.mcp_server.session import Session, request_session

        request = Request(scope)
        if request.method != "POST":
            raise HTTPException(405, "this server sends no events of its own; use POST")
        caller: Caller = request.state.caller
        reach = caller.domains
        if "domain" in request.query_params:
            reach = [permitted(caller, request.query_params["domain"])]
        domain = reach[0] if reach else self._store.settings.domain or DEFAULT_DOMAIN
        shape = (
            request.query_params.get("tools", "all"),
            caller.access == "read",
            reach == [domain],
        )
        server = await run_in_threadpool(self._server, *shape)
        manager = StreamableHTTPSessionManager(
            server._lowlevel_server,
            json_response=True,
            stateless=True,
            max_request_body_size=MAX_BODY_BYTES,
        )
        token = request_session.set(Session(self._store, domain, True, reach))
        try:
            async with manager.run():
                await manager.handle_request(scope, receive, send)
        finally:
            request_session.reset(token)
