"""The command that writes a domain out."""

import sys

import typer

from epigraph.cli.common import DomainOption, JsonOption, domain_name, open_store


def register(app: typer.Typer) -> None:
    app.command()(export)


def export(domain: DomainOption = None, as_json: JsonOption = False) -> None:
    """Print a domain as JSON. `epigraph ingest` reads it back with no model call."""
    from epigraph.operations.export import write_export

    with open_store() as store:
        write_export(store, domain_name(store, domain), sys.stdout.write)
