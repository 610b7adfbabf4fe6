"""The command that shows an entity's facts."""

from datetime import UTC, datetime
from typing import TYPE_CHECKING, Annotated

import typer

from epigraph.cli.common import (
    DomainOption,
    JsonOption,
    counted,
    domain_name,
    emit,
    one_line,
    open_store,
    say,
    table,
)

if TYPE_CHECKING:
    from epigraph.identity.results import EntityView
    from epigraph.search.results import FactView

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
            marks = " (shared)" * alias.shared + " (former)" * alias.former
            say(f"{alias.type}: {one_line(alias.value)}{marks}")
        own = [fact for fact in found.facts if entity.id in (fact.source, fact.target)]
        if own:
            headers = ("FACT", "FROM", "UNTIL", "SAID BY", "SOURCES", "ID")
            table(headers, (_row(entity, fact) for fact in own))
        else:
            say("No facts." if history else "No facts hold at that time. --history shows all.")


def _row(entity: "EntityView", fact: "FactView") -> tuple[str | None, ...]:
    subject = "" if fact.source == entity.id else f"{fact.source_name} "
    target = fact.target_name or fact.literal or ""
    value = f": {fact.value}" if fact.value and fact.value not in target else ""
    if fact.kind == "tie":
        value = f" ({counted(fact.times_said, 'time')})"
    how = (fact.source_type or "").replace("_", "-")
    said_by = f"{fact.speaker} ({how})" if fact.speaker else f"({how})"
    sources = [
        f"{key}#{fact.message}" if key == fact.episode and (fact.message or 1) > 1 else key
        for key in fact.episodes[:_SOURCES_SHOWN]
    ]
    more = len(fact.episodes) - _SOURCES_SHOWN
    return (
        f"{subject}{fact.relation} {target}{value}",
        *_dates(fact),
        said_by,
        ", ".join(sources) + (f" and {more:,} more" if more > 0 else ""),
        fact.id,
    )


def _dates(fact: "FactView") -> tuple[str | None, str | None]:
    now = datetime.now(UTC)
    if fact.withdrawn:
        return fact.valid_at, "cancelled" if fact.kind == "plan" else "withdrawn"
    if fact.kind == "tie" and fact.first_said_at and fact.last_said_at:
        return f"{fact.first_said_at:%Y-%m-%d}", f"{fact.last_said_at:%Y-%m-%d}"
    start = fact.valid_at
    if start is None and fact.holds_from and fact.holds_from != fact.holds_until:
        # The start of a fact that is over may only be a guess from its rivals.
        is_guess = fact.holds_until and fact.holds_from != fact.first_said_at
        start = f"{'about' if is_guess else 'by'} {fact.holds_from:%Y-%m-%d}"
    if fact.invalid_at or fact.kind == "event":
        return start, fact.invalid_at
    if fact.kind == "plan":
        return start, "upcoming" if fact.holds_at(now) else "passed"
    return start, "" if fact.holds_from and fact.holds_from > now else "now"
