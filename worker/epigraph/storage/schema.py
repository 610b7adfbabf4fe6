"""Migrations, and the check that the database is at this release's schema."""

import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

from sqlalchemy.exc import DBAPIError

from epigraph.errors import Misconfigured
from epigraph.storage.database import Database, Transaction

# Functions with SQL bodies came in Postgres 14, and iterative index scans in pgvector 0.8.
LOWEST_POSTGRES = 14
LOWEST_PGVECTOR = "0.8.0"

_NOT_PERMITTED = "42501"
_MIGRATION_LOCK = 0x6570_6967_7261_7068


class Server(NamedTuple):
    postgres: str
    encoding: str
    # The version in this database, and the one that `CREATE EXTENSION` would install.
    pgvector: str | None
    pgvector_on_offer: str | None


def check_server(tx: Transaction) -> Server:
    """Raises Misconfigured, saying what to change, if Epigraph cannot run on this server."""
    [server] = tx.rows(
        Server,
        """SELECT current_setting('server_version') AS postgres,
            current_setting('server_encoding') AS encoding,
            (SELECT extversion FROM pg_extension WHERE extname = 'vector') AS pgvector,
            (SELECT default_version FROM pg_available_extensions WHERE name = 'vector')
                AS pgvector_on_offer""",
    )
    if fault := fault_of(server):
        raise Misconfigured(fault)
    return server


def fault_of(server: Server) -> str | None:
    if _version(server.postgres) < (LOWEST_POSTGRES,):
        return f"Postgres is {server.postgres}; Epigraph needs {LOWEST_POSTGRES} or later"
    if server.encoding != "UTF8":
        return f"the database's encoding is {server.encoding}; Epigraph needs UTF8"
    found, lowest = server.pgvector or server.pgvector_on_offer, _version(LOWEST_PGVECTOR)
    if found is None:
        return f"the server has no pgvector. Install pgvector {LOWEST_PGVECTOR} or later"
    if _version(found) >= lowest:
        return None
    advice = "run `ALTER EXTENSION vector UPDATE`"
    if _version(server.pgvector_on_offer or found) < lowest:
        advice = "install a newer one on the server" + (f", and {advice}" * bool(server.pgvector))
    return f"pgvector is {found}; Epigraph needs {LOWEST_PGVECTOR} or later: {advice}"


def _version(written: str) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", written)[:3]))


def migrations_folder() -> Path:
    package = Path(__file__).resolve().parents[1]
    if package.parent.name == "worker" and (package.parents[1] / "migrations").is_dir():
        return package.parents[1] / "migrations"
    return package.parent / "epigraph_migrations"


@cache
def revisions() -> list[str]:
    """Oldest first. Read from the file names, as importing Alembic would slow every command."""
    return sorted(path.name[:4] for path in (migrations_folder() / "versions").glob("[0-9]*.py"))


def stored_revision(tx: Transaction) -> str | None:
    if tx.value("SELECT to_regclass('epigraph.alembic_version')") is None:
        return None
    revision: str | None = tx.value("SELECT version_num FROM epigraph.alembic_version")
    return revision


def require_current(tx: Transaction) -> None:
    stored = stored_revision(tx)
    _refuse_newer(stored)
    if stored is None:
        raise Misconfigured("the database has no Epigraph schema yet: run `epigraph migrate`")
    if stored != revisions()[-1]:
        raise Misconfigured(
            f"the database's schema ({stored}) is older than this release's ({revisions()[-1]}): "
            "run `epigraph migrate`"
        )


def _refuse_newer(stored: str | None) -> None:
    if stored is not None and stored > revisions()[-1]:
        raise Misconfigured(
            f"the database's schema ({stored}) is newer than this release's ({revisions()[-1]}): "
            "upgrade Epigraph, with `pip install --upgrade` and the source you installed it from"
        )


def migrate(database: Database, target: str | None = None) -> str | None:
    """Brings the schema up to date, all or nothing. Returns the revision that it was at."""
    target = target or revisions()[-1]
    with database.transaction(lock_seconds=None) as tx:
        tx.run("SELECT pg_advisory_xact_lock(%(key)s)", key=_MIGRATION_LOCK)
        check_server(tx)
        stored = stored_revision(tx)
        _refuse_newer(stored)
        if stored not in (None, *revisions()):
            raise Misconfigured(f"the database's schema ({stored}) is of no release of Epigraph")
        if stored != target:
            _upgrade(tx, target)
    return stored


def _upgrade(tx: Transaction, target: str) -> None:
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": tx.connection})
    config.set_main_option("script_location", str(migrations_folder()).replace("%", "%%"))
    try:
        if tx.value("SELECT to_regnamespace('epigraph')") is None:
            tx.run("CREATE SCHEMA epigraph")
        command.upgrade(config, target)
    except DBAPIError as error:
        cause = str(error.orig).partition("\n")[0]
        if getattr(error.orig, "sqlstate", None) != _NOT_PERMITTED:
            raise
        if "vector" in cause:
            cause += ". As a superuser, run `CREATE EXTENSION vector`"
        raise Misconfigured(f"cannot migrate: {cause}") from None
