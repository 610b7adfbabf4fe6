"""Keeps the vector indexes in a thread of its own: a build can take minutes, and can wait."""

import logging
import threading
from collections.abc import Iterable

from epigraph.errors import Unavailable
from epigraph.storage import vector_indexes
from epigraph.storage.database import Database

log = logging.getLogger("epigraph")

_REST_SECONDS = 1.0


class Indexer:
    def __init__(self, database: Database, stopping: threading.Event) -> None:
        self._database, self._stopping = database, stopping
        self._lock = threading.Lock()
        self._space_ids: set[int] = set()
        self._is_wanted = threading.Event()

    def start(self) -> None:
        # Postgres finishes a build that has begun, even if this process exits.
        threading.Thread(target=self._run, name="indexer", daemon=True).start()

    def request(self, space_ids: Iterable[int] = ()) -> None:
        """Soon, useless indexes are dropped, and these spaces get any that they have grown into."""
        with self._lock:
            self._space_ids.update(space_ids)
            self._is_wanted.set()

    def _run(self) -> None:
        while self._is_wanted.wait() and not self._stopping.is_set():
            with self._lock:
                space_ids, self._space_ids = self._space_ids, set()
                self._is_wanted.clear()
            try:
                if not vector_indexes.maintain(self._database, space_ids):
                    self.request(space_ids)
            except Unavailable as error:
                log.warning("%s", error)
            except Exception:
                log.exception("keeping the vector indexes failed")
            self._stopping.wait(_REST_SECONDS)
