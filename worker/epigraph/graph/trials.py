"""A private copy of a domain's graph, on which a change can be tried without locking anything."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from sqlalchemy import CursorResult

from epigraph.graph.queries.trials import COPIED, copy_domain
from epigraph.storage import domains
from epigraph.storage.database import Query, Transaction
from epigraph.storage.domains import Domain
from epigraph.storage.store import Store

_COPIED_TABLE = re.compile(rf"\bepigraph\.(?=(?:{'|'.join(COPIED)})\b)")


class _OnCopy(Transaction):
    """Runs the graph's own SQL on the temporary tables."""

    def _execute(
        self, query: Query, parameters: Mapping[str, Any], **options: Any
    ) -> CursorResult[*tuple[Any, ...]]:
        if isinstance(query, str):
            return super()._execute(_COPIED_TABLE.sub("pg_temp.", query), parameters, **options)
        # This moves all of a statement's tables, so it fails if one was not copied.
        moved = {"epigraph": "pg_temp"}
        return super()._execute(query, parameters, schema_translate_map=moved, **options)

    def new_ids(self, table: str, count: int) -> list[int]:
        return self.column(
            f"""SELECT nextval((SELECT pg_get_serial_sequence('pg_temp.{table}', 'id')::regclass))
            FROM generate_series(1, %(count)s)""",
            count=count,
        )


@contextmanager
def trial(store: Store, domain: str) -> Iterator[tuple[Transaction, Domain]]:
    """The domain at one moment. Whatever is done to its graph is dropped at the end.

    The copy has no triggers, so the change feed sees nothing. It is kept in Postgres.
    """
    with store.database.transaction(lock_seconds=None) as tx:
        tx.run("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
        found = domains.require(tx, domain)
        copy_domain(tx, found.id)
        yield _OnCopy(tx.connection), found
        tx.connection.rollback()
