"""One process's way to Postgres and Redis: the user's own, or the embedded ones."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from types import TracebackType
from typing import Self

from epigraph.settings import Settings
from epigraph.storage import schema
from epigraph.storage.broker import Broker
from epigraph.storage.database import LOCK_SECONDS, Database, Transaction

log = logging.getLogger("epigraph")


class Store:
    """Embedded, it starts the servers and migrates. Otherwise it connects on first use."""

    def __init__(self, settings: Settings, name: str = "epigraph", connections: int = 10) -> None:
        self.settings = settings
        database_url, redis_url = settings.database_url, settings.redis_url
        if database_url is None or redis_url is None:
            from epigraph.embedded import servers

            embedded = servers.up(settings.home)
            database_url, redis_url = embedded.database_url, embedded.redis_url
            if embedded.was_started:
                log.info(
                    "Started Postgres and Redis for %s. They stay up until `epigraph down`.",
                    settings.home,
                )
        self.database_url, self.redis_url = database_url, redis_url
        self.database = Database(database_url, name, connections)
        self.broker = Broker(redis_url)
        self._is_checked = False
        if settings.is_embedded:
            schema.migrate(self.database)

    @contextmanager
    def transaction(
        self, *, snapshot: bool = False, lock_seconds: float | None = LOCK_SECONDS
    ) -> Iterator[Transaction]:
        with self.database.transaction(snapshot=snapshot, lock_seconds=lock_seconds) as tx:
            if not self._is_checked:
                schema.require_current(tx)
                self._is_checked = True
            yield tx

    def close(self) -> None:
        self.database.close()
        self.broker.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        self.close()
