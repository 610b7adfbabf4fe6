"""`epigraph domains`: separate memories."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from epigraph.cli.batch_files import delete_recalled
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
from epigraph.cli.confirmation import YesOption, actor, require_consent
from epigraph.cli.settings_file import read_settings

if TYPE_CHECKING:
    from epigraph.domains.results import DomainView

Name = Annotated[str | None, typer.Argument(metavar="NAME", show_default=False)]
Description = Annotated[str | None, typer.Option(help="What it is for.", show_default=False)]
Curated = Annotated[
    bool | None,
    typer.Option(help="Limit the length of titles and contents, and refuse repeats of them."),
]
SoftDelete = Annotated[bool | None, typer.Option(help="Without it, `forget` always erases.")]


def register(app: typer.Typer) -> None:
    group = typer.Typer(no_args_is_help=True, help="Create, list, select and delete domains.")
    group.command()(create)
    group.command("list")(list_)
    group.command()(describe)
    group.command("set")(set_)
    group.command()(select)
    group.command()(delete)
    group.command()(template)
    app.add_typer(group, name="domains")


def create(
    name: Name = None,
    description: Description = None,
    curated: Curated = None,
    soft_delete: SoftDelete = None,
    domain: DomainOption = None,
    as_json: JsonOption = False,
) -> None:
    """Make an empty domain."""
    from epigraph.domains.catalog import create_domain

    name, policy = _named(name, domain), _given(curated=curated, soft_delete=soft_delete)
    with open_store() as store:
        _show(create_domain(store, name, description or "", **policy), as_json)


def template(
    file: Annotated[
        Path | None,
        typer.Argument(help="Settings, as for `configure`. With none, templates are shown."),
    ] = None,
    prefix: Annotated[str, typer.Option(help="Only for names that begin with this.")] = "",
    remove: Annotated[bool, typer.Option("--remove", help="Remove the template.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Show or set the settings that new domains start with."""
    from epigraph.domains.templates import list_templates, set_template

    if file and remove:
        raise typer.BadParameter("give a file or --remove, not both")
    with open_store() as store:
        if file or remove:
            set_template(store, read_settings(file) if file else {}, prefix)
        found = list_templates(store)
    if as_json:
        emit({"templates": found})
    elif not found:
        say("There is no template: new domains start with the default settings.")
    else:
        rows = [(f"{t.prefix}*", *setting) for t in found for setting in t.settings.items()]
        table(("NAMES", "SETTING", "VALUE"), rows)


def list_(
    after: Annotated[str | None, typer.Option(metavar="NAME", help="Begin after this one.")] = None,
    limit: Annotated[int | None, typer.Option(help="At most so many. Default: all.")] = None,
    domain: DomainOption = None,
    as_json: JsonOption = False,
) -> None:
    """List the domains by name. The one in use has a star."""
    from epigraph.domains.catalog import list_domains

    with open_store() as store:
        views, current = list_domains(store, after=after, limit=limit), domain_name(store, domain)
    if as_json:
        emit({"current": current, "domains": views})
    elif not views and after is None:
        say("There are no domains yet. One is made by its first episode.")
    else:
        rows = [
            ("*" * (v.name == current), v.name, f"{v.episodes:,}", one_line(v.description, 80))
            for v in views
        ]
        table(("", "DOMAIN", "EPISODES", "DESCRIPTION"), rows)


def describe(name: Name = None, domain: DomainOption = None, as_json: JsonOption = False) -> None:
    """Show a domain's description, size and settings."""
    from epigraph.domains.catalog import describe_domain

    with open_store() as store:
        _show(describe_domain(store, domain_name(store, _either(name, domain))), as_json)


def set_(
    name: Name = None,
    description: Description = None,
    curated: Curated = None,
    soft_delete: SoftDelete = None,
    domain: DomainOption = None,
    as_json: JsonOption = False,
) -> None:
    """Change a domain's description, or what it takes and keeps."""
    from epigraph.domains.catalog import change_domain

    policy = _given(curated=curated, soft_delete=soft_delete)
    with open_store() as store:
        name = domain_name(store, _either(name, domain))
        _show(change_domain(store, name, description, **policy), as_json)


def select(name: Name = None, domain: DomainOption = None, as_json: JsonOption = False) -> None:
    """Remember the domain to use when none is named."""
    from epigraph.domains.catalog import select_domain

    name = _named(name, domain)
    with open_store() as store:
        view = select_domain(store, name)
        if store.settings.domain not in (None, name):
            warn(f"EPIGRAPH_DOMAIN is {store.settings.domain!r}, and comes first while it is set.")
    if as_json:
        emit(view)
    else:
        say(f"Selected {name!r}.")


def delete(
    name: Name = None,
    yes: YesOption = False,
    domain: DomainOption = None,
    as_json: JsonOption = False,
) -> None:
    """Erase a domain and all that it holds."""
    from epigraph.domains.catalog import delete_domain, describe_domain

    name = _named(name, domain)
    with open_store() as store:
        if not yes:
            held = counted(describe_domain(store, name).episodes, "episode")
            require_consent(f"Erase the domain {name!r} and its {held} for good?")
        deleted = delete_domain(store, name, confirm=True, actor=actor())
        delete_recalled(store)
    if as_json:
        emit(deleted)
    else:
        say(f"Deleted {name!r} and its {counted(deleted.episodes, 'episode')}.")


def _either(name: str | None, domain: str | None) -> str | None:
    if None not in (name, domain) and name != domain:
        raise typer.BadParameter("NAME and --domain differ; give one")
    return domain if name is None else name


def _named(name: str | None, domain: str | None) -> str:
    if (given := _either(name, domain)) is None:
        raise typer.BadParameter("name the domain")
    return given


def _given(**policy: Any) -> dict[str, Any]:
    return {name: value for name, value in policy.items() if value is not None}


def _show(view: "DomainView", as_json: bool) -> None:
    import json

    if as_json:
        emit(view)
        return
    say(f"{view.name}: {view.description}" if view.description else view.name)
    say(f"  {counted(view.episodes, 'episode')}; created {view.created_at:%Y-%m-%d}")
    for setting, value in view.settings.items():
        if value not in (None, "", [], {}):
            say(f"  {setting} = {json.dumps(value, ensure_ascii=False)}")
