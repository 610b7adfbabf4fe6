"""Commands that erase words and leave the rest of each episode: `redact` and `forget --about`."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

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
    warn,
)
from epigraph.cli.confirmation import DryRunOption, YesOption, actor, require_consent
from epigraph.errors import Conflict

if TYPE_CHECKING:
    from epigraph.corrections.results import Item
    from epigraph.curation.results import Redacted


def register(app: typer.Typer) -> None:
    app.command()(redact)


def redact(
    text: str,
    dry_run: DryRunOption = False,
    yes: YesOption = False,
    domain: DomainOption = None,
    as_json: JsonOption = False,
) -> None:
    """Erase a phrase for good, and keep the rest of each episode."""
    from epigraph.cli.progress import follow
    from epigraph.curation import redaction

    with open_store() as store:
        name = domain_name(store, domain)
        if dry_run or not yes:
            result = redaction.redact(store, name, text, dry_run=True)
            if result.episodes and not dry_run:
                _list_episodes(result, warn)
                require_consent(
                    f"Erase it from {counted(len(result.episodes), 'episode')} for good?"
                )
        if not dry_run:
            result = redaction.redact(store, name, text, confirm=True, actor=actor())
        if as_json:
            emit(result)
        elif result.episodes:
            where = counted(len(result.episodes), "episode")
            say(f"{'Would erase' if dry_run else 'Erased'} it from {where}:")
            _list_episodes(result, say)
        else:
            say("No episode has that phrase.")
        if result.ids_left:
            warn(f"An id is never changed, so it stays in: {one_line(', '.join(result.ids_left))}")
        if result.read_again:
            follow(store, name, episode_ids=result.read_again)


def _list_episodes(result: "Redacted", show: Callable[[str], None]) -> None:
    for each in result.episodes:
        cells = (
            f"{each.occurred_at:%Y-%m-%d}",
            one_line(each.id),
            one_line(each.excerpt or "", 100),
        )
        show(f"  {'  '.join(cells)}".rstrip())


def forget_about(
    query: str, items: list[str] | None, dry_run: bool, yes: bool, domain: str | None, as_json: bool
) -> None:
    from epigraph.cli.progress import follow
    from epigraph.corrections import about

    with open_store() as store:
        name = domain_name(store, domain)
        result = about.forget_about(store, name, query)
        if result.items and result.is_guess:
            warn("Nothing has those words. These are only the nearest in meaning.")
        if result.items and not dry_run:
            if result.is_guess and yes and not items:
                _list_items(result.items, warn)
                raise Conflict("a guess is not taken unseen; name those that are meant with --item")
            items = items or [each.id for each in result.items]
            if not yes:
                _list_items([each for each in result.items if each.id in items], warn)
                require_consent("Withdraw these facts, and erase these words for good?")
            result = about.forget_about(store, name, query, items=items, actor=actor())
        if as_json:
            emit(result)
        elif result.items:
            say(f"{'Would take' if dry_run else 'Took'} {counted(len(result.items), 'item')}:")
            _list_items(result.items, say)
            if dry_run:
                warn("To take only some of them, name each with --item.")
        else:
            say("Nothing matches.")
        if result.read_again:
            follow(store, name, episode_ids=result.read_again)


def _list_items(items: Sequence["Item"], show: Callable[[str], None]) -> None:
    for each in items:
        source = f"{each.episode}#{each.message}" if each.message else each.episode
        show(f"  {each.id:20}  {one_line(source or '')}  {one_line(each.text or '')}".rstrip())
