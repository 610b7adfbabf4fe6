"""Turns a call of a client's method into HTTP requests, and their answers into its result.

Nothing here does I/O. A call is a generator that yields requests and is sent their answers, so the
blocking client and the asyncio one share it.
"""

import inspect
import time
from collections.abc import Callable, Generator, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import date
from functools import cache
from string import Formatter
from types import SimpleNamespace
from typing import Any, get_type_hints
from urllib.parse import quote

from pydantic import BaseModel, TypeAdapter

from epigraph.client import results
from epigraph.client.intake import finished
from epigraph.client.routes import ADD, ROUTES, WAIT, Route
from epigraph.client.search import FilterArguments
from epigraph.errors import InvalidInput
from epigraph.model.text import clean

_LONGEST_POLL = 30
_NO_LIMIT = 10**9


@dataclass(frozen=True, slots=True)
class Request:
    route: Route
    path: str
    query: dict[str, Any] = field(default_factory=dict)
    body: object = None
    # How long the server is asked to wait, which the timeout must allow for.
    wait: float = 0


Call = Generator[Request, Any, Any]


class Calls:
    """`domain` is the one to use where a call names none."""

    def __init__(self, domain: str) -> None:
        self.domain = domain

    def begin(
        self, method: Callable[..., Any], args: Iterable[Any], kwargs: Mapping[str, Any]
    ) -> Call:
        name = method.__name__
        bound = _signature(method).bind(None, *args, **kwargs)
        bound.apply_defaults()
        _, *arguments = bound.arguments.items()
        if name in ROUTES:
            answer = yield self._request(ROUTES[name], *_flattened(method, dict(arguments)))
            answer = answer[within] if (within := ROUTES[name].within) else answer
        else:
            answer = yield from getattr(self, f"_{name}")(**dict(arguments))
        return _result_type(method).validate_python(answer)

    def _request(
        self, route: Route, given: dict[str, Any], extra: dict[str, Any] | None = None
    ) -> Request:
        """In `extra`, None is a value: it removes a field or a limit."""
        given = {route.renamed.get(name, name): value for name, value in given.items()}
        extra = {route.renamed.get(name, name): value for name, value in (extra or {}).items()}
        if "{domain}" in route.path and given.get("domain") is None:
            given["domain"] = self.domain
        if given.get("within") is not None:
            # A query cannot hold an empty list, and a traversal may always enter its own domain.
            given["within"] = [given["domain"], *given["within"]]
        slots = [name for _, name, _, _ in Formatter().parse(route.path) if name]
        path = route.path.format_map({name: _segment(name, given.pop(name)) for name in slots})
        rest = {name: value for name, value in given.items() if value is not None} | extra
        if route.has_body:
            flags = {name: rest.pop(name) for name in route.in_query if name in rest}
            return Request(route, path, flags, rest)
        query = {name: _in_query(value) for name, value in rest.items() if value is not None}
        return Request(route, path, query, wait=rest.get("wait", 0))

    def _add(self, episode: object, **options: Any) -> Call:
        return (yield from self._add_many([episode], False, **options))[0]

    def _add_many(
        self,
        episodes: Iterable[object],
        bulk: bool,
        domain: str | None,
        connection: object,
        wait: float,
    ) -> Call:
        if connection is not None:
            raise InvalidInput("needs a client that is connected to the database", "connection")
        payloads = list(episodes)
        path = self._request(ADD, {"domain": domain}).path
        # An error names an episode's place only where several were sent.
        is_one = len(payloads) == 1 and isinstance(payloads[0], Mapping | BaseModel)
        query = {"bulk": bulk, "wait": wait}
        answer = yield Request(ADD, path, query, payloads[0] if is_one else payloads, wait)
        return [answer] if is_one else answer

    def _wait(
        self, episode_ids: tuple[str, ...], timeout: float | None, domain: str | None
    ) -> Call:
        path = self._request(WAIT, {"domain": domain}).path
        deadline = time.monotonic() + (float("inf") if timeout is None else timeout)
        while True:
            seconds = max(0, min(_LONGEST_POLL, deadline - time.monotonic()))
            body = {"ids": list(episode_ids), "timeout": seconds}
            answer = yield Request(WAIT, path, body=body, wait=seconds)
            progress = TypeAdapter(results.Progress).validate_python(answer)
            if not progress.episodes.unfinished or time.monotonic() >= deadline:
                return finished(progress)

    def _select_domain(self, name: str) -> Call:
        answer = yield self._request(ROUTES["describe_domain"], {"name": name})
        self.domain = name
        return answer | {"selected": True}


_signature = cache(inspect.signature)


@cache
def _result_type(method: Callable[..., Any]) -> TypeAdapter[Any]:
    """Methods name their results in strings, so that importing the client stays quick."""
    returned = SimpleNamespace(__annotations__={"result": method.__annotations__["return"]})
    return TypeAdapter(get_type_hints(returned, {"Any": Any, **vars(results)})["result"])


def _flattened(
    method: Callable[..., Any], arguments: dict[str, Any]
) -> tuple[dict[str, Any], dict[str, Any]]:
    """The named arguments, and those that came by `**`."""
    extra: dict[str, Any] = {}
    for name, parameter in _signature(method).parameters.items():
        if parameter.kind is parameter.VAR_KEYWORD:
            extra = arguments.pop(name)
            if name == "filters" and (unknown := extra.keys() - FilterArguments.__optional_keys__):
                raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
        elif parameter.kind is parameter.VAR_POSITIONAL and name == "episode_ids":
            arguments[name] = arguments[name] or None
    # A decision is recorded under the key's name, which a caller cannot forge.
    arguments.pop("reviewer", None)
    if "offset" in arguments and arguments.get("limit", 0) is None:
        arguments["limit"] = _NO_LIMIT
    return arguments, extra


def _in_query(value: object) -> object:
    if isinstance(value, list | tuple | set | frozenset):
        return [_in_query(each) for each in value]
    if isinstance(value, date):
        return value.isoformat()
    return clean(value) if isinstance(value, str) else value


def _segment(name: str, value: object) -> str:
    text = clean(str(value))
    if not text or (name == "domain" and "/" in text):
        raise InvalidInput("use 1 or more characters, and in a domain's name no slash", name)
    # Dots alone would be read as steps in the path.
    return quote(text, safe="") if text.strip(".") else "%2E" * len(text)
