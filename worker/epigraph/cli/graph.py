"""Commands that settle the graph and check it against its evidence."""

from typing import TYPE_CHECKING, Annotated

import typer

from epigraph.cli import review_output
from epigraph.cli.common import (
    DomainOption,
    JsonOption,
    counted,
    domain_name,
    emit,
    one_line,
    open_store,
    say,
    warn,
)
from epigraph.cli.progress import Bar

if TYPE_CHECKING:
    from epigraph.graph.results import DifferentRow, Rebuilt
    from epigraph.review.results import SweepReport


def register(app: typer.Typer) -> None:
    for command in (sweep, verify, rebuild):
        app.command()(command)


def sweep(
    full: Annotated[
        bool, typer.Option("--full", help="Go over every entity, not only those that changed.")
    ] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Say what would happen, and change nothing.")
    ] = False,
    domain: DomainOption = None,
    as_json: JsonOption = False,
) -> None:
    """Settle identity now. It merges what is due, and queues likely duplicates for review."""
    from epigraph.review import sweep as operations

    with open_store() as store:
        report = operations.sweep(store, domain_name(store, domain), full=full, dry_run=dry_run)
    (emit if as_json else _print_sweep)(report)


def _print_sweep(report: "SweepReport") -> None:
    moved, merged, raised, withdrew = (
        ("Would move", "Would merge", "Would raise", "Would withdraw")
        if report.dry_run
        else ("Moved", "Merged", "Raised", "Withdrew")
    )
    say(f"Compared {counted(report.entities_compared, 'entity', 'entities')}.")
    if report.mentions_moved:
        say(f"{moved} {counted(report.mentions_moved, 'mention')} by context.")
    for event in report.merges:
        names = f"{one_line(event.b_name)} into {one_line(event.a_name)} ({event.a})"
        say(f"{merged} {names}: {event.reason}.")
    if not report.merges and not report.mentions_moved:
        say("Nothing is left to merge: sure matches merge as their episodes arrive.")
    if report.candidates_raised:
        say(f"{raised} {counted(report.candidates_raised, 'candidate')}:")
        review_output.candidate_table(report.raised, with_ids=not report.dry_run)
    if report.candidates_withdrawn:
        say(f"{withdrew} {counted(report.candidates_withdrawn, 'candidate')}.")
    if report.candidates_pending:
        say(f"{counted(report.candidates_pending, 'candidate')} to review: epigraph merges list")
    if report.episodes_waiting:
        warn(f"Still being processed: {counted(report.episodes_waiting, 'episode')}.")


def verify(domain: DomainOption = None, as_json: JsonOption = False) -> None:
    """Compare the graph with one rebuilt from its evidence. Exits 1 if they differ."""
    from epigraph.graph import verification as operations

    with open_store() as store, Bar().shown() as bar:
        result = operations.verify(store, domain_name(store, domain), bar.set)
    if as_json:
        emit(result)
    elif result.ok:
        say(f"The graph matches its evidence: {_size(result)}.")
    else:
        _print_differences(result)
        warn("The graph differs from its evidence. `epigraph rebuild` corrects it.")
    if not result.ok:
        raise typer.Exit(1)


def rebuild(domain: DomainOption = None, as_json: JsonOption = False) -> None:
    """Replace the graph with one rebuilt from its evidence. Ids and reviewers' decisions stay."""
    from epigraph.graph import verification as operations

    with open_store() as store, Bar().shown() as bar:
        result = operations.rebuild(store, domain_name(store, domain), bar.set)
    if as_json:
        emit(result)
        return
    _print_differences(result)
    rows = sum(difference.rows for difference in result.differences)
    outcome = f"Corrected {counted(rows, 'row')}." if rows else "Nothing changed."
    say(f"Rebuilt {_size(result)}. {outcome}")


def _size(result: "Rebuilt") -> str:
    return f"{counted(result.entities, 'entity', 'entities')} and {counted(result.facts, 'fact')}"


def _print_differences(result: "Rebuilt") -> None:
    for difference in result.differences:
        say(f"{difference.table}: {counted(difference.rows, 'row')}")
        for row in difference.examples:
            say(f"  {one_line(row.key, 80)}: {one_line(_difference(row), 200)}")


def _difference(row: "DifferentRow") -> str:
    stored, rebuilt = row.stored or {}, row.rebuilt or {}
    label = next((v for k, v in (stored | rebuilt).items() if k in ("name", "wording") and v), "")
    if not stored or not rebuilt:
        problem = "has no evidence" if stored else "is missing"
        return f"{label!r} {problem}" if label else problem
    return "; ".join(
        f"{column} is {value!r}, by the evidence {rebuilt[column]!r}"
        for column, value in stored.items()
        if value != rebuilt[column]
    )
