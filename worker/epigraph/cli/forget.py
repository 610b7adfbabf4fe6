"""Commands that forget episodes, and bring them back."""

from collections.abc import Callable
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
    warn,
)
from epigraph.cli.confirmation import DryRunOption, YesOption, actor, offer_undo, require_consent
from epigraph.cli.correct import list_effects
from epigraph.cli.redact import forget_about

if TYPE_CHECKING:
    from epigraph.curation.results import Forgotten

_LISTED = 20


def register(app: typer.Typer) -> None:
    app.command()(forget)
    app.command()(restore)


def forget(
    selector: Annotated[
        list[str] | None, typer.Argument(metavar="SELECTOR", show_default=False)
    ] = None,
    about: Annotated[
        str | None, typer.Option(help="Take the facts and messages about this, with no SELECTOR.")
    ] = None,
    items: Annotated[
        list[str] | None, typer.Option("--item", help="With --about: only this. May be repeated.")
    ] = None,
    hard: Annotated[bool, typer.Option("--hard", help="Erase it from every table.")] = False,
    dry_run: DryRunOption = False,
    yes: YesOption = False,
    domain: DomainOption = None,
    as_json: JsonOption = False,
) -> None:
    """Forget episodes, a fact or a subject, as if they had never come.

    \b
    SELECTOR is one of:
      episode:ID    memory id:N   one episode, by its id or its sequence number
      thread:T      import:ID     a thread, or what an import brought
      before:TIME   oldest        by when they occurred
      entity:ID                   the episodes that mention it
      forgotten                   with --hard: all that are softly forgotten
      fact:ID                     one fact, as never true; its episodes stay
    """
    from epigraph.cli.progress import follow
    from epigraph.corrections import selectors as forgetting

    if about is not None and not selector:
        forget_about(about, items, dry_run, yes, domain, as_json)
        return
    if about is not None or items:
        raise typer.BadParameter("--about takes no selector, and --item needs --about")
    written = _one_selector(selector or [])
    with open_store() as store:
        name = domain_name(store, domain)
        among = None
        if dry_run or not yes:
            result = forgetting.forget(store, name, written, hard=hard, dry_run=True)
            among = [each.number for each in result.episodes]
            if result.needs_confirming and not dry_run:
                _list(result, warn, _LISTED)
                verb = "Erase {} for good?" if result.hard else "Forget {}?"
                require_consent(verb.format(counted(len(among), "episode")))
                yes = True
        if not dry_run:
            result = forgetting.forget(
                store, name, written, hard=hard, confirm=yes, among=among, actor=actor()
            )
        # Reported first: they are gone, even if the wait is cut off.
        if as_json:
            emit(result)
        else:
            _report(result, domain)
        if result.episodes and not dry_run:
            follow(store, name, episode_ids=result.read_again)


def _one_selector(words: list[str]) -> str:
    """Only `memory id:N` may come without quotes; any other second word is a mistake."""
    if len(words) == 1 or (len(words) == 2 and words[0].lower() == "memory"):
        return " ".join(words)
    raise typer.BadParameter("give one selector, in quotes if it has spaces")


def _list(result: "Forgotten", show: Callable[[str], None], most: int | None) -> None:
    for each in result.episodes[:most]:
        # Terminals and job logs are no place for what is being erased, once that is decided.
        text = "" if result.hard and not result.dry_run else each.title or each.excerpt or ""
        cells = (f"id:{each.number}", f"{each.occurred_at:%Y-%m-%d}", one_line(each.id))
        show(f"  {'  '.join(cells)}  {one_line(text, 60)}".rstrip())
    if most and len(result.episodes) > most:
        show(f"  and {len(result.episodes) - most:,} more")


def _report(result: "Forgotten", domain: str | None) -> None:
    gone, left = counted(len(result.episodes), "episode"), counted(result.remaining, "episode")
    if result.facts:
        say(f"{'Would withdraw' if result.dry_run else 'Withdrew'} it, as never true:")
        list_effects(result.facts, result.holding_again)
        if result.correction:
            offer_undo(["correct", "undo", result.correction], domain)
    elif not result.episodes:
        say(f"Nothing to forget: no match, or forgotten already. The log has {left}.")
    elif result.dry_run:
        say(f"Would {'erase' if result.hard else 'forget'} {gone}, leaving {left}:")
        _list(result, say, None)
    else:
        say(f"{'Erased' if result.hard else 'Forgot'} {gone}:")
        _list(result, say, _LISTED)
        say(f"The log now has {left}.")
        if not result.hard:
            which = result.episodes[0].id if len(result.episodes) == 1 else "ID"
            offer_undo(["restore", which], domain)


def restore(
    episode_ids: Annotated[list[str], typer.Argument(metavar="ID...", show_default=False)],
    domain: DomainOption = None,
    as_json: JsonOption = False,
) -> None:
    """Bring back softly forgotten episodes."""
    from epigraph.cli.progress import follow
    from epigraph.curation import forget as forgetting

    with open_store() as store:
        name = domain_name(store, domain)
        result = forgetting.restore(store, name, *episode_ids, actor=actor())
        follow(store, name, episode_ids=result.restored)
    if as_json:
        emit(result)
        return
    for each in result.not_forgotten:
        say(f"Episode {each!r} is not forgotten.")
    restored, left = counted(len(result.restored), "episode"), counted(result.remaining, "episode")
    say(f"Restored {restored}. The log now has {left}.")
