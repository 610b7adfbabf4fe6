"""Commands that read episodes, threads and entities."""

from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import typer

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
    table,
    warn,
)

if TYPE_CHECKING:
    from epigraph.search.results import EpisodeView, FactView, Profile

_SOURCES_SHOWN = 3


def register(app: typer.Typer) -> None:
    app.command("list")(list_episodes)
    app.command()(show)
    app.command()(thread)
    app.command()(entity)


def few(episodes: Sequence[str]) -> str:
    more = " and more" if len(episodes) > _SOURCES_SHOWN else ""
    return one_line(", ".join(episodes[:_SOURCES_SHOWN]) + more)


def list_episodes(
    limit: Annotated[int, typer.Option(metavar="N", help="How many on a page.")] = 20,
    cursor: Annotated[str | None, typer.Option(help="From the page before.")] = None,
    oldest_first: Annotated[bool, typer.Option("--oldest-first", help="Not newest first.")] = False,
    forgotten: Annotated[
        bool, typer.Option("--forgotten", help="Only those that can be restored.")
    ] = False,
    entity: Annotated[
        str | None, typer.Option(metavar="NAME", help="Only those that mention it.")
    ] = None,
    fact: Annotated[
        str | None, typer.Option(metavar="ID", help="Only those that state it.")
    ] = None,
    since: options.Since = None,
    until: options.Until = None,
    thread: options.Thread = None,
    channel: options.Channel = None,
    tags: options.Tags = None,
    path: options.Under = None,
    type: options.Type = None,
    domain: DomainOption = None,
    as_json: JsonOption = False,
) -> None:
    """List episodes in time order, a page at a time."""
    from epigraph.search import browse
    from epigraph.search.filters import Filters

    with open_store() as store:
        page = browse.list_episodes(
            store,
            domain_name(store, domain),
            filters=Filters(since, until, thread, channel, options.split_tags(tags), path, type),
            limit=limit,
            cursor=cursor,
            oldest_first=oldest_first,
            forgotten=forgotten,
            entity=entity,
            fact=fact,
        )
    if as_json:
        emit(page)
    elif page.episodes:
        rows = (
            (
                e.number,
                e.id,
                _when(e),
                f"forgotten {e.forgotten_at:%Y-%m-%d}" if e.forgotten_at else e.state,
                one_line(": ".join(filter(None, (e.title, e.text))), 80),
            )
            for e in page.episodes
        )
        table(("NO", "ID", "WHEN (UTC)", "STATE", "TEXT"), rows)
        if page.next_cursor:
            warn(f"For the next page, add --cursor {page.next_cursor}")
    else:
        say("No forgotten episodes." if forgotten else "No episodes.")


