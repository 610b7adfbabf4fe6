"""After an erasure or a cancellation, sees to the files that are still at the provider."""

import time
from typing import TYPE_CHECKING

from epigraph.cli.common import counted, warn

if TYPE_CHECKING:
    from epigraph.storage.store import Store

_PATIENCE_SECONDS = 30
_LOOK_SECONDS = 0.1


def delete_recalled(store: "Store") -> None:
    """Embedded, no worker may run for a long time, so one runs until each batch has had a turn."""
    if not store.settings.is_embedded:
        return
    from epigraph.pipeline.fleet.embedded import working
    from epigraph.providers.openai_batches import server_of
    from epigraph.storage import batches

    server = server_of(store.settings)
    with store.transaction() as tx:
        began = tx.now()
        if not batches.hurry_unwanted(tx):
            return

    def is_waiting() -> bool:
        with store.transaction(snapshot=True) as tx:
            return batches.unwanted_await_turn(tx, server, began)

    if is_waiting():
        deadline = time.monotonic() + _PATIENCE_SECONDS
        with working(store):
            while is_waiting() and time.monotonic() < deadline:
                time.sleep(_LOOK_SECONDS)
    with store.transaction(snapshot=True) as tx:
        left = batches.count_unwanted(tx)
    if left:
        warn(
            f"The provider may still have files of {counted(left, 'batch', 'batches')}, and takes "
            "up to ten minutes to cancel one. Run `epigraph worker` after that to delete them."
        )
