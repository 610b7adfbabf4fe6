"""Commands that serve HTTP and manage its keys."""

import signal
from contextlib import suppress
from typing import Annotated, Literal
from urllib.parse import quote

import typer

from epigraph.cli.common import (
    DomainOption,
    JsonOption,
    domain_name,
    emit,
    open_store,
    say,
    table,
    warn,
)

keys_app = typer.Typer(no_args_is_help=True, help="Create, list and revoke the HTTP API's keys.")

_Reaching = Annotated[str | None, typer.Option("--domain", help="Only keys that reach it.")]


def register(app: typer.Typer) -> None:
    app.command()(api)
    app.add_typer(keys_app, name="keys")


def api(
    host: Annotated[
        str, typer.Option(help="The address to listen on. Other machines need a key.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
    domain: DomainOption = None,
    as_json: JsonOption = False,
) -> None:
    """Serve the HTTP API and the web console. Embedded, it runs a worker too."""
    from epigraph.pipeline.fleet.embedded import working
    from epigraph_api import server as http
    from epigraph_api.access import is_loopback
    from epigraph_api.app import create_app

    with http.listen(host, port) as listener, open_store() as store:
        url = http.url_of(listener)
        console = f"{url}/#/{quote(domain_name(store, domain), safe='')}/queue"
        server = http.server_for(create_app(store))
        if as_json:
            emit({"url": url, "console": console}, indent=None)
        else:
            say(f"Serving the API at {url}\nThe console is at {console}")
        if not is_loopback(listener.getsockname()[0]):
            warn(f"Listening on {host}. Other machines need a key from `epigraph keys create`.")
        # Once it has drained, uvicorn raises the signal again. The worker must still be stopped.
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        with suppress(KeyboardInterrupt), working(store):
            server.run([listener])


@keys_app.command()
def create(
    name: Annotated[str, typer.Argument(help="What or whom the key is for.")] = "",
    domains: Annotated[
        list[str] | None,
        typer.Option("--domain", help="A domain it may reach; repeat for more. Default: all."),
    ] = None,
    access: Annotated[
        Literal["read", "write", "admin"],
        typer.Option(help="Each includes the one before. `admin` also manages keys over HTTP."),
    ] = "write",
    as_json: JsonOption = False,
) -> None:
    """Make a key and print it, once. From the first key on, every caller needs one."""
    from epigraph.domains import keys

    with open_store() as store:
        made = keys.create(store, name, domains or None, access)
    if as_json:
        emit(made)
        return
    may = {"read": "read", "write": "read and write", "admin": "administer"}[made.access]
    warn(f"Key {made.id} may {may} {_reach(made.domains)}. Keep it: it is not shown again.")
    say(made.key)


@keys_app.command("list")
def list_keys(domain: _Reaching = None, as_json: JsonOption = False) -> None:
    """List the keys, without their secrets."""
    from epigraph.domains import keys

    with open_store() as store:
        found = keys.list_keys(store, domain)
    if as_json:
        emit({"keys": found})
        return
    if not found:
        say("No keys. Make one with `epigraph keys create`.")
        return
    table(
        ("ID", "NAME", "STARTS", "ACCESS", "DOMAINS", "CREATED", "REVOKED"),
        (
            (
                *(key.id, key.name, key.prefix, key.access, _reach(key.domains)),
                *(key.created_at.date(), key.revoked_at and key.revoked_at.date()),
            )
            for key in found
        ),
    )


@keys_app.command()
def revoke(
    key: Annotated[str, typer.Argument(help="The key's id, or the key itself.")],
    domain: _Reaching = None,
    as_json: JsonOption = False,
) -> None:
    """Revoke a key, at once and for good."""
    from epigraph.domains import keys

    with open_store() as store:
        revoked = keys.revoke(store, key, domain)
    if as_json:
        emit(revoked)
        return
    say(f"Key {revoked.id} is revoked.")


def _reach(domains: list[str] | None) -> str:
    return "every domain" if domains is None else ", ".join(domains)
