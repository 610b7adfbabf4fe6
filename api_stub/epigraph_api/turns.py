"""Requests that need a domain's lock queue here, where they hold no thread or connection."""

import asyncio
from collections.abc import AsyncIterator
from weakref import WeakValueDictionary

from fastapi import Depends, Request

from epigraph.errors import Busy
from epigraph.storage.database import LOCK_SECONDS
from epigraph_api.access import Domain

Turns = WeakValueDictionary[str, asyncio.Lock]


async def _take_turn(request: Request, domain: Domain) -> AsyncIterator[None]:
    turns: Turns = request.app.state.turns
    lock = turns.setdefault(domain, asyncio.Lock())
    try:
        await asyncio.wait_for(lock.acquire(), LOCK_SECONDS)
    except TimeoutError:
        raise Busy("the domain is busy; its status names what holds it") from None
    try:
        yield
    finally:
        lock.release()


# For a route's `dependencies`.
IN_TURN = [Depends(_take_turn)]
