"""Commands that correct one fact or entity."""

from collections.abc import Sequence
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
from epigraph.cli.confirmation import DryRunOption, actor, offer_undo

if TYPE_CHECKING:
    from epigraph.corrections.results import Correction
    from epigraph.search.results import FactView

Value = Annotated[str | None, typer.Option(help="An amount, such as '20 mg'.")]
Start = Annotated[
    str | None, typer.Option("--valid-at", "--from", metavar="TIME", help="When it began.")
]
End = Annotated[
    str | None, typer.Option("--invalid-at", "--until", metavar="TIME", help="When it ended.")
]


def register(app: typer.Typer) -> None:
    group = typer.Typer(help="Correct or add one fact, or rename an entity.", no_args_is_help=True)
    for command in (fact, add, entity, undo):
        group.command()(command)
    group.command("list")(list_corrections)
    app.add_typer(group, name="correct")


def fact(
    fact_id: Annotated[str, typer.Argument(metavar="ID", help="As `epigraph facts` shows it.")],
    target: Annotated[str | None, typer.Option(help="The right name or text.")] = None,
    value: Value = None,
    valid_at: Start = None,
    invalid_at: End = None,
    ended: Annotated[bool, typer.Option("--ended", "--end", help="It held until now.")] = False,
    dry_run: DryRunOption = False,
    domain: DomainOption = None,
    as_json: JsonOption = False,
) -> None:
    """Change a fact's target, value or dates, or end it. `forget fact:ID` withdraws it."""
    from epigraph.corrections.facts import correct_fact

    with open_store() as store:
        done = correct_fact(
            store,
            domain_name(store, domain),
            fact_id,
            target=target,
            value=value,
            valid_at=valid_at,
            invalid_at=invalid_at,
            ended=ended,
            dry_run=dry_run,
            actor=actor(),
        )
    _report(done, domain, as_json)


def add(
    source: str,
    relation: str,
    target: str,
    value: Value = None,
    valid_at: Start = None,
    invalid_at: End = None,
    dry_run: DryRunOption = False,
    domain: DomainOption = None,
    as_json: JsonOption = False,
) -> None:
    """Add one fact, such as: "Ana Holt" LIVES_IN York."""
    from epigraph.corrections.facts import add_fact

    with open_store() as store:
        done = add_fact(
            store,
            domain_name(store, domain),
            source,
            relation,
            target,
            value=value,
            valid_at=valid_at,
            invalid_at=invalid_at,
            dry_run=dry_run,
            actor=actor(),
        )
    _report(done, domain, as_json)


def entity(
    which: Annotated[str, typer.Argument(metavar="NAME", help="A name, an identifier or an id.")],
    name: Annotated[str | None, typer.Option(help="Its right name.")] = None,
    kind: Annotated[str | None, typer.Option("--type", help="Its right type.")] = None,
    dry_run: DryRunOption = False,
    domain: DomainOption = None,
    as_json: JsonOption = False,
) -> None:
    """Rename or retype an entity. The old name still finds it."""
    from epigraph.review.correction import correct_entity

    with open_store() as store:
        within = domain_name(store, domain)
        done = correct_entity(
            store, within, which, name=name, type=kind, dry_run=dry_run, actor=actor()
        )
    if as_json:
        emit(done)
        return
    before, after = (f"{each.name} ({each.type})" for each in (done.before, done.after))
    say(one_line(f"{before} {'would become' if dry_run else 'is now'} {after}."))
    if done.id:
        offer_undo(["correct", "undo", done.id], domain)


def list_corrections(
    limit: int = 50, offset: int = 0, domain: DomainOption = None, as_json: JsonOption = False
) -> None:
    """List the corrections of facts, latest first. Those of entities are in `merges history`."""
    from epigraph.corrections import log

    with open_store() as store:
        found = log.list_corrections(store, domain_name(store, domain), limit, offset)
    if as_json:
        emit({"corrections": found})
    elif found:
        rows = ((each.id, f"{each.at:%Y-%m-%d %H:%M}", each.actor, each.summary) for each in found)
        table(("ID", "WHEN", "BY", "WHAT"), rows)
    else:
        say("No corrections.")


def undo(
    correction_id: Annotated[str, typer.Argument(metavar="ID")],
    domain: DomainOption = None,
    as_json: JsonOption = False,
) -> None:
    """Take back a correction of a fact or an entity."""
    from epigraph.corrections.selectors import undo_any

    with open_store() as store:
        done = undo_any(store, domain_name(store, domain), correction_id, actor=actor())
    if as_json:
        emit(done)
    else:
        say(one_line(f"Undid {correction_id}."))


def _report(done: "Correction", domain: str | None, as_json: bool) -> None:
    if as_json:
        emit(done)
        return
    say(one_line(f"{'Dry run, so nothing changed. ' * done.dry_run}{done.summary}."))
    list_effects(done.removed, done.added)
    if done.id:
        offer_undo(["correct", "undo", done.id], domain)


def list_effects(removed: Sequence["FactView"], added: Sequence["FactView"]) -> None:
    for label, facts in (("no longer", removed), ("now", added)):
        for each in facts:
            dates = (("from", each.valid_at), ("until", each.invalid_at))
            when = " ".join(f"{word} {date}" for word, date in dates if date)
            say(f"  {label:9}  fact:{each.id}  {one_line(each.fact)}{f' ({when})' * bool(when)}")
