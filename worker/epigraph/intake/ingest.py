"""Enqueues what files hold, a batch at a time, as one import. A bad record stops no other."""

import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor

from epigraph.errors import Conflict, InvalidInput
from epigraph.intake.accept import wake_for
from epigraph.intake.models import open_domain
from epigraph.intake.queries import imports
from epigraph.intake.removed_messages import Entry, admit
from epigraph.model.payload import check_episode
from epigraph.model.text import clean
from epigraph.readers import Problem, Record
from epigraph.storage import batch_imports, domains, episodes, ledger, parking
from epigraph.storage.database import Transaction
from epigraph.storage.domains import Domain
from epigraph.storage.drafts import Draft, draft
from epigraph.storage.store import Store

__all__ = ["Entry", "Ingestion", "admitted_batches", "checked_batches"]

_BATCH_EPISODES = 4000
_BATCH_BYTES = 4 << 20
_BATCH_SECONDS = 1.0
# The Batch API gets nothing until all is read, since a turn's context may come later in the file.
# If the reading is cut off, what was read goes after this long.
_READING_SECONDS = 60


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
            batch.append(Entry((item.source, item.line), item.former, check_episode(item.payload)))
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


def admitted_batches(
    store: Store, domain: str, batches: Iterable[list[Entry]]
) -> Iterator[list[Entry]]:
    """For a dry run: the batches without what was forgotten."""
    for batch in batches:
        with store.transaction(snapshot=True) as tx:
            admitted = admit(tx, domains.find_or_empty(tx, domain).id, batch)
        pairs = zip(batch, admitted, strict=True)
        yield [entry._replace(checked=each.checked) for entry, each in pairs if each.checked]


class Ingestion:
    """`import_id` stays None if nothing was left to do: a second run changes nothing."""

    def __init__(
        self,
        store: Store,
        domain: str,
        name: str,
        on_problem: Callable[[Problem], None],
        *,
        uses_batch_api: bool = False,
    ) -> None:
        self.import_id: int | None = None
        self.outcomes: Counter[str] = Counter()
        # Messages taken out of episodes that also had new ones.
        self.forgotten_messages = 0
        self._store, self._domain, self._name = store, domain, clean(name)[:500]
        self._on_problem = on_problem
        self._uses_batch_api = uses_batch_api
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
        if self._uses_batch_api and self.import_id is not None:
            with self._store.transaction() as tx:
                domain = domains.require(tx, self._domain)
                batch_imports.start(tx, domain.id, self.import_id)

    def _write(self, batch: list[Entry], drafted: list[Draft]) -> None:
        try:
            with self._store.transaction() as tx:
                domain = open_domain(self._store, tx, self._domain)
                self._chunk_tokens = domain.settings.chunk_tokens
                import_id, state = self._open(tx, domain)
                admitted = admit(tx, domain.id, batch)
                wanted = [
                    ready if checked is ready.checked else draft(checked)
                    for ready, (checked, _) in zip(drafted, admitted, strict=True)
                    if checked
                ]
                receipts = episodes.append(tx, domain, wanted, is_bulk=True, import_id=import_id)
                if self._uses_batch_api:
                    parking.park(tx, episodes.ids_of(tx, domain.id, [r.id for r in receipts]))
                    batch_imports.start(tx, domain.id, import_id, _READING_SECONDS)
                is_needed = self._keep(tx, import_id, state)
        except InvalidInput as error:
            if len(batch) == 1:
                self._on_problem(Problem.of(error, *batch[0].place))
            else:
                half = len(batch) // 2
                self._write(batch[:half], drafted[:half])
                self._write(batch[half:], drafted[half:])
            return
        self.import_id = import_id if is_needed else None
        self.outcomes.update(receipt.outcome for receipt in receipts)
        self.outcomes["forgotten"] += len(batch) - len(wanted)
        self.forgotten_messages += sum(each.left_out for each in admitted)
        queued = [e.checked for e, r in zip(wanted, receipts, strict=True) if r.state == "queued"]
        wake_for(self._store, queued)

    def _open(self, tx: Transaction, domain: Domain) -> tuple[int, str]:
        if self.import_id is None:
            return imports.create(tx, domain.id, self._name), "active"
        found = imports.find(tx, domain.id, self.import_id, "FOR SHARE")
        if found is None or found.state == "cancelled":
            raise Conflict(f"import {self.import_id} was cancelled, so the rest is not read")
        return found.id, found.state

    def _keep(self, tx: Transaction, import_id: int, state: str) -> bool:
        if state == "paused":
            ledger.halt(tx, imports.episodes_in(tx, import_id, ["queued"]), "paused")
        return self.import_id is not None or not imports.delete_if_empty(tx, import_id)
