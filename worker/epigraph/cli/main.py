"""The `epigraph` command."""

import gc
import io
import logging
import sys
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from epigraph.cli import (
    api,
    curate,
    evaluate,
    facts,
    find,
    fleet,
    imports,
    ingest,
    interchange,
    mcp,
    reprocess,
    review,
    servers,
    status,
)
from epigraph.cli.common import warn
from epigraph.errors import EpigraphError

_TOPICS = (
    *(ingest, status, facts, find, curate, review, interchange, imports),
    *(reprocess, evaluate, fleet, api, mcp, servers),
)


class _Commands(TyperGroup):
    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except EpigraphError as error:
            warn(f"epigraph: {error}")
            raise typer.Exit(1) from None


app = typer.Typer(
    cls=_Commands,
    no_args_is_help=True,
    add_completion=False,
    # Rich's help takes longer to import than all the rest, and its tracebacks show users' text.
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
for _topic in _TOPICS:
    _topic.register(app)


def _show_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        print(f"epigraph {version('epigraph')}")
        raise typer.Exit


@app.callback()
def _epigraph(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Episodes in, a temporal knowledge graph in Postgres out."""


def main() -> None:
    # Batches hold many objects and few cycles: by default, collecting takes a fifth of the time.
    gc.set_threshold(20_000)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    log = logging.getLogger("epigraph")
    log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)
    log.propagate = False
    app(prog_name="epigraph")
