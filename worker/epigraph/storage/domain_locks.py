"""Takes domains' locks without waiting, and finds who has held one for long."""

from collections.abc import Collection
from typing import NamedTuple

from epigraph.storage.database import Transaction
from epigraph.storage.domains import LOCK_CLASS


class Holder(NamedTuple):
    pid: int
    application: str
    state: str
    seconds: int


def try_lock(tx: Transaction, domain_ids: Collection[int], *, shared: bool = False) -> set[int]:
    """Returns those that were free."""
    function = "pg_try_advisory_xact_lock_shared" if shared else "pg_try_advisory_xact_lock"
    query = f"SELECT id FROM unnest(%(ids)s::integer[]) id WHERE {function}({LOCK_CLASS}, id)"
    return set(tx.column(query, ids=set(domain_ids)))


def long_holder(tx: Transaction, domain_id: int, seconds: int) -> Holder | None:
    """The oldest holder of the domain's lock, if its transaction is older than `seconds`."""
    return tx.row(
        Holder,
        f"""SELECT pid, application_name AS application, state,
            extract(epoch FROM clock_timestamp() - xact_start)::integer AS seconds
        FROM pg_stat_get_activity(NULL) a
        WHERE xact_start < clock_timestamp() - make_interval(secs => %(seconds)s)
            AND datid = (SELECT oid FROM pg_database WHERE datname = current_database())
            AND pid IN (
                SELECT pid FROM pg_lock_status() WHERE locktype = 'advisory' AND granted
                    AND classid = {LOCK_CLASS} AND objid = %(id)s::integer::oid AND objsubid = 2)
        ORDER BY xact_start LIMIT 1""",
        id=domain_id,
        seconds=seconds,
    )
