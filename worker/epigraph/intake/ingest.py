"""Enqueues what files hold, a batch at a time, as one import. A bad record stops no other."""

import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple

from epigraph.errors import Conflict, InvalidInput
from epigraph.intake.accept import wake_for
from epigraph.model.payload import CheckedEpisode, check_episode
from epigraph.model.text import clean
from epigraph.readers import Problem, Record
from epigraph.storage import domains, episodes, ledger
from epigraph.storage.database import Transaction
from epigraph.storage.domains import Domain
from epigraph.storage.drafts import Draft, draft
from epigraph.storage.store import Store

_BATCH_EPISODES = 4000
_BATCH_BYTES = 4 << 20
_BATCH_SECONDS = 1.0


class Entry(NamedTuple):
    source: str
    line: int | None
    checked: CheckedEpisode


def checked_batches(
    items: Iterable[Record | Problem], on_problem: Callable[[Problem], None]
) -> Iterator[list[Entry]]:
    batch: list[Entry] = []
    size, began = 0, time.monotonic()
    for item in items:
        if isinstance(item, Problem):
            on_problem(item)
            continue
        try:
            batch.append(Entry(item.source, item.line, check_episode(item.payload)))
        except InvalidInput as error:
            on_problem(Problem.of(error, item.source, item.line))
            continue
        size += batch[-1].checked.bytes
        is_late = time.monotonic() - began > _BATCH_SECONDS
        if len(batch) >= _BATCH_EPISODES or size >= _BATCH_BYTES or is_late:
            yield batch
            batch, size, began = [], 0, time.monotonic()
    if batch:
        yield batch


class Ingestion:
    """`import_id` stays None if nothing was left to do: a second run changes nothing."""

    def __init__(
        self, store: Store, domain: str, name: str, on_problem: Callable[[Problem], None]
    ) -> None:
        self.import_id: int | None = None
        self.outcomes: Counter[str] = Counter()
        self._store, self._domain, self._name = store, domain, clean(name)[:500]
        self._on_problem = on_problem
        self._chunk_tokens: int | None = None

    def enqueue(self, items: Iterable[Record | Problem], on_batch: Callable[[], None]) -> None:
        """Postgres writes one batch while the next is read and checked."""
        with ThreadPoolExecutor(1) as writer:
            writing: Future[None] | None = None
            for batch in checked_batches(items, self._on_problem):
                drafted = [draft(entry.checked, self._chunk_tokens) for entry in batch]
                if writing:
                    writing.result()
                    on_batch()
                writing = writer.submit(self._write, batch, drafted)
            if writing:
                writing.result()
                on_batch()

    def _write(self, batch: list[Entry], drafted: list[Draft]) -> None:
        try:
            with self._store.transaction() as tx:
                domain = domains.ensure(tx, self._domain)
                self._chunk_tokens = domain.settings.chunk_tokens
                import_id, state = self._open(tx, domain)
                receipts = episodes.append(tx, domain, drafted, is_bulk=True, import_id=import_id)
                is_needed = self._keep(tx, import_id, state)
        except InvalidInput as error:
            if len(batch) == 1:
                self._on_problem(Problem.of(error, batch[0].source, batch[0].line))
            else:
                half = len(batch) // 2
                self._write(batch[:half], drafted[:half])
                self._write(batch[half:], drafted[half:])
            return
        self.import_id = import_id if is_needed else None
        self.outcomes.update(receipt.outcome for receipt in receipts)
        queued = [e.checked for e, r in zip(batch, receipts, strict=True) if r.state == "queued"]
        wake_for(self._store, queued)

    def _open(self, tx: Transaction, domain: Domain) -> tuple[int, str]:
        if self.import_id is None:
            row = {"domain_id": domain.id, "name": self._name}
            return tx.insert("imports", [row], "RETURNING id")[0].id, "active"
        query = "SELECT state FROM epigraph.imports WHERE id = %(id)s FOR SHARE"
        state = tx.value(query, id=self.import_id)
        if state in ("cancelled", None):
            raise Conflict(f"import {self.import_id} was cancelled, so the rest is not read")
        return self.import_id, state

    def _keep(self, tx: Transaction, import_id: int, state: str) -> bool:
        members = "FROM epigraph.import_episodes WHERE import_id = %(id)s"
        if state == "paused":
            queued = f"""SELECT episode_id FROM epigraph.ledger
                WHERE state = 'queued' AND episode_id IN (SELECT episode_id {members})"""
            ledger.halt(tx, tx.column(queued, id=import_id), "paused")
        return self.import_id is not None or not tx.run(
            f"DELETE FROM epigraph.imports WHERE id = %(id)s AND NOT EXISTS (SELECT {members})",
            id=import_id,
        )
