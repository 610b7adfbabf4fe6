"""The client for asyncio code: each of `Client`'s methods, run in a thread."""

import asyncio
from collections.abc import Callable, Coroutine
from functools import wraps
from pathlib import Path
from types import TracebackType
from typing import Any, Concatenate, ParamSpec, Self, TypeVar

from epigraph.client import Client

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


def _awaitable(
    method: Callable[Concatenate[Client, _Arguments], _Result],
) -> Callable[Concatenate["AsyncClient", _Arguments], Coroutine[Any, Any, _Result]]:
    """Keeps the method's signature and docstring, for editors and type checkers."""

    @wraps(method)
    async def call(
        self: "AsyncClient", /, *args: _Arguments.args, **kwargs: _Arguments.kwargs
    ) -> _Result:
        return await asyncio.to_thread(method, self.sync, *args, **kwargs)

    return call


class AsyncClient:
    """`Client`, with every method awaitable. Cancelling a call does not stop its work."""

    def __init__(
        self,
        database_url: str | None = None,
        redis_url: str | None = None,
        *,
        domain: str | None = None,
        home: str | Path | None = None,
    ) -> None:
        self.sync = Client(database_url, redis_url, domain=domain, home=home)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        await self.close()

    add = _awaitable(Client.add)
    add_many = _awaitable(Client.add_many)
    episode = _awaitable(Client.episode)
    wait = _awaitable(Client.wait)
    status = _awaitable(Client.status)
    retry = _awaitable(Client.retry)
    facts = _awaitable(Client.facts)
    export = _awaitable(Client.export)

    search = _awaitable(Client.search)
    context = _awaitable(Client.context)
    summarize = _awaitable(Client.summarize)
    list_episodes = _awaitable(Client.list_episodes)
    show = _awaitable(Client.show)
    thread = _awaitable(Client.thread)
    entity = _awaitable(Client.entity)

    add_record = _awaitable(Client.add_record)
    update = _awaitable(Client.update)
    forget = _awaitable(Client.forget)
    restore = _awaitable(Client.restore)
    apply_retention = _awaitable(Client.apply_retention)
    capacity = _awaitable(Client.capacity)
    audit_log = _awaitable(Client.audit_log)
    create_domain = _awaitable(Client.create_domain)
    change_domain = _awaitable(Client.change_domain)
    list_domains = _awaitable(Client.list_domains)
    describe_domain = _awaitable(Client.describe_domain)
    select_domain = _awaitable(Client.select_domain)
    delete_domain = _awaitable(Client.delete_domain)
    link = _awaitable(Client.link)
    refer = _awaitable(Client.refer)
    unlink = _awaitable(Client.unlink)
    traverse = _awaitable(Client.traverse)

    candidates = _awaitable(Client.candidates)
    compare = _awaitable(Client.compare)
    decide = _awaitable(Client.decide)
    merge = _awaitable(Client.merge)
    split = _awaitable(Client.split)
    undo = _awaitable(Client.undo)
    merge_history = _awaitable(Client.merge_history)
    explain = _awaitable(Client.explain)
    sweep = _awaitable(Client.sweep)
    verify = _awaitable(Client.verify)
    rebuild = _awaitable(Client.rebuild)

    close = _awaitable(Client.close)
