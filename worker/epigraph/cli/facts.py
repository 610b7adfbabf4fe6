"""The command that shows an entity's facts."""

from datetime import UTC, datetime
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
    table,
)

if TYPE_CHECKING:
    from epigraph.identity.lookup import EntityView
    from epigraph.search.facts import FactView

_SOURCES_SHOWN = 3


def register(app: typer.Typer) -> None:
    app.command()(facts)


def facts(
    name: Annotated[str, typer.Argument(help="A name, an email, a phone number or an entity id.")],
    as_of: Annotated[
        str | None, typer.Option(metavar="TIME", help="What was true then, such as 2023-06.")
    ] = None,
    known_at: Annotated[
        str | None, typer.Option(metavar="TIME", help="Use only what had been ingested by then.")
    ] = None,
    history: Annotated[bool, typer.Option("--history", help="Show ended facts too.")] = False,
    domain: DomainOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show an entity's facts, with their sources."""
    from epigraph.search.facts import facts_of

    with open_store() as store:
        found = facts_of(
            store, domain_name(store, domain), name, as_of=as_of, known_at=known_at, history=history
        )
    if as_json:
        emit(found)
        return
    for number, entity in enumerate(found.entities):
        say(("\n" if number else "") + one_line(f"{entity.name} ({entity.type}, id {entity.id})"))
        for alias in entity.aliases:
            say(f"{alias.type}: {one_line(alias.value)}{' (shared)' if alias.shared else ''}")
        own = [fact for fact in found.facts if entity.id in (fact.source, fact.target)]
        if own:
            table(("FACT", "FROM", "UNTIL", "SOURCES"), (_row(entity, fact) for fact in own))
        else:
            say("No facts." if history else "No facts hold at that time. --history shows all.")


def _row(entity: "EntityView", fact: "FactView") -> tuple[str, ...]:
    subject = "" if fact.source == entity.id else f"{fact.source_name} "
    start = fact.valid_at
    if start is None and fact.holds_from and fact.holds_from != fact.holds_until:
        # The start of a fact that is over may only be a guess from its rivals.
        start = f"{'about' if fact.holds_until else 'by'} {fact.holds_from:%Y-%m-%d}"
    is_future = fact.holds_from is not None and fact.holds_from > datetime.now(UTC)
    more = len(fact.episodes) - _SOURCES_SHOWN
    return (
        f"{subject}{fact.relation} {fact.target_name or fact.literal}",
        start or "",
        fact.invalid_at or ("" if is_future else "now"),
        ", ".join(fact.episodes[:_SOURCES_SHOWN]) + (f" and {more:,} more" if more > 0 else ""),
    )
