"""Commands that search a domain, and that sum up what it holds."""

from collections.abc import Sequence
from datetime import UTC, datetime
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from epigraph.cli import browse
from epigraph.cli import filter_options as options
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

if TYPE_CHECKING:
    from epigraph.search.results import Context, Hit, Summary

# A query may begin with a minus, and "-python" must not be read as -p -y -t -h.
_TAKES_ANY_TEXT = {"ignore_unknown_options": True, "help_option_names": ["--help"]}

MaxTokens = Annotated[int, typer.Option(metavar="N", help="The most that the text may cost.")]


class _Kind(StrEnum):
    episode = "episode"
    fact = "fact"
    entity = "entity"


def register(app: typer.Typer) -> None:
    app.command(context_settings=_TAKES_ANY_TEXT)(search)
    app.command(context_settings=_TAKES_ANY_TEXT)(context)
    app.command()(summarize)
    browse.register(app)


def search(
    ctx: typer.Context,
    query: Annotated[
        list[str], typer.Argument(help='Words. A "phrase" must be there, and a -word must not.')
    ],
    kind: Annotated[_Kind | None, typer.Option(help="Only hits of this kind.")] = None,
    limit: Annotated[int, typer.Option(metavar="N", help="How many hits.")] = 10,
    since: options.Since = None,
    until: options.Until = None,
    thread: options.Thread = None,
    channel: options.Channel = None,
    tags: options.Tags = None,
    path: options.Under = None,
    type: options.Type = None,
    as_of: options.AsOf = None,
    history: options.History = False,
    domain: DomainOption = None,
    as_json: JsonOption = False,
) -> None:
    """Find episodes, facts and entities. It goes by words, meaning and the graph."""
    text = _query_text(ctx, query)
    from epigraph.search.search import Filters
    from epigraph.search.search import search as find_hits

    filters = Filters(
        since, until, thread, channel, options.split_tags(tags), path, type, as_of, history
    )
    with open_store() as store:
        name = domain_name(store, domain)
        found = find_hits(store, name, text, kind=kind, limit=limit, filters=filters)
    for note in found.notes:
        warn(note)
    if as_json:
        emit(found)
    elif found.results:
        if not found.words_matched:
            warn("No word of the query matched. These are the nearest in meaning or time.")
        say("\n\n".join("\n".join(_lines(hit)) for hit in found.results))
    else:
        say("Nothing found.")


def _lines(hit: "Hit") -> list[str]:
    from epigraph.search.rules.wording import FactText, attribution

    if hit.kind == "episode":
        about = [f"{hit.occurred_at:%Y-%m-%d}", hit.thread and f"thread {hit.thread}", hit.title]
        head, body = f"{hit.id} ({', '.join(filter(None, about))})", [hit.text]
    else:
        head = f"{hit.text} ({hit.type}, id {hit.id})"
        source = f"from {browse.few(hit.episodes)}"
        if hit.kind == "fact":
            dates = (hit.valid_at, hit.invalid_at, hit.withdrawn, hit.holds_until)
            text = FactText(hit.text, hit.subject or "", hit.fact_kind or "", hit.value, *dates)
            head = text.dated(datetime.now(UTC))
            if hit.said_at and hit.source_type:
                said_by = attribution(hit.speaker, hit.said_at, hit.source_type)
                source += f" ({hit.source_type.replace('_', '-')}) {said_by}"
        body = [*([f"“{hit.quote.line}”"] if hit.quote else []), source]
    return [f"{hit.score:.2f}  {hit.kind:7}  {one_line(head)}"] + [
        f"      {one_line(line)}" for line in body
    ]


def context(
    ctx: typer.Context,
    question: Annotated[list[str], typer.Argument(help="What the prompt must answer.")],
    max_tokens: MaxTokens = 1000,
    profile: Annotated[
        bool, typer.Option("--profile", help="Begin with the owner's profile.")
    ] = False,
    since: options.Since = None,
    until: options.Until = None,
    thread: options.Thread = None,
    channel: options.Channel = None,
    tags: options.Tags = None,
    path: options.Under = None,
    type: options.Type = None,
    as_of: options.AsOf = None,
    history: options.History = False,
    domain: DomainOption = None,
    as_json: JsonOption = False,
) -> None:
    """Print the best facts and quotes for a prompt."""
    text = _query_text(ctx, question)
    from epigraph.profile.profile import context_with_profile
    from epigraph.search.context import context_for
    from epigraph.search.filters import Filters

    filters = Filters(
        since, until, thread, channel, options.split_tags(tags), path, type, as_of, history
    )
    with open_store() as store:
        name = domain_name(store, domain)
        find = context_with_profile if profile else context_for
        found = find(store, name, text, max_tokens=max_tokens, filters=filters)
    _print_text(found, as_json)


def summarize(
    thread: Annotated[str | None, typer.Option(metavar="NAME", help="Of this thread.")] = None,
    entity: Annotated[
        str | None, typer.Option(metavar="NAME", help="Of this entity, by name or id.")
    ] = None,
    since: options.Since = None,
    until: options.Until = None,
    max_tokens: MaxTokens = 300,
    domain: DomainOption = None,
    as_json: JsonOption = False,
) -> None:
    """Summarise a thread, a time range or an entity."""
    from epigraph.search import summaries

    with open_store() as store:
        summary = summaries.summarize(
            store,
            domain_name(store, domain),
            thread=thread,
            since=since,
            until=until,
            entity=entity,
            max_tokens=max_tokens,
        )
    _print_text(summary, as_json, f", {summary.method}")


def _print_text(result: "Context | Summary", as_json: bool, how: str = "") -> None:
    """The text alone goes to standard output, so that it can be piped into a prompt."""
    for note in result.notes:
        warn(note)
    if as_json:
        emit(result)
    elif result.text:
        say(result.text)
        warn(f"({counted(result.tokens, 'token')}{how}, from {browse.few(result.episodes)})")
    elif not result.notes:
        warn("Nothing found.")


def _query_text(ctx: typer.Context, pieces: Sequence[str]) -> str:
    if list(pieces) == ["-h"]:
        say(ctx.get_help())
        raise typer.Exit
    mistyped = [piece for piece in pieces if piece.startswith("--") and " " not in piece]
    if mistyped and len(pieces) > 1:
        ctx.fail(f"No such option: {one_line(mistyped[0])}")
    return " ".join(pieces)
