"""What every method of the client shares: its domain, and its store or its API."""

import os
import threading
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from types import TracebackType
from typing import TYPE_CHECKING, Any, Self

from epigraph.errors import Misconfigured

if TYPE_CHECKING:
    import httpx2

    from epigraph.client.calls import Calls
    from epigraph.client.transport import Server
    from epigraph.storage.store import Store


class ClientBase:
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
        """With `url`, it calls that API, and `key`, `timeout` and `retries` apply.

        Otherwise it connects to Postgres and Redis. What is not given then comes from the
        environment, and with no URLs there either, the servers are embedded.
        """
        self._opened: Store | None = None
        self._http: httpx2.Client | None = None
        self._opening = threading.Lock()
        self._remote: tuple[Server, Calls] | None = None
        if url is not None:
            from epigraph.client import calls, transport

            if database_url or redis_url or home:
                raise Misconfigured("give either url, or database_url, redis_url and home")
            domain = domain or os.environ.get("EPIGRAPH_DOMAIN") or "general"
            self._remote = transport.Server(url, key, timeout, retries), calls.Calls(domain)
        elif key is not None or not find_spec("epigraph.settings"):
            raise Misconfigured("give the API's address, as in Client(url=..., key=...)")
        else:
            from epigraph.settings import load_settings

            self._settings = load_settings(
                database_url=database_url, redis_url=redis_url, domain=domain, home=home
            )

    def _call(
        self, method: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]
    ) -> Any:
        if self._remote is None:
            return method(self, *args, **kwargs)
        import httpx2

        from epigraph.client.transport import run

        server, calls = self._remote
        with self._opening:
            http = self._http = self._http or httpx2.Client(**server.options)
        return run(server, http, calls.begin(method, args, kwargs))

    @property
    def _store(self) -> "Store":
        from epigraph.storage.store import Store

        with self._opening:
            self._opened = self._opened or Store(self._settings)
            return self._opened

    def _domain(self, given: str | None) -> str:
        from epigraph.domains.current import current_domain

        return current_domain(self._store, given)

    def close(self) -> None:
        """Closes its connections. A later call opens them again."""
        with self._opening:
            if self._opened is not None:
                self._opened.close()
            if self._http is not None:
                self._http.close()
            self._opened = self._http = None

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        self.close()
