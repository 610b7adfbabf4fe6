"""The command that serves MCP."""

from typing import Annotated, Literal

import typer

from epigraph.cli.common import DomainOption, JsonOption, open_store


def register(app: typer.Typer) -> None:
    app.command()(mcp)


def mcp(
    bind: Annotated[
        bool, typer.Option("--bind", help="Let no call name or enter another domain.")
    ] = False,
    tools: Annotated[
        Literal["all", "small"], typer.Option(help="`small` is enough for ordinary use.")
    ] = "all",
    # No name has a dot any more, but hosts' configurations still pass the flag.
    no_dots: Annotated[
        bool, typer.Option("--no-dots", envvar="EPIGRAPH_MCP_NO_DOTS", hidden=True)
    ] = False,
    domain: DomainOption = None,
    as_json: JsonOption = False,
) -> None:
    """Serve memory to an agent over MCP. It speaks on standard input and output."""
    from epigraph.mcp_server.server import build_server
    from epigraph.pipeline.fleet.embedded import working

    with open_store() as store:
        server = build_server(store, domain, bind=bind, tools=tools)
        with working(store):
            server.run()
