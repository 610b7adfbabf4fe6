"""Commands that change a domain's embedder, extractor or settings."""

import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from epigraph.cli.common import (
    DomainOption,
    JsonOption,
    counted,
    domain_name,
    emit,
    open_store,
    say,
    table,
    warn,
)
from epigraph.cli.progress import Bar, WaitOption, follow, should_wait
from epigraph.cli.review_output import print_preview
from epigraph.cli.settings_file import read_settings
from epigraph.errors import EpigraphError

if TYPE_CHECKING:
    from epigraph.storage.store import Store

_BLOCKED_SECONDS = 10


def register(app: typer.Typer) -> None:
    for command in (configure, reembed, reextract):
        app.command()(command)


def reembed(
    wait: WaitOption = None, domain: DomainOption = None, as_json: JsonOption = False
) -> None:
    """Change the domain over to the embedder that is set now. Search works meanwhile."""
    from epigraph.domains import reprocess

    with open_store() as store:
        name = domain_name(store, domain)
        begun = reprocess.reembed(store, name)
        if as_json:
            emit(begun)
        elif begun.embedder:
            say(f"Making {counted(begun.vectors_to_make, 'vector')} with {begun.embedder}.")
        else:
            say("The domain now has no vectors, and is searched by words.")
        if begun.embedder and should_wait(store, wait):
            _await_vectors(store, name, begun.vectors_to_make)


def _await_vectors(store: "Store", domain: str, total: int) -> None:
    from epigraph.pipeline.fleet.embedded import working
    from epigraph.pipeline.status import status

    moved_at = time.monotonic()
    with working(store), Bar().shown() as bar:
        while (now := status(store, domain)).vectors_to_make or now.old_embedder:
            bar.set("Embedding", max(total - now.vectors_to_make, 0), total)
            if not (reasons := [each.reason for each in now.blockers if each.is_lasting]):
                moved_at = time.monotonic()
            elif time.monotonic() - moved_at > _BLOCKED_SECONDS:
                raise EpigraphError("; ".join(reasons))
            time.sleep(0.3)


def reextract(
    wait: WaitOption = None, domain: DomainOption = None, as_json: JsonOption = False
) -> None:
    """Have the extractor that is set now read every episode again. This calls the model."""
    from epigraph.domains import reprocess

    with open_store() as store:
        name = domain_name(store, domain)
        begun = reprocess.reextract(store, name)
        if as_json:
            emit(begun)
        else:
            say(f"Reading {counted(begun.episodes, 'episode')} again with {begun.extractor}.")
        if should_wait(store, wait):
            follow(store, name)


def configure(
    file: Annotated[
        Path | None, typer.Argument(help="A TOML file of settings. With none, they are shown.")
    ] = None,
    token_budget: Annotated[
        str | None, typer.Option(metavar="N|none", help="Pause extraction after so many tokens.")
    ] = None,
    owner: Annotated[
        str | None,
        typer.Option(
            metavar="NAME|none", help='Whom the role `user`, and "I" in a note, stand for.'
        ),
    ] = None,
    matching: Annotated[
        str | None, typer.Option(metavar="weights|rules", help="How people are told to be one.")
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Only show what would merge and split.")
    ] = False,
    wait: WaitOption = None,
    domain: DomainOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show or set a domain's settings: its owner, vocabulary, matching and budget."""
    from epigraph.domains import settings

    given = read_settings(file) if file else {}
    flags = {"token_budget": token_budget, "owner": owner, "matching": matching}
    for setting, value in flags.items():
        if value is not None:
            given[setting] = None if value.lower() == "none" else value
    with open_store() as store:
        name = domain_name(store, domain)
        if dry_run:
            tried = settings.try_out(store, name, given, whole=file is not None)
            (emit if as_json else print_preview)(tried)
            return
        if file or given:
            with Bar().shown() as bar:
                result = settings.configure(
                    store, name, given, whole=file is not None, on_progress=bar.set
                )
        else:
            result = settings.settings_of(store, name)
        if as_json:
            emit(result)
        else:
            values = result.settings.model_dump(exclude_none=True)
            table(("SETTING", "VALUE"), values.items())
        if result.needs_reextract:
            warn("Stored episodes were extracted under the old settings: see `epigraph reextract`.")
        if result.episodes and should_wait(store, wait):
            follow(store, name)
