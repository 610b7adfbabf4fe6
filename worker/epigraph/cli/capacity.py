"""Commands about what a domain keeps: `retention`, `capacity` and `audit`."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Any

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

if TYPE_CHECKING:
    from epigraph.curation.results import Retention


def register(app: typer.Typer) -> None:
    app.command()(retention)
    app.command()(capacity)
    app.command()(audit)


def retention(
    days: Annotated[int | None, typer.Option(help="Forget what is older than this.")] = None,
    episodes: Annotated[int | None, typer.Option(help="Keep only this many, the newest.")] = None,
    erase: Annotated[bool | None, typer.Option("--hard/--soft", help="How to forget.")] = None,
    off: Annotated[bool, typer.Option("--off", help="Remove both limits.")] = False,
    now: Annotated[bool, typer.Option("--now", help="Apply it without waiting for beat.")] = False,
    domain: DomainOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show or set how long, and how many, episodes are kept."""
    from epigraph.cli.progress import follow
    from epigraph.curation import retention as keeping
    from epigraph.domains.catalog import change_domain

    if off and (days, episodes) != (None, None):
        raise typer.BadParameter("--off cannot go with a limit")
    given = {"retention_days": days, "retention_episodes": episodes, "retention_erases": erase}
    policy: dict[str, Any] = {name: value for name, value in given.items() if value is not None}
    if off:
        policy = {"retention_days": None, "retention_episodes": None, **policy}
    with open_store() as store:
        name = domain_name(store, domain)
        if policy:
            change_domain(store, name, **policy)
        limits = keeping.retention(store, name)
        gone = keeping.apply(store, name) if now else None
        if gone:
            follow(store, name, episode_ids=[])
    if as_json:
        emit(asdict(limits) | {"forgotten": gone})
        return
    say(f"Retention: {_limits(limits)}.")
    if gone is not None:
        say(f"{'Erased' if limits.erases else 'Forgot'} {counted(gone, 'episode')}.")
    elif policy and (limits.days or limits.episodes):
        warn("`epigraph beat` applies it from now on; `epigraph retention --now` does so at once.")


def _limits(limits: "Retention") -> str:
    bounds = [f"older than {counted(limits.days, 'day')}"] if limits.days else []
    bounds += [f"beyond the newest {limits.episodes:,}"] if limits.episodes else []
    if not bounds:
        return "off"
    return f"{'erases' if limits.erases else 'softly forgets'} episodes {' or '.join(bounds)}"


def capacity(domain: DomainOption = None, as_json: JsonOption = False) -> None:
    """Report how much a domain holds, and how much it has forgotten."""
    from rich.filesize import decimal

    from epigraph.curation.capacity import capacity as measure

    with open_store() as store:
        report = measure(store, domain_name(store, domain))
    if as_json:
        emit(report)
        return
    restorable = "can be restored" if report.soft_delete else "soft delete is off"
    table(
        ("Domain", report.domain),
        [
            ("Episodes", f"{report.episodes:,}"),
            ("Entities", f"{report.entities:,}"),
            ("Facts", f"{report.facts:,}"),
            ("Tokens", f"{report.tokens:,} (estimated)"),
            ("Stored", f"{decimal(report.bytes)} in {counted(report.versions, 'version')}"),
            ("Database", f"{decimal(report.database_bytes)} (all domains, with indexes)"),
            ("Retention", _limits(report.retention)),
            ("Soft deletes", f"{report.soft_deleted:,} ({restorable})"),
            ("Hard deletes", f"{report.hard_deleted:,}"),
        ],
    )


def audit(
    actions: Annotated[
        list[str] | None, typer.Option("--action", help="Such as erase. May be repeated.")
    ] = None,
    episode_id: Annotated[str | None, typer.Option("--id", help="Only this episode's.")] = None,
    since: Annotated[str | None, typer.Option(help="From this time on.")] = None,
    until: Annotated[str | None, typer.Option(help="Up to this time.")] = None,
    limit: Annotated[int, typer.Option(help="The most entries to show.")] = 50,
    domain: DomainOption = None,
    as_json: JsonOption = False,
) -> None:
    """List the changes to a domain, newest first."""
    from epigraph.curation.audit import audit_log

    with open_store() as store:
        entries = audit_log(
            store,
            domain_name(store, domain),
            actions=actions or (),
            episode_id=episode_id,
            since=since,
            until=until,
            limit=limit,
        )
    if as_json:
        emit({"entries": entries})
    elif not entries:
        say("No changes match.")
    else:
        rows = [
            (
                f"{entry.at:%Y-%m-%d %H:%M:%S}",
                entry.action,
                entry.number,
                entry.episode or (entry.number and "(erased)"),
                entry.actor,
                " ".join(f"{name}={value}" for name, value in entry.details.items()),
            )
            for entry in entries
        ]
        table(("AT (UTC)", "ACTION", "NUMBER", "EPISODE", "BY", "DETAILS"), rows)
