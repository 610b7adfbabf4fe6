"""What became of an archive's records, and the way in that all of its episodes take."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

from epigraph.errors import InvalidInput
from epigraph.intake.models import open_domain
from epigraph.model.payload import CheckedEpisode
from epigraph.readers import Problem
from epigraph.storage import episodes
from epigraph.storage.database import Transaction
from epigraph.storage.domains import Domain
from epigraph.storage.results import Receipt
from epigraph.storage.store import Store

_BATCH_EPISODES = 500
_BATCH_BYTES = 8 << 20


class Arrival(NamedTuple):
    """`finish` runs in the transaction that stores the episode, unless it is there already."""

    checked: CheckedEpisode
    finish: Callable[[Transaction, Domain, Receipt], None] | None = None


@dataclass(slots=True)
class Loaded:
    """`receipts` goes by the name of the domain."""

    source: str
    receipts: dict[str, list[Receipt]] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)

    @contextmanager
    def reporting(self, record: str, line: int | None = None) -> Iterator[None]:
        """A bad record becomes a problem, and the others go in."""
        try:
            yield
        except InvalidInput as error:
            place = f"{record}: {error.field}" if error.field else record
            self.problems.append(Problem(self.source, line, place, error.reason))

    def forgotten(self, domain: str) -> set[str]:
        return {each.id for each in self.receipts.get(domain, ()) if each.outcome == "forgotten"}

    def accept(self, store: Store, domain: str, arrivals: Iterable[Arrival]) -> None:
        receipts = self.receipts.setdefault(domain, [])
        for batch in _batches(arrivals):
            try:
                receipts += _append(store, domain, batch)
            except InvalidInput:  # A curated domain refuses a batch for one of its episodes.
                for each in batch:
                    with self.reporting(f"episode {each.checked.id!r}"):
                        receipts += _append(store, domain, [each])
            store.broker.wake("extract", "resolve")


def _batches(arrivals: Iterable[Arrival]) -> Iterator[list[Arrival]]:
    batch: dict[str, Arrival] = {}
    size = 0
    for each in arrivals:
        if len(batch) >= _BATCH_EPISODES or size >= _BATCH_BYTES or each.checked.id in batch:
            yield list(batch.values())
            batch, size = {}, 0
        batch[each.checked.id] = each
        size += each.checked.bytes
    if batch:
        yield list(batch.values())


def _append(store: Store, domain: str, batch: list[Arrival]) -> list[Receipt]:
    with store.transaction() as tx:
        found = open_domain(store, tx, domain)
        receipts = episodes.append(tx, found, [each.checked for each in batch], is_bulk=True)
        for each, receipt in zip(batch, receipts, strict=True):
            if each.finish and receipt.outcome in ("new", "updated"):
                each.finish(tx, found, receipt)
    return receipts
