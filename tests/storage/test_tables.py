"""The migrations give exactly the tables that `epigraph.storage.tables` declares."""

import importlib
import pkgutil
import re

from epigraph.storage import tables

# Indexes and constraints are compared by definition, since most are named by Postgres.
_DEFINITIONS = """
WITH own AS (
    SELECT oid, relname FROM pg_class
    WHERE relnamespace = %(schema)s::regnamespace AND relkind = 'r'
        AND relname <> 'alembic_version')
SELECT relname, concat_ws(' ', attname, format_type(atttypid, atttypmod), attnotnull, attidentity,
    attgenerated, pg_get_expr(adbin, adrelid))
FROM own JOIN pg_attribute ON attrelid = own.oid AND attnum > 0 AND NOT attisdropped
LEFT JOIN pg_attrdef ON adrelid = attrelid AND adnum = attnum
UNION ALL
SELECT relname, pg_get_constraintdef(c.oid)
FROM own JOIN pg_constraint c ON conrelid = own.oid AND contype <> 'n'
UNION ALL
SELECT relname, regexp_replace(pg_get_indexdef(indexrelid), 'INDEX .* USING', 'INDEX')
FROM own JOIN pg_index ON indrelid = own.oid
"""


def _definitions(tx, schema):
    found = tx.connection.exec_driver_sql(_DEFINITIONS, {"schema": schema})
    return sorted((name, re.sub(r"\b(declared|epigraph)\.", "", text)) for name, text in found)


def test_the_migrations_give_the_declared_tables(deployment):
    for module in pkgutil.iter_modules(tables.__path__):
        importlib.import_module(f"{tables.__name__}.{module.name}")
    with deployment.store.transaction() as tx:
        tx.run("CREATE SCHEMA declared")
        aside = tx.connection.execution_options(schema_translate_map={"epigraph": "declared"})
        tables.metadata.create_all(aside)
        declared, migrated = _definitions(tx, "declared"), _definitions(tx, "epigraph")
    assert len(migrated) > 300
    assert declared == migrated
