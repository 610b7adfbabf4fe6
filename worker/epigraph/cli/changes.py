"""The command that prints the change feed."""

from typing import TYPE_CHECKING, Annotated

import typer

from epigraph.cli.common import (
    DomainOption,
    JsonOption,
    domain_name,
    emit,
    one_line,
    open_store,
    say,
    warn,
)

if TYPE_CHECKING:
    from epigraph.feed.results import Change


def register(app: typer.Typer) -> None:
    app.command()(changes)


def changes(
    after: Annotated[
        str | None, typer.Option(metavar="CURSOR|now", help="Default: from the oldest.")
    ] = None,
    follow: Annotated[bool, typer.Option("--follow", "-f", help="Go on until stopped.")] = False,
    all_domains: Annotated[bool, typer.Option("--all-domains", help="Of every domain.")] = False,
    domain: DomainOption = None,
    as_json: JsonOption = False,
) -> None:
    """List what began, changed, ended or went, in order. JSON is one change a line."""
    from epigraph.feed.changes import MAX_LIMIT, MAX_WAIT_SECONDS, read_changes

    with open_store() as store:
        names = None if all_domains else [domain_name(store, domain)]
        while True:
            page = read_changes(
                store, names, after, limit=MAX_LIMIT, wait=MAX_WAIT_SECONDS * follow
            )
            for change in page.changes:
                if as_json:
                    emit(change, indent=None)
                else:
                    where = f"{change.domain or '(deleted)'}  " if all_domains else ""
                    say(f"{change.at:%Y-%m-%d %H:%M:%S}  {change.type:<15}  {where}{_what(change)}")
            after = page.cursor
            if not (follow or page.has_more):
                break
    warn(f"To go on from here: --after {after}")


def _what(change: "Change") -> str:
    if change.fact_id:
        return f"fact {change.fact_id}" + (f": {one_line(change.fact.fact)}" if change.fact else "")
    if change.entity:
        return " and ".join(
            f"entity {each}" for each in (change.entity, change.other_entity) if each
        )
    return one_line(change.episode or "(since forgotten)")
