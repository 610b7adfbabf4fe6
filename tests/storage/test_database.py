import pytest

from epigraph.errors import Busy
from epigraph.storage import domains


def test_a_writer_gives_up_on_a_lock_that_stays_held(stepped):
    stepped.client.create_domain(stepped.domain)
    store = stepped.store
    with store.transaction() as holder:
        held = domains.lock(holder, domains.require(holder, stepped.domain).id)
        with (
            pytest.raises(Busy, match="epigraph status"),
            store.transaction(lock_seconds=0.01) as tx,
        ):
            domains.lock(tx, held.id)
