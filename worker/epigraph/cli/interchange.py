"""The command that writes domains out."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from epigraph.cli.common import (
    DomainOption,
    JsonOption,
    counted,
    domain_name,
    emit,
    open_store,
    say,
)


class Format(StrEnum):
    EPIGRAPH = "epigraph"
    MEMORY_GRAPH = "memory-graph"
    MEMORY_GRAPH_SQLITE = "memory-graph-sqlite"


def register(app: typer.Typer) -> None:
    app.command()(export)


def export(
    form: Annotated[
        Format,
        typer.Option(
            "--format",
            help="A memory-graph store is a folder or an SQLite file, and has every domain "
            "unless you name one.",
        ),
    ] = Format.EPIGRAPH,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Where to write it.", show_default=False)
    ] = None,
    domain: DomainOption = None,
    as_json: JsonOption = False,
) -> None:
    """Print a domain as JSON. `epigraph ingest` reads it back, and extracts nothing again."""
    from epigraph.interchange.export import write_export

    if output is None:
        if form != Format.EPIGRAPH:
            raise typer.BadParameter("a memory-graph store needs a path", param_hint="--output")
        with open_store() as store:
            write_export(store, domain_name(store, domain), sys.stdout.write)
        return

    from epigraph.interchange.to_memory_graph import drafted, write_memory_graph

    with open_store() as store:
        if form == Format.EPIGRAPH:
            if output.exists() and not output.is_file():
                raise typer.BadParameter(f"{output} is not a plain file", param_hint="--output")
            names = [domain_name(store, domain)]
            with drafted(output) as draft, draft.open("w", encoding="utf-8") as file:
                write_export(store, names[0], file.write)
        else:
            as_sqlite = form == Format.MEMORY_GRAPH_SQLITE
            named = domain or store.settings.domain
            names = write_memory_graph(store, named, output, as_sqlite=as_sqlite)
    if as_json:
        emit({"output": str(output), "domains": names})
    else:
        say(f"Wrote {counted(len(names), 'domain')} to {output}.")
