"""Takes episodes from a producer, and tells what became of one."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from sqlalchemy import Connection, event

from epigraph.errors import InvalidInput, NotFound
from epigraph.intake.models import open_domain
from epigraph.intake.queries.episodes import latest_version
from epigraph.model.dates import format_instant
from epigraph.model.payload import CheckedEpisode, check_episode
from epigraph.model.records import record_hash
from epigraph.model.text import clean
from epigraph.storage import domains, episodes, ledger, schema
from epigraph.storage.database import Transaction
from epigraph.storage.results import Receipt, Spending
from epigraph.storage.store import Store


def accept(
    store: Store,
    domain: str,
    payloads: Iterable[object],
    *,
    is_bulk: bool = False,
    connection: Connection | None = None,
    wake: Callable[..., object] | None = None,
) -> list[Receipt]:
    """Stores and queues all of them or none. With `connection`, in the caller's transaction.

    `wake` takes the stages that have new work, in place of the broker.
    """
    checked = _check_all(list(payloads))
    if connection is not None:
        tx = Transaction(connection)
        schema.require_current(tx)
        receipts = episodes.append(tx, open_domain(store, tx, domain), checked, is_bulk=is_bulk)
        # This fires just before the commit. If a worker looks too soon, its heartbeat looks again.
        event.listen(connection, "commit", lambda _: wake_for(store, checked), once=True)
        return receipts
    with store.transaction() as tx:
        receipts = episodes.append(tx, open_domain(store, tx, domain), checked, is_bulk=is_bulk)
    queued = [e for e, r in zip(checked, receipts, strict=True) if r.state == "queued"]
    (wake or store.broker.wake)(*_first_stages(queued))
    return receipts


def wake_for(store: Store, queued: Sequence[CheckedEpisode]) -> None:
    store.broker.wake(*_first_stages(queued))


def _first_stages(queued: Sequence[CheckedEpisode]) -> set[str]:
    return {"resolve" if each.episode.is_supplied else "extract" for each in queued}


def _check_all(payloads: Sequence[object]) -> list[CheckedEpisode]:
    checked = []
    for index, payload in enumerate(payloads):
        try:
            checked.append(check_episode(payload))
        except InvalidInput as error:
            if len(payloads) == 1:
                raise
            raise in_list(error, index) from None
    return checked


def in_list(error: InvalidInput, index: int) -> InvalidInput:
    return InvalidInput(error.reason, f"[{index}].{error.field}" if error.field else f"[{index}]")


def get_episode(store: Store, domain: str, episode_id: str) -> dict[str, Any]:
    """The latest version's fields as they came, with its state and what it has cost."""
    with store.transaction(snapshot=True) as tx:
        row = latest_version(tx, domains.find_or_empty(tx, domain).id, clean(episode_id))
    if row is None:
        raise NotFound(f"there is no episode {clean(episode_id)!r} in the domain {domain!r}")
    return {
        "id": row.key,
        "occurred_at": format_instant(row.occurred_at),
        **{name: value for name, value in row.payload.items() if name != "id"},
        **({"hash": digest} if (digest := record_hash(row.payload)) else {}),
        "number": row.id,
        "version": row.version,
        "state": ledger.public_state(row.state),
        "stage": None if row.state == "done" else row.stage,
        "error": row.error,
        "usage": {name: getattr(row, name) for name in Spending._fields},
    }
