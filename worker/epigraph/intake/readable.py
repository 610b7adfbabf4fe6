"""Waits, for a bounded time, until the facts of episodes that were just added can be read."""

import time
from collections.abc import Iterator
from dataclasses import replace

from epigraph.errors import InvalidInput
from epigraph.intake.queries.episodes import standing_of
from epigraph.storage import domains, ledger
from epigraph.storage.results import Receipt
from epigraph.storage.store import Store

MAX_WAIT_SECONDS = 60
# Vectors usually follow the facts at once. If they do not, the caller has no need to wait.
_VECTOR_SECONDS = 1


class Watch:
    """The caller sleeps for each of `pauses`, so that the API can wait with no thread."""

    def __init__(self, store: Store, domain: str, seconds: float) -> None:
        if not 0 <= seconds <= MAX_WAIT_SECONDS:
            raise InvalidInput(f"must be from 0 to {MAX_WAIT_SECONDS} seconds", "wait")
        self._store, self._domain, self._seconds = store, domain, seconds
        self.receipts: list[Receipt] = []
        self.is_readable = False

    def pauses(self, receipts: list[Receipt]) -> Iterator[float]:
        began = time.monotonic()
        deadline = began + self._seconds
        while self._look(receipts) and (now := time.monotonic()) < deadline:
            if self.is_readable:
                deadline = min(deadline, now + _VECTOR_SECONDS)
            yield min(0.01 + (now - began) / 10, 0.25)

    def _look(self, receipts: list[Receipt]) -> bool:
        """Whether any is still under way."""
        with self._store.transaction(snapshot=True) as tx:
            domain_id = domains.find_or_empty(tx, self._domain).id
            rows = standing_of(tx, domain_id, {each.id for each in receipts})
        states = {row.key: ledger.public_state(row.state) for row in rows}
        self.receipts = [replace(each, state=states.get(each.id, each.state)) for each in receipts]
        self.is_readable = all(row.is_live for row in rows)
        return any(row.state in ("queued", "running") for row in rows)


def await_readable(watch: Watch, receipts: list[Receipt]) -> list[Receipt]:
    for pause in watch.pauses(receipts):
        time.sleep(pause)
    return watch.receipts
