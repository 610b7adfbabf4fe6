"""Sends a remote client's requests, retries those that are safe to, and raises their errors."""

import asyncio
import json
import random
import time
from collections.abc import Generator, Mapping, Set
from dataclasses import dataclass
from datetime import date
from typing import Any
from uuid import UUID

import httpx2
from pydantic import BaseModel

from epigraph.client.calls import Call, Request
from epigraph.errors import (
    Conflict,
    CursorExpired,
    EpigraphError,
    InvalidInput,
    Misconfigured,
    NotFound,
    Unavailable,
)

_ERRORS: dict[int, type[EpigraphError]] = {
    401: Misconfigured,
    403: Misconfigured,
    404: NotFound,
    409: Conflict,
    410: CursorExpired,
}
_NEVER_SENT = (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.PoolTimeout)
_REFUSED_UNREAD = 429
_MAY_PASS = (502, 503, 504)
_LONGEST_PAUSE = 30

Outcome = httpx2.Response | httpx2.TransportError
# It yields a request to send or seconds to sleep, and is sent what became of the request.
_Steps = Generator[dict[str, Any] | float, Outcome | None, Any]


@dataclass(frozen=True, slots=True)
class Server:
    url: str
    key: str | None
    timeout: float
    retries: int

    def __post_init__(self) -> None:
        if not self.url.startswith(("http://", "https://")):
            raise Misconfigured("url must look like https://host or http://host:8000")
        if self.key is not None and not (self.key.isascii() and self.key.strip().isprintable()):
            raise Misconfigured("key must be as `epigraph keys create` printed it")

    def __repr__(self) -> str:
        return f"Server({self.url!r})"

    @property
    def options(self) -> dict[str, Any]:
        headers = {"Authorization": f"Bearer {self.key.strip()}"} if self.key else {}
        return {"base_url": self.url, "headers": headers | {"Content-Type": "application/json"}}


def run(server: Server, http: httpx2.Client, call: Call) -> Any:
    steps = _steps(server, call)
    outcome: Outcome | None = None
    while True:
        try:
            step = steps.send(outcome)
        except StopIteration as stop:
            return stop.value
        if not isinstance(step, dict):
            time.sleep(step)
            continue
        try:
            outcome = http.request(**step)
        except httpx2.TransportError as error:
            outcome = error


async def run_async(server: Server, http: httpx2.AsyncClient, call: Call) -> Any:
    steps = _steps(server, call)
    outcome: Outcome | None = None
    while True:
        try:
            step = steps.send(outcome)
        except StopIteration as stop:
            return stop.value
        if not isinstance(step, dict):
            await asyncio.sleep(step)
            continue
        try:
            outcome = await http.request(**step)
        except httpx2.TransportError as error:
            outcome = error


def _steps(server: Server, call: Call) -> _Steps:
    answer = None
    while True:
        try:
            request = call.send(answer)
        except StopIteration as stop:
            return stop.value
        answer = yield from _attempts(server, request)


def _attempts(server: Server, request: Request) -> _Steps:
    sent = {
        "method": request.route.verb,
        "url": request.path,
        "params": request.query,
        "content": None if request.body is None else json.dumps(request.body, default=_plain),
        "timeout": server.timeout + request.wait,
    }
    outcome = yield sent
    for attempt in range(server.retries):
        if not _may_retry(request, outcome):
            break
        yield _pause(outcome, attempt)
        outcome = yield sent
    if not isinstance(outcome, httpx2.Response):
        raise Unavailable(f"cannot reach {server.url}: {str(outcome) or type(outcome).__name__}")
    return _answer(server, outcome)


def _plain(value: object) -> object:
    """As a client that is connected to the database stores it, so that an episode has one hash."""
    match value:
        case BaseModel():
            return value.model_dump(mode="json", exclude_unset=True)
        case date():
            return value.isoformat()
        case UUID():
            return str(value)
        case Mapping():
            return dict(value)
        case Set():
            return list(value)
    raise InvalidInput(f"a {type(value).__name__} cannot be sent as JSON")


def _may_retry(request: Request, outcome: Outcome | None) -> bool:
    """A request that may have taken effect is sent again only if twice is the same as once."""
    is_safe = request.route.is_idempotent or request.route.verb == "GET"
    if isinstance(outcome, httpx2.Response):
        return outcome.status_code == _REFUSED_UNREAD or (
            is_safe and outcome.status_code in _MAY_PASS
        )
    return is_safe or isinstance(outcome, _NEVER_SENT)


def _pause(outcome: Outcome | None, attempt: int) -> float:
    asked = outcome.headers.get("retry-after", "") if isinstance(outcome, httpx2.Response) else ""
    seconds = int(asked) if asked.isdecimal() else random.uniform(0.1, 0.3) * 2.0**attempt
    return float(min(seconds, _LONGEST_PAUSE))


def _answer(server: Server, response: httpx2.Response) -> Any:
    status = response.status_code
    try:
        answer = response.json()
        if response.is_success:
            return answer
        message, field = answer["error"]["message"], answer["error"]["field"]
    except (ValueError, KeyError, TypeError):
        kind = Unavailable if status >= 500 else Misconfigured
        raise kind(f"{server.url} answered {status}, and not as Epigraph's API does") from None
    if status in (400, 413, 422):
        raise InvalidInput(message.removeprefix(f"{field}: "), field)
    raise _ERRORS.get(status, Unavailable)(message)
