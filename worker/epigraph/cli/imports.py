"""Commands that watch and steer imports."""

from typing import TYPE_CHECKING, Annotated

import typer

from epigraph.cli.batch_files import delete_recalled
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
from epigraph.cli.progress import WaitOption, follow, should_wait
from epigraph.cli.status import progress_lines, time_left

if TYPE_CHECKING:
    from epigraph.intake.results import BatchProgress, ImportView

ImportId = Annotated[str, typer.Argument(metavar="ID", help="As `ingest` printed it.")]


def register(app: typer.Typer) -> None:
    imports = typer.Typer(no_args_is_help=True, help="Watch, pause, resume or cancel an import.")
    imports.command("list")(list_imports)
    for command in (show, pause, resume, cancel):
        imports.command()(command)
    app.add_typer(imports, name="imports")


def list_imports(
    limit: Annotated[int, typer.Option(min=1, max=1000)] = 20,
    domain: DomainOption = None,
    as_json: JsonOption = False,
) -> None:
    """List the newest imports."""
    from epigraph.intake import imports

    with open_store() as store:
        found = imports.list_imports(store, domain_name(store, domain), limit)
    if as_json:
        emit({"imports": found})
    elif not found:
        say("No imports.")
    else:
        table(("ID", "STATE", "DONE", "FAILED", "LEFT", "TOKENS", "FILES"), map(_row, found))


def _row(view: "ImportView") -> tuple[object, ...]:
    counts = view.episodes
    done, tokens = f"{counts.done:,} of {counts.total + view.cancelled:,}", view.usage.tokens
    name = one_line(view.name, 60)
    return view.id, view.state, done, counts.failed, time_left(view), f"{tokens:,}", name


def show(import_id: ImportId, domain: DomainOption = None, as_json: JsonOption = False) -> None:
    """Show an import's progress, time left, tokens and batches."""
    from epigraph.intake import imports

    with open_store() as store:
        _print(imports.show_import(store, domain_name(store, domain), import_id), as_json)


def pause(import_id: ImportId, domain: DomainOption = None, as_json: JsonOption = False) -> None:
    """Stop working on an import until it is resumed."""
    from epigraph.intake import imports

    with open_store() as store:
        _print(imports.pause(store, domain_name(store, domain), import_id), as_json)


def resume(
    import_id: ImportId,
    wait: WaitOption = None,
    domain: DomainOption = None,
    as_json: JsonOption = False,
) -> None:
    """Go on with a paused or cancelled import."""
    from epigraph.intake import imports

    with open_store() as store:
        name = domain_name(store, domain)
        view = imports.resume(store, name, import_id)
        if should_wait(store, wait):
            follow(store, name, import_id=int(view.id))
        _print(imports.show_import(store, name, import_id), as_json)


def cancel(import_id: ImportId, domain: DomainOption = None, as_json: JsonOption = False) -> None:
    """Drop the rest of an import from the queue. `forget import:ID` takes back all of it."""
    from epigraph.intake import imports

    with open_store() as store:
        _print(imports.cancel(store, domain_name(store, domain), import_id), as_json)
        delete_recalled(store)


def _print(view: "ImportView", as_json: bool) -> None:
    if as_json:
        emit(view)
    else:
        say(f"Import {view.id} ({one_line(view.name, 100)}) is {view.state}.")
        say("\n".join(progress_lines(view)))
        if view.batch:
            _print_batches(view.batch)


def _print_batches(progress: "BatchProgress") -> None:
    if progress.error:
        say(f"Batch API: {one_line(progress.error)}.")
    rows = [
        (
            each.id,
            each.status,
            *(f"{n:,}" for n in (each.requests, each.completed, each.failed, each.stored)),
            "deleted" if each.files_deleted else "at the provider",
            each.error,
        )
        for each in progress.batches
    ]
    if rows:
        table(("BATCH", "STATUS", "REQUESTS", "DONE", "FAILED", "STORED", "FILES", "ERROR"), rows)
