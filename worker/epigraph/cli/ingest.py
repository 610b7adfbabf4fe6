"""The command that takes files in."""

from typing import Annotated

import typer

from epigraph.cli.common import DomainOption, JsonOption, open_store
from epigraph.errors import InvalidInput


def register(app: typer.Typer) -> None:
    app.command()(ingest)


def ingest(
    files: Annotated[
        list[str] | None,
        typer.Argument(metavar="FILE...", help="Files, folders or zips; - is standard input."),
    ] = None,
    wait: Annotated[bool, typer.Option(help="Wait until the episodes are in the graph.")] = True,
    dry_run: Annotated[
        bool,
        typer.Option("--dry-run", help="Check the files and estimate the cost. Store nothing."),
    ] = False,
    batch: Annotated[
        bool,
        typer.Option("--batch", help="Extract through the Batch API: half price, up to a day."),
    ] = False,
    format_name: Annotated[
        str | None,
        typer.Option(
            "--format", metavar="NAME", help="The format, where content does not show it."
        ),
    ] = None,
    timezone: Annotated[
        str | None, typer.Option(metavar="ZONE", help="For times that name no zone. Default: UTC.")
    ] = None,
    date_order: Annotated[
        str | None, typer.Option(metavar="dmy|mdy|ymd", help="For dates such as 03/04/24.")
    ] = None,
    column: Annotated[
        list[str] | None,
        typer.Option(metavar="FIELD=COLUMN", help="Map a table's column. Can be repeated."),
    ] = None,
    encoding: Annotated[
        str | None, typer.Option(metavar="NAME", help="The text encoding, such as cp1251.")
    ] = None,
    channel: Annotated[
        str | None, typer.Option(metavar="NAME", help="The channel, where a file names none.")
    ] = None,
    domain: DomainOption = None,
    as_json: JsonOption = False,
) -> None:
    """Take in episodes from files. It waits until they are in the graph."""
    import sys

    from epigraph.cli.ingest_run import Run
    from epigraph.readers import ReadOptions

    if not files and sys.stdin.isatty():
        raise typer.BadParameter("name a file, or pipe one in", param_hint="FILE")
    if any("=" not in mapping for mapping in column or ()):
        raise typer.BadParameter("write it like text=Body", param_hint="--column")
    columns = {f.strip(): name for f, _, name in (each.partition("=") for each in column or ())}
    try:
        options = ReadOptions(format_name, timezone, date_order, columns, encoding, channel)
    except InvalidInput as error:
        raise typer.BadParameter(error.reason, param_hint=error.field) from None
    with open_store() as store:
        run = Run(store, domain, files or ["-"], options, as_json, uses_batch_api=batch)
        is_clean = run.estimate() if dry_run else run.ingest(wait)
    raise typer.Exit(0 if is_clean else 1)
