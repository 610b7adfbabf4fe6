"""Connections to Postgres, and short transactions of plain SQL."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import datetime
from itertools import starmap
from math import ceil
from typing import Any, NamedTuple, TypeVar

from sqlalchemy import Connection, CursorResult, Executable, create_engine
from sqlalchemy.exc import DBAPIError
from sqlalchemy.exc import TimeoutError as PoolTimeout

from epigraph.errors import Busy, Unavailable
from epigraph.storage.urls import postgres_url

_SNAPSHOT = "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY"
# Compiling takes longer than any of these queries runs.
_SESSION = "SET LOCAL jit = off; SET LOCAL TimeZone = 'UTC'"
# Postgres keeps its plan for each foreign key's check, so one made while a table was small goes on
# scanning it as it grows. In a backfill of 5,000 episodes that read 80 million rows.
_WRITER_PLANS = "SET LOCAL enable_seqscan = off"
# Lost connections, shutdowns, deadlocks and exhausted resources: no fault of the work in hand.
_PASSING_STATES = ("08", "57P", "40", "53", "25P03")
_LOCK_TIMED_OUT = "55P03"
LOCK_SECONDS = 60
# A writer that is stuck or suspended holds locks, so Postgres ends it.
_WRITER_LIMITS = (
    "SET LOCAL statement_timeout = '10min'; SET LOCAL idle_in_transaction_session_timeout = '2min'"
)
# Without it, a statement outlives the process that sent it. Not every platform has the setting.
_NOTICE_LOST_CLIENT = "SET LOCAL client_connection_check_interval = '2s'"
_ABOUT_SERVER = """SELECT extnamespace::regnamespace::text AS vector_schema,
    version() ILIKE '%%linux%%' AND current_setting('server_version_num')::int >= 140000
        AS notices_lost_clients
    FROM pg_extension WHERE extname = 'vector'"""
_ROWS_PER_STATEMENT = 5000


R = TypeVar("R")
Query = str | Executable


class Transaction:
    """A query is SQL with `%(name)s` parameters, or a statement of SQLAlchemy Core.

    A set is passed as a sorted array. Rows come back as the NamedTuple or dataclass
    that the caller names.
    """

    def __init__(self, connection: Connection) -> None:
        self.connection = connection

    def _execute(
        self, query: Query, parameters: Mapping[str, Any], **options: Any
    ) -> CursorResult[*tuple[Any, ...]]:
        if not isinstance(query, str):
            return self.connection.execute(query, parameters, execution_options=options)
        values = {name: _as_parameter(value) for name, value in parameters.items()}
        return self.connection.exec_driver_sql(query, values, execution_options=options)

    def run(self, query: Query, /, **parameters: Any) -> int:
        """Returns how many rows it changed."""
        return self._execute(query, parameters).rowcount

    def rows(self, kind: type[R], query: Query, /, **parameters: Any) -> list[R]:
        """The query's columns must have the names of `kind`'s fields, in their order."""
        result = self._execute(query, parameters)
        return list(starmap(_fitting(kind, result), result.all()))

    def row(self, kind: type[R], query: Query, /, **parameters: Any) -> R | None:
        return next(iter(self.rows(kind, query, **parameters)), None)

    def stream_rows(self, kind: type[R], query: Query, /, **parameters: Any) -> Iterator[R]:
        with self._execute(query, parameters, stream_results=True, max_row_buffer=200) as result:
            yield from starmap(_fitting(kind, result), result)

    def value(self, query: Query, /, **parameters: Any) -> Any:
        return self._execute(query, parameters).scalar()

    def column(self, query: Query, /, **parameters: Any) -> list[Any]:
        return list(self._execute(query, parameters).scalars())

    def mapping(self, query: Query, /, **parameters: Any) -> dict[Any, Any]:
        """The second of two columns, by the first."""
        return {row[0]: row[1] for row in self._execute(query, parameters)}

    def now(self) -> datetime:
        """When the transaction began, by Postgres's clock."""
        moment: datetime = self.value("SELECT now()")
        return moment

    def _insert(
        self, table: str, rows: Sequence[Mapping[str, Any]], tail: str
    ) -> list[CursorResult[*tuple[Any, ...]]]:
        columns = ", ".join(rows[0]) if rows else ""
        query = f"""INSERT INTO epigraph.{table} ({columns}) SELECT {columns}
            FROM json_populate_recordset(NULL::epigraph.{table}, %(rows)s::json) {tail}"""
        return [
            self._execute(query, {"rows": as_json(rows[start : start + _ROWS_PER_STATEMENT])})
            for start in range(0, len(rows), _ROWS_PER_STATEMENT)
        ]

    def insert(self, table: str, rows: Sequence[Mapping[str, Any]], tail: str = "") -> None:
        """Inserts rows that have the same keys, in order. `tail` is an ON CONFLICT clause."""
        self._insert(table, rows, tail)

    def insert_rows(
        self, kind: type[R], table: str, rows: Sequence[Mapping[str, Any]], tail: str
    ) -> list[R]:
        """Like `insert`, with a `tail` that ends in RETURNING."""
        pages = self._insert(table, rows, tail)
        return [row for page in pages for row in starmap(_fitting(kind, page), page.all())]

    def update(self, table: str, rows: Sequence[Mapping[str, Any]]) -> None:
        """Sets the given columns of rows that have the same keys, by `id`."""
        for start in range(0, len(rows), _ROWS_PER_STATEMENT):
            page = rows[start : start + _ROWS_PER_STATEMENT]
            assignments = ", ".join(f"{name} = new.{name}" for name in page[0] if name != "id")
            self.run(
                f"""UPDATE epigraph.{table} t SET {assignments}
                FROM json_populate_recordset(NULL::epigraph.{table}, %(rows)s::json) new
                WHERE t.id = new.id AND t.id = ANY(%(ids)s::bigint[])""",
                rows=as_json(page),
                ids=[row["id"] for row in page],
            )

    def new_ids(self, table: str, count: int) -> list[int]:
        if count == 0:
            return []
        return self.column(
            """SELECT nextval((SELECT pg_get_serial_sequence(%(table)s, 'id')::regclass))
            FROM generate_series(1, %(count)s)""",
            table=f"epigraph.{table}",
            count=count,
        )


