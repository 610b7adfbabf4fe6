"""What every request passes before it reaches a route, so that no route can forget it."""

from fastapi import Request
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from epigraph.model.payload import MAX_EPISODE_BYTES
from epigraph_api.access import Authenticator
from epigraph_api.answers import refusal

MAX_BODY_BYTES = MAX_EPISODE_BYTES
MCP_PATH = "/mcp"
HEALTH_PATHS = ("/healthz", "/readyz")

_READING_METHODS = ("GET", "HEAD")
_MAX_DISCARDED_BYTES = 16 * MAX_BODY_BYTES
_SAFETY_HEADERS = [
    (b"cache-control", b"no-store"),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"same-origin"),
    (
        b"content-security-policy",
        b"default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        b"require-trusted-types-for 'script'",
    ),
]


class Guard:
    def __init__(self, app: ASGIApp, authenticator: Authenticator) -> None:
        self._app = app
        self._authenticator = authenticator

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        has_answered = False

        async def send_safely(message: Message) -> None:
            nonlocal has_answered
            if message["type"] == "http.response.start":
                has_answered = True
                message["headers"] = [*message.get("headers", ()), *_SAFETY_HEADERS]
            await send(message)

        try:
            await self._check_caller(scope)
            if scope["method"] in _READING_METHODS:
                scope["query_string"] = _without_blanks(scope["query_string"])
            else:
                receive = await _with_body_read(scope, receive)
            await self._app(scope, receive, send_safely)
        except ClientDisconnect:
            return
        except Exception as error:
            if has_answered:
                raise
            await refusal(error)(scope, receive, send_safely)

    async def _check_caller(self, scope: Scope) -> None:
        path, only_reads = scope["path"], scope["method"] in _READING_METHODS
        if only_reads and path in HEALTH_PATHS:
            return
        if only_reads and (path in ("/", "/openapi.json") or path.startswith("/console/")):
            await self._authenticator.allow_public_page(scope)
            return
        caller = await self._authenticator.identify(scope)
        # MCP reads by POST too, and offers such a key no tool that writes.
        if caller.access == "read" and not only_reads and path != MCP_PATH:
            raise HTTPException(403, "the key may only read")
        scope.setdefault("state", {})["caller"] = caller


def _without_blanks(query: bytes) -> bytes:
    """A form sends `limit=` for a field left empty. An empty search is the route's to answer."""
    pairs = query.split(b"&")
    return b"&".join(pair for pair in pairs if pair.partition(b"=")[2] or pair == b"q=")


async def _with_body_read(scope: Scope, receive: Receive) -> Receive:
    unread = [{"type": "http.request", "body": await _limited_body(Request(scope, receive))}]
    # Every body is JSON, whatever `curl -d` calls it.
    MutableHeaders(scope=scope)["content-type"] = "application/json"

    async def replay() -> Message:
        return unread.pop() if unread else await receive()

    return replay


async def _limited_body(request: Request) -> bytes:
    too_large = HTTPException(413, f"the body is over the limit of {MAX_BODY_BYTES >> 20} MiB")
    declared = int(request.headers.get("content-length", 0))
    if declared > (MAX_BODY_BYTES if "expect" in request.headers else _MAX_DISCARDED_BYTES):
        raise too_large
    # The excess is read and dropped: many clients see no answer until they have sent it all.
    pieces, size = [], 0
    async for piece in request.stream():
        size += len(piece)
        if size <= MAX_BODY_BYTES:
            pieces.append(piece)
        elif size > _MAX_DISCARDED_BYTES:
            break
    if size > MAX_BODY_BYTES:
        raise too_large
    return b"".join(pieces)
