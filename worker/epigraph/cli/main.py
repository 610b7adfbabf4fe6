"""The `epigraph` command."""

import atexit
import gc
import io
import logging
import sys
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from epigraph.cli import (
    api,
    capacity,
    changes,
    correct,
    domains,
    evaluate,
    facts,
    find,
    fleet,
    forget,
    imports,
    ingest,
    interchange,
    links,
    mcp,
    profile,
    redact,
    reprocess,
    review,
    servers,
    status,
    update,
)
from epigraph.cli.common import running_command, warn
from epigraph.errors import EpigraphError

_TOPICS = (
    *(api, capacity, domains, evaluate, facts, find, fleet, forget, imports, ingest, interchange),
    *(changes, correct, links, mcp, profile, redact, reprocess, review, servers, status, update),
)


# The help's sections, with the everyday ones first.
SECTIONS = {
    "Add and ask": "ingest search context profile facts summarize status",
    "Browse": "list show thread entity traverse changes",
    "Correct and forget": "correct update forget redact restore merges explain",
    "Organise": "domains configure record pin unpin link unlink retention capacity audit export",
    "Serve": "api keys mcp",
    "Imports and models": "imports retry reextract reembed eval",
    "Check the graph": "sweep verify rebuild",
    "Run servers and workers": "up down env migrate doctor worker beat health metrics",
}


class _Commands(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        left = dict(self.commands)
        sections = {
            title: {name: left.pop(name) for name in names.split() if name in left}
            for title, names in SECTIONS.items()
        }
        width = max(map(len, self.commands))
        for title, commands in (*sections.items(), ("More", left)):
            rows = [(n.ljust(width), c.get_short_help_str(80)) for n, c in commands.items()]
            if rows:
                with formatter.section(title):
                    formatter.write_dl(rows)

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
    context: typer.Context,
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Episodes in, a temporal knowledge graph in Postgres out."""
    running_command.set(context.invoked_subcommand or "")


def main() -> None:
    # Batches hold many objects and few cycles: by default, collecting takes a fifth of the time.
    gc.set_threshold(20_000)
    # The last collection, at exit, would take a tenth of a short command's time.
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    log = logging.getLogger("epigraph")
    log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)
    log.propagate = False
    app(prog_name="epigraph")