def _fitting(kind: type[R], result: CursorResult[*tuple[Any, ...]]) -> type[R]:
    columns = tuple(result.keys())
    if columns != getattr(kind, "__match_args__", None):
        raise TypeError(f"the columns {columns} are not the fields of {kind.__name__}")
    return kind


def _as_parameter(value: object) -> object:
    items = sorted(value) if isinstance(value, set | frozenset) else value
    # psycopg looks at each item in turn, which costs more than many a query that takes the ids.
    if type(items) is list and set(map(type, items)) == {int}:
        return f"{{{','.join(map(str, items))}}}"
    return items


def _jsonable(value: object) -> str:
    return value.isoformat() if isinstance(value, datetime) else str(value)


as_json = json.JSONEncoder(
    default=_jsonable, ensure_ascii=False, separators=(",", ":"), check_circular=False
).encode


class _Server(NamedTuple):
    vector_schema: str
    notices_lost_clients: bool


class Database:
    def __init__(self, url: str, name: str = "epigraph", connections: int = 10) -> None:
        address = postgres_url(url)
        patience = {"connect_timeout": 5, "keepalives_idle": 30, "tcp_user_timeout": 60_000}
        self._known_server: _Server | None = None
        self.engine = create_engine(
            address,
            pool_size=connections,
            max_overflow=0,
            pool_use_lifo=True,
            hide_parameters=True,
            connect_args={
                **{key: value for key, value in patience.items() if key not in address.query},
                "application_name": name,
                "client_encoding": "utf8",
                # Plans made while a table was small go bad, and PgBouncer may not keep them.
                "prepare_threshold": None,
            },
        )

    def _server(self) -> _Server | None:
        """None until pgvector is installed."""
        if self._known_server is None:
            with _plain_errors(), self._begin("SELECT") as connection:
                self._known_server = Transaction(connection).row(_Server, _ABOUT_SERVER)
        return self._known_server

    @property
    def vector_schema(self) -> str | None:
        """The quoted name of the schema that holds pgvector."""
        return server.vector_schema if (server := self._server()) else None

    @contextmanager
    def transaction(
        self, *, snapshot: bool = False, lock_seconds: float | None = LOCK_SECONDS
    ) -> Iterator[Transaction]:
        """With `snapshot` it only reads, and all of its queries see one moment.

        A writer raises Busy after `lock_seconds` of waiting for a lock. With None it has no time
        limits at all, which suits work on a whole domain or schema.
        """
        settings = [_SNAPSHOT if snapshot else _WRITER_PLANS, _SESSION]
        if not snapshot and lock_seconds is not None:
            settings += [f"SET LOCAL lock_timeout = {ceil(lock_seconds * 1000)}", _WRITER_LIMITS]
        if server := self._server():
            # Epigraph's own names are all qualified, so only pgvector's are looked up.
            settings.append(f"SET LOCAL search_path = {server.vector_schema.replace('%', '%%')}")
            settings += [_NOTICE_LOST_CLIENT] if server.notices_lost_clients else []
        opening = "; ".join(settings)
        with _plain_errors(), self._begin(opening) as connection:
            yield Transaction(connection)
            connection.commit()

    def _begin(self, opening: str, tries: int = 2) -> Connection:
        connection = self.engine.connect()
        try:
            connection.exec_driver_sql(opening)
        except DBAPIError as error:
            connection.close()
            # A pooled connection that a restart of Postgres left dead.
            if error.connection_invalidated and tries > 1:
                return self._begin(opening, tries - 1)
            raise
        return connection

    @contextmanager
    def autocommit(self) -> Iterator[Transaction]:
        """For statements that cannot run in a transaction."""
        with _plain_errors(), self.engine.connect() as connection:
            yield Transaction(connection.execution_options(isolation_level="AUTOCOMMIT"))

    def close(self) -> None:
        self.engine.dispose()


@contextmanager
def _plain_errors() -> Iterator[None]:
    try:
        yield
    except PoolTimeout:
        raise Unavailable("every connection to Postgres is busy") from None
    except DBAPIError as error:
        state = getattr(error.orig, "sqlstate", None)
        if state == _LOCK_TIMED_OUT:
            raise Busy("the domain is busy; `epigraph status` names what holds it") from None
        is_lost = state is None and type(error.orig).__module__.startswith("psycopg")
        is_lost &= type(error).__name__ in ("OperationalError", "InterfaceError")
        if not (is_lost or error.connection_invalidated or str(state).startswith(_PASSING_STATES)):
            raise
        cause = " ".join(str(error.orig).partition("\n")[0].split())
        raise Unavailable(f"cannot use Postgres: {cause}") from None