def show(
    episode_id: Annotated[str, typer.Argument(metavar="ID", help="The episode's id.")],
    domain: DomainOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show an episode, its versions and what it produced."""
    from epigraph.search.browse import show_episode

    with open_store() as store:
        episode = show_episode(store, domain_name(store, domain), episode_id)
    if as_json:
        emit(episode)
        return
    say(one_line(f"{episode.id} (number {episode.number}, {episode.state})"))
    about = {name: getattr(episode, name) for name in ("title", "thread", "channel", "path")}
    about |= {"tags": ", ".join(episode.tags), "hash": episode.hash, "error": episode.error}
    for name, value in {"when": f"{_when(episode)} UTC", **about}.items():
        if value:
            say(f"{name}: {one_line(value)}")
    say(f"\n{episode.text}\n")
    table(
        ("VERSION", "ACCEPTED (UTC)", ""),
        (
            (v.version, f"{v.accepted_at:%Y-%m-%d %H:%M}", "shown" * (v.version == episode.version))
            for v in episode.versions
        ),
    )
    if episode.entities:
        say()
        table(("ENTITY", "TYPE", "ID"), ((e.name, e.type, e.id) for e in episode.entities))
    _print_facts(episode.facts)
    if episode.dropped:
        say("\nDropped:")
        say("\n".join(f"  {one_line(f'{each.text}: {each.reason}')}" for each in episode.dropped))


def thread(
    name: Annotated[str, typer.Argument(help="The thread's name.")],
    domain: DomainOption = None,
    as_json: JsonOption = False,
) -> None:
    """Print a whole thread, oldest first."""
    from epigraph.search.browse import read_thread

    with open_store() as store:
        episodes = read_thread(store, domain_name(store, domain), name)
    if as_json:
        emit({"episodes": episodes})
        return
    for episode in episodes:
        say(one_line(f"{_when(episode)} {episode.id} {episode.title or ''}"))
        say("\n".join(f"  {line}" for line in episode.text.splitlines()))


def entity(
    name: Annotated[str, typer.Argument(help="A name, an email, a phone number or an entity id.")],
    depth: Annotated[int, typer.Option(metavar="N", help="How far to follow facts.")] = 1,
    as_of: options.AsOf = None,
    history: Annotated[bool, typer.Option("--history", help="Follow ended facts too.")] = False,
    limit: Annotated[int, typer.Option(metavar="N", help="The most facts to show.")] = 200,
    offset: Annotated[int, typer.Option(metavar="N", help="How many facts to skip.")] = 0,
    mermaid: Annotated[bool, typer.Option("--mermaid", help="Print a Mermaid picture.")] = False,
    domain: DomainOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show an entity's aliases, timeline and neighbours."""
    from epigraph.search import profiles

    with open_store() as store:
        found = profiles.entity_profile(
            store,
            domain_name(store, domain),
            name,
            depth=depth,
            as_of=as_of,
            history=history,
            limit=limit,
            offset=offset,
        )
    if offset + limit < found.fact_count:
        warn(
            f"There are {found.fact_count:,} facts, and the {found.current_fact_count:,} current "
            f"ones come first. For the next page, add --offset {offset + limit}"
        )
    elif found.truncated:
        warn(f"There are more than {limit:,} facts. --limit shows more.")
    if as_json:
        emit({"mermaid": found.mermaid()} if mermaid else found)
    elif mermaid:
        say(found.mermaid())
    else:
        say(one_line(f"{found.name} ({found.type}, id {found.id})"))
        for alias in found.aliases:
            say(f"{alias.type}: {one_line(alias.value)}{' (shared)' if alias.shared else ''}")
        say(f"mentioned in: {few(found.episodes)} ({counted(found.episode_count, 'episode')})")
        _print_facts([fact for fact in found.timeline if fact.kind != "tie"])
        _print_neighbours(found)


def _print_neighbours(profile: "Profile") -> None:
    ties = defaultdict(list)
    for fact in profile.edges:
        if fact.kind == "tie" and profile.id in (fact.source, fact.target):
            arrow, other = ("->", fact.target) if fact.source == profile.id else ("<-", fact.source)
            dates = (f"{at:%Y-%m-%d}" for at in (fact.first_said_at, fact.last_said_at) if at)
            when = f"{counted(fact.times_said, 'time')}, {' to '.join(dict.fromkeys(dates))}"
            ties[other].append(f"{arrow} {fact.relation} {when}")
    if profile.neighbours:
        say()
        table(
            ("NEIGHBOUR", "TYPE", "ID", "DEPTH", "TIES" if ties else ""),
            (
                (n.name, n.type, n.id, n.depth, "; ".join(ties.get(n.id, ())))
                for n in profile.neighbours
            ),
        )


def _when(episode: "EpisodeView") -> str:
    return f"{episode.occurred_at:%Y-%m-%d %H:%M}"


def _print_facts(facts: Sequence["FactView"]) -> None:
    if not facts:
        return
    say()
    rows = (
        (
            f"{fact.source_name} {fact.relation} {fact.target_name or fact.literal}"
            + (f": {fact.value}" if fact.value else ""),
            fact.valid_at,
            "withdrawn" if fact.withdrawn else fact.invalid_at,
            fact.speaker,
            few(fact.episodes),
        )
        for fact in facts
    )
    table(("FACT", "FROM", "UNTIL", "SAID BY", "SOURCES"), rows)
