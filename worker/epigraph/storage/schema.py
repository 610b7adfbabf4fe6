"""Migrations, and the check that the database is at this release's schema."""

from functools import cache
from pathlib import Path

from sqlalchemy.exc import DBAPIError

from epigraph.errors import Misconfigured
from epigraph.storage.database import Database, Transaction

_MIGRATION_LOCK = 0x6570_6967_7261_7068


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
    with database.transaction() as tx:
        tx.run("SELECT pg_advisory_xact_lock(%(key)s)", key=_MIGRATION_LOCK)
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

    if (encoding := tx.value("SHOW server_encoding")) != "UTF8":
        raise Misconfigured(f"the database's encoding is {encoding}; Epigraph needs UTF8")
    config = Config(attributes={"connection": tx.connection})
    config.set_main_option("script_location", str(migrations_folder()).replace("%", "%%"))
    try:
        if tx.value("SELECT to_regnamespace('epigraph')") is None:
            tx.run("CREATE SCHEMA epigraph")
        command.upgrade(config, target)
    except DBAPIError as error:
        cause = str(error.orig).partition("\n")[0]
        if "vector" in cause or "halfvec" in cause:
            cause += ". Install pgvector 0.8 or later, and as a superuser `CREATE EXTENSION vector`"
        elif getattr(error.orig, "sqlstate", None) != "42501":
            raise
        raise Misconfigured(f"cannot migrate: {cause}") from None
