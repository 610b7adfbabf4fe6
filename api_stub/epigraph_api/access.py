"""Who is calling, and what they may reach."""

import ipaddress
import re
from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Path, Request
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import Scope

from epigraph.domains import keys
from epigraph.errors import InvalidInput
from epigraph.storage.domains import check_name
from epigraph.storage.store import Store
from epigraph_api.batches import Batcher

_HOST = re.compile(r"(?:\[(?P<ipv6>[^\]]+)\]|(?P<name>[^:]+))(?::\d+)?")
_PROXY_HEADERS = ("forwarded", "x-forwarded-for", "x-forwarded-host", "x-real-ip")


@dataclass(frozen=True, slots=True)
class Caller:
    name: str
    access: keys.Access
    # None is every domain.
    domains: list[str] | None

    def reaches(self, domain: str) -> bool:
        return self.domains is None or domain in self.domains


# Until a key is made, whoever is on this machine may do anything, and so make the first.
_LOCAL = Caller("local", "write", None)


class Authenticator:
    """Asks Postgres on every request, so a key works, or stops working, at once."""

    def __init__(self, store: Store) -> None:
        self._lookups: Batcher[None, str, keys.Keyring] = Batcher(
            lambda _, secrets: [keys.look_up(store, secrets)] * len(secrets)
        )

    async def identify(self, scope: Scope) -> Caller:
        scheme, _, secret = Headers(scope=scope).get("authorization", "").partition(" ")
        secret = secret.strip() if scheme.lower() == "bearer" else ""
        keyring = await self._lookups.submit(None, secret)
        if not keyring.any_made:
            _refuse_if_foreign(scope)
            return _LOCAL
        if key := keyring.valid.get(secret):
            name = f"key {key.id} ({key.name})" if key.name else f"key {key.id}"
            return Caller(name, key.access, key.domains)
        reason = (
            "the key is unknown or revoked" if secret else "send `Authorization: Bearer YOUR_KEY`"
        )
        raise HTTPException(401, reason, {"WWW-Authenticate": "Bearer"})

    async def allow_public_page(self, scope: Scope) -> None:
        """Pages that hold no data need no key, and on this machine no Postgres either."""
        if _why_foreign(scope) and not (await self._lookups.submit(None, "")).any_made:
            _refuse_if_foreign(scope)


def _refuse_if_foreign(scope: Scope) -> None:
    if reason := _why_foreign(scope):
        raise HTTPException(
            403, f"{reason}, which needs a key: make one with `epigraph keys create`"
        )


def _why_foreign(scope: Scope) -> str | None:
    """A web page can make a browser on this machine call, but not choose its Host or Origin."""
    headers = Headers(scope=scope)
    peer = scope.get("client")
    if not (peer and is_loopback(peer[0])):
        return "the request comes from another machine"
    if any(name in headers for name in _PROXY_HEADERS):
        return "the request comes through a proxy"
    host = headers.get("host", "").lower()
    parts = _HOST.fullmatch(host)
    if not (parts and is_loopback(parts["ipv6"] or parts["name"])):
        return "the Host header names another machine"
    if headers.get("origin", f"http://{host}").lower() != f"http://{host}":
        return "the Origin header names another site"
    return None


def is_loopback(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host == "localhost"
    return (getattr(address, "ipv4_mapped", None) or address).is_loopback


# Dependencies are async only to spare each request a hop to a thread.
async def _caller(request: Request) -> Caller:
    caller: Caller = request.state.caller
    return caller


async def require_administrator(request: Request) -> None:
    caller: Caller = request.state.caller
    if caller is not _LOCAL and caller.access != "admin":
        raise HTTPException(403, "this needs a key with the access `admin`")


async def _store(request: Request) -> Store:
    store: Store = request.app.state.store
    return store


async def _domain(request: Request, domain: Annotated[str, Path(examples=["general"])]) -> str:
    return permitted(request.state.caller, domain)


def permitted(caller: Caller, domain: str, field: str = "domain") -> str:
    """The refusal is the same whether or not the domain exists."""
    if not caller.reaches(domain):
        raise HTTPException(403, "the key is not for this domain")
    try:
        return check_name(domain)
    except InvalidInput as error:
        raise InvalidInput(error.reason, field) from None


TheCaller = Annotated[Caller, Depends(_caller)]
TheStore = Annotated[Store, Depends(_store)]
Domain = Annotated[str, Depends(_domain)]
