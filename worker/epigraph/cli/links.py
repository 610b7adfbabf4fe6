"""Commands that link episodes, and walk along the links."""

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
    warn,
)

if TYPE_CHECKING:
    from epigraph.curation.results import Step

Source = Annotated[str, typer.Argument(help="The id of the episode that it starts at.")]
Target = Annotated[str, typer.Argument(help="The id of the episode that it leads to.")]
TargetDomain = Annotated[str | None, typer.Option(help="The target's domain, if it is another.")]


def register(app: typer.Typer) -> None:
    app.command()(link)
    app.command()(unlink)
    app.command()(traverse)


def link(
    source: Source,
    target: Target,
    kind: Annotated[str | None, typer.Option("--type", help="Default: relates_to.")] = None,
    strength: Annotated[float | None, typer.Option(help="From 0 to 1. Default: 1.")] = None,
    target_domain: TargetDomain = None,
    description: Annotated[str | None, typer.Option(help="Across domains: why.")] = None,
    bidirectional: Annotated[
        bool, typer.Option("--bidirectional", help="Across domains: lead back too.")
    ] = False,
    domain: DomainOption = None,
    as_json: JsonOption = False,
) -> None:
    """Link two episodes. To one in another domain, it makes a reference."""
    from epigraph.curation import links
    from epigraph.model.links import DEFAULT_TYPE

    made: links.Link | links.CrossReference
    with open_store() as store:
        name = domain_name(store, domain)
        if target_domain is None or target_domain == name:
            if description is not None or bidirectional:
                raise typer.BadParameter("--description and --bidirectional need --target-domain")
            kind = DEFAULT_TYPE if kind is None else kind
            made = links.link(
                store, name, source, target, kind, 1 if strength is None else strength
            )
            line = f"{source} -[{made.type} {made.strength:g}]-> {target}"
        else:
            if kind is not None or strength is not None:
                raise typer.BadParameter("--type and --strength are for links within a domain")
            made = links.refer(
                store, name, source, target_domain, target, description, bidirectional=bidirectional
            )
            line = f"{source} {'<->' if bidirectional else '->'} {target} in {target_domain}"
    if as_json:
        emit(made)
    else:
        say(f"Linked {line}")


def unlink(
    source: Source,
    target: Target,
    kind: Annotated[str | None, typer.Option("--type", help="Default: every type.")] = None,
    target_domain: TargetDomain = None,
    domain: DomainOption = None,
    as_json: JsonOption = False,
) -> None:
    """Remove the links or the reference between two episodes."""
    from epigraph.curation import links

    with open_store() as store:
        name = domain_name(store, domain)
        removed = links.unlink(store, name, source, target, type=kind, target_domain=target_domain)
    if as_json:
        emit({"removed": removed})
    else:
        say(f"Removed {counted(removed, 'link')}.")


def traverse(
    episode_id: Annotated[str, typer.Argument(metavar="ID", help="The episode to start at.")],
    depth: Annotated[int, typer.Option(help="How many links to follow.")] = 2,
    types: Annotated[
        list[str] | None, typer.Option("--type", help="Only links of this type. May be repeated.")
    ] = None,
    min_strength: Annotated[float, typer.Option(help="Only links this strong.")] = 0.0,
    within: Annotated[
        list[str] | None, typer.Option(help="Enter no other domain than this. May be repeated.")
    ] = None,
    limit: Annotated[int, typer.Option(help="The most episodes to show.")] = 100,
    domain: DomainOption = None,
    as_json: JsonOption = False,
) -> None:
    """Follow links and references, nearest first."""
    from epigraph.curation import traversal

    with open_store() as store:
        name = domain_name(store, domain)
        found = traversal.traverse(
            store,
            name,
            episode_id,
            depth=depth,
            types=types or (),
            min_strength=min_strength,
            within=within or None,
            limit=limit,
        )
    if as_json:
        emit(found)
        return
    table(
        ("DEPTH", "DOMAIN", "EPISODE", "TEXT"),
        [
            (e.depth, e.domain, e.id, one_line(e.title or e.excerpt or "", 70))
            for e in found.episodes
        ],
    )
    if found.links:
        say()
    for step in found.links:
        say(one_line(_line(step, name)))
    if found.truncated:
        warn("There are more: raise --limit.")


def _line(step: "Step", home: str) -> str:
    source, target = (
        key if domain == home else f"{key} in {domain}"
        for domain, key in ((step.source_domain, step.source), (step.target_domain, step.target))
    )
    if step.type is not None:
        return f"{source} -[{step.type} {step.strength:g}]-> {target}"
    why = f": {step.description}" if step.description else ""
    return f"{source} {'<->' if step.bidirectional else '->'} {target}{why}"
