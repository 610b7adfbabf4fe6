"""Commands for the profile: what an assistant should always know."""

from typing import Annotated

import typer

from epigraph.cli.common import (
    DomainOption,
    JsonOption,
    domain_name,
    emit,
    one_line,
    open_store,
    say,
    warn,
)

FactId = Annotated[str, typer.Argument(metavar="FACT", help="Its id, as `facts` shows it.")]


def register(app: typer.Typer) -> None:
    for command in (profile, pin, unpin):
        app.command()(command)


def profile(
    entity: Annotated[str | None, typer.Argument(help="Default: the domain's owner.")] = None,
    max_tokens: Annotated[int, typer.Option(help="The budget.")] = 500,
    domain: DomainOption = None,
    as_json: JsonOption = False,
) -> None:
    """Print what an assistant should always know of its user."""
    from epigraph.profile.profile import profile_of

    with open_store() as store:
        found = profile_of(store, domain_name(store, domain), entity, max_tokens=max_tokens)
    if as_json:
        emit(found)
    elif found.text:
        say(found.text)
    elif found.entity:
        warn(f"Nothing that holds now about {found.entity.name} fits {max_tokens:,} tokens.")
    else:
        warn("The domain has no owner yet. Name an entity, or see `epigraph configure --owner`.")


def pin(fact_id: FactId, domain: DomainOption = None, as_json: JsonOption = False) -> None:
    """Put a fact first in the profile, for as long as it holds."""
    _set_pinned(fact_id, True, domain, as_json)


def unpin(fact_id: FactId, domain: DomainOption = None, as_json: JsonOption = False) -> None:
    """Take a fact's pin off."""
    _set_pinned(fact_id, False, domain, as_json)


def _set_pinned(fact_id: str, is_pinned: bool, domain: str | None, as_json: bool) -> None:
    from epigraph.cli.confirmation import actor
    from epigraph.profile.profile import set_pinned

    with open_store() as store:
        fact = set_pinned(store, domain_name(store, domain), fact_id, is_pinned, actor=actor())
    if as_json:
        emit(fact)
    else:
        say(f"{'Pinned' if is_pinned else 'Unpinned'}: {one_line(fact.fact)}")
