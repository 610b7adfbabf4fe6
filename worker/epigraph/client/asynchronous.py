"""The client for asyncio code."""

import asyncio
import inspect
from collections.abc import AsyncIterator, Callable, Coroutine
from functools import partial, wraps
from pathlib import Path
from types import TracebackType
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, Self, TypeVar

from epigraph.client import Client
from epigraph.client.feed import FOLLOW_SECONDS

if TYPE_CHECKING:
    import httpx2

    from epigraph.feed.results import Change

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
        if self.sync._remote is None:
            return await asyncio.to_thread(method, self.sync, *args, **kwargs)
        import httpx2

        from epigraph.client.transport import run_async

        server, calls = self.sync._remote
        self._http = self._http or httpx2.AsyncClient(**server.options)
        begun = calls.begin(inspect.unwrap(method), args, kwargs)
        result: _Result = await run_async(server, self._http, begun)
        return result

    return call


class AsyncClient:
    """`Client`, with every method awaitable.

    With a `url` it uses no thread. Connected to the database, each call runs in a thread, and
    cancelling it does not stop its work.
    """

    def __init__(
        self,
        database_url: str | None = None,
        redis_url: str | None = None,
        *,
        domain: str | None = None,
        home: str | Path | None = None,
        url: str | None = None,
        key: str | None = None,
        timeout: float = 60,
        retries: int = 3,
    ) -> None:
        self.sync = Client(
            database_url,
            redis_url,
            domain=domain,
            home=home,
            url=url,
            key=key,
            timeout=timeout,
            retries=retries,
        )
        self._http: httpx2.AsyncClient | None = None

    @wraps(Client.close)
    async def close(self) -> None:
        http, self._http = self._http, None
        if http is not None:
            await http.aclose()
        await asyncio.to_thread(self.sync.close)

    async def iter_changes(
        self,
        after: str | None = None,
        *,
        follow: bool = False,
        all_domains: bool = False,
        domain: str | None = None,
    ) -> "AsyncIterator[Change]":
        """Each change up to the present, and with `follow` for ever. Resume from one's `cursor`."""
        read = self.all_changes if all_domains else partial(self.changes, domain=domain)
        while True:
            page = await read(after, wait=FOLLOW_SECONDS if follow else 0)
            for change in page.changes:
                yield change
            if not (follow or page.has_more):
                return
            after = page.cursor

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
    failures = _awaitable(Client.failures)
    retry = _awaitable(Client.retry)
    facts = _awaitable(Client.facts)
    export = _awaitable(Client.export)

    search = _awaitable(Client.search)
    context = _awaitable(Client.context)
    profile = _awaitable(Client.profile)
    pin = _awaitable(Client.pin)
    unpin = _awaitable(Client.unpin)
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
    preview_settings = _awaitable(Client.preview_settings)
    retry_all = _awaitable(Client.retry_all)
    list_domains = _awaitable(Client.list_domains)
    describe_domain = _awaitable(Client.describe_domain)
    select_domain = _awaitable(Client.select_domain)
    delete_domain = _awaitable(Client.delete_domain)
    link = _awaitable(Client.link)
    refer = _awaitable(Client.refer)
    unlink = _awaitable(Client.unlink)
    traverse = _awaitable(Client.traverse)

    add_fact = _awaitable(Client.add_fact)
    correct_fact = _awaitable(Client.correct_fact)
    correct_entity = _awaitable(Client.correct_entity)
    corrections = _awaitable(Client.corrections)
    undo_correction = _awaitable(Client.undo_correction)
    redact = _awaitable(Client.redact)
    forget_about = _awaitable(Client.forget_about)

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

    list_entities = _awaitable(Client.list_entities)
    list_facts = _awaitable(Client.list_facts)
    changes = _awaitable(Client.changes)
    all_changes = _awaitable(Client.all_changes)

    imports = _awaitable(Client.imports)
    steer_import = _awaitable(Client.steer_import)
    templates = _awaitable(Client.templates)
    set_template = _awaitable(Client.set_template)
    reextract = _awaitable(Client.reextract)
    reembed = _awaitable(Client.reembed)
    create_key = _awaitable(Client.create_key)
    list_keys = _awaitable(Client.list_keys)
    revoke_key = _awaitable(Client.revoke_key)
