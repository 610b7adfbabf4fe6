"""Commands for the embedded servers and the schema."""

import typer

from epigraph.cli.common import DomainOption, JsonOption, emit, open_store, say


def register(app: typer.Typer) -> None:
    for command in (migrate, up, down, env):
        app.command()(command)


def migrate(domain: DomainOption = None, as_json: JsonOption = False) -> None:
    """Bring the database's schema up to this release."""
    from epigraph.storage import schema

    with open_store() as store:
        before, now = schema.migrate(store.database), schema.revisions()[-1]
    if as_json:
        emit({"before": before, "revision": now})
    else:
        say(f"The schema is {'up to date, at' if before == now else 'now at'} revision {now}.")


def up(domain: DomainOption = None, as_json: JsonOption = False) -> None:
    """Start the embedded Postgres and Redis."""
    with open_store() as store:
        settings = store.settings
    if as_json:
        emit({"embedded": settings.is_embedded, "home": settings.home})
    elif settings.is_embedded:
        say(f"Postgres and Redis are up, with their data in {settings.home}.")
    else:
        say("DATABASE_URL and REDIS_URL are set, so there is nothing to start.")


def down(domain: DomainOption = None, as_json: JsonOption = False) -> None:
    """Stop the embedded Postgres and Redis. The data stays."""
    from epigraph.embedded import servers
    from epigraph.settings import load_settings

    home = load_settings().home
    was_up = servers.down(home)
    if as_json:
        emit({"stopped": was_up, "home": home})
    else:
        say(f"Stopped the servers of {home}." if was_up else f"No server of {home} is running.")


def env(domain: DomainOption = None, as_json: JsonOption = False) -> None:
    """Print DATABASE_URL and REDIS_URL. It starts the embedded servers if need be."""
    with open_store() as store:
        urls = {"DATABASE_URL": store.database_url, "REDIS_URL": store.redis_url}
    if as_json:
        emit(urls)
    else:
        say("\n".join(f"{name}={url}" for name, url in urls.items()))
