"""What every method of the client shares: its store and its domain."""

import threading
from pathlib import Path
from types import TracebackType
from typing import TYPE_CHECKING, Self

if TYPE_CHECKING:
    from epigraph.storage.store import Store


class ClientBase:
    def __init__(
        self,
        database_url: str | None = None,
        redis_url: str | None = None,
        *,
        domain: str | None = None,
        home: str | Path | None = None,
    ) -> None:
        """What is not given comes from the environment. With no URLs, the servers are embedded."""
        from epigraph.settings import load_settings

        self._settings = load_settings(
            database_url=database_url, redis_url=redis_url, domain=domain, home=home
        )
        self._opened: Store | None = None
        self._opening = threading.Lock()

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
                self._opened = None

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        self.close()
