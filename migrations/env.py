"""Alembic's entry point. `epigraph migrate` hands it a connection that is in a transaction."""

from alembic import context

context.configure(
    connection=context.config.attributes["connection"], version_table_schema="epigraph"
)
context.run_migrations()
