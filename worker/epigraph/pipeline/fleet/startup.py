"""Lets a worker or beat be started while Postgres is restarting."""

import time

from epigraph.errors import Unavailable
from epigraph.storage.store import Store

# Short, since the address may simply be wrong, and then someone is waiting to be told.
_PATIENCE_SECONDS = 10.0
_RETRY_SECONDS = 0.25
# How Postgres says that it is starting, recovering or shutting down.
_IN_TRANSITION = "the database system is"


def await_postgres(store: Store) -> None:
    """Raises if Postgres stays away, or if its schema is not this release's."""
    heard_at = time.monotonic()
    while True:
        try:
            with store.transaction():
                return
        except Unavailable as error:
            if _IN_TRANSITION in str(error):
                heard_at = time.monotonic()
            elif time.monotonic() - heard_at >= _PATIENCE_SECONDS:
                raise
        time.sleep(_RETRY_SECONDS)
