"""Hands posted episodes to `accept`, unless too many are waiting already."""

import json
import time
from dataclasses import dataclass
from typing import Any

from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException

from epigraph.errors import InvalidInput, Unavailable
from epigraph.intake.accept import accept, in_list
from epigraph.intake.admission import live_backlog
from epigraph.storage.results import Receipt
from epigraph.storage.store import Store
from epigraph_api.answers import RETRY_SOON
from epigraph_api.batches import Batcher
from epigraph_api.wakeups import Waker

MAX_LIST = 10_000

_MAX_SHARING_BYTES = 64 * 1024
_RECOUNT_SECONDS = 1.0


@dataclass(slots=True)
class _Backlog:
    depth: int
    counted_at: float


class Intake:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._singles: Batcher[str, object, Receipt] = Batcher(self._accept_together)
        self._waker = Waker(store.broker)
        self._backlogs: dict[str, _Backlog] = {}

    async def take(
        self, domain: str, body: bytes, *, is_bulk: bool = False
    ) -> Receipt | list[Receipt]:
        """Small episodes that are posted at the same moment share a commit."""
        if len(body) > _MAX_SHARING_BYTES or is_bulk:
            given = await run_in_threadpool(_parse, body)
        elif not isinstance(given := _parse(body), list):
            return await self._singles.submit(domain, given)
        if isinstance(given, list):
            return await run_in_threadpool(self._accept_list, domain, given, is_bulk)
        return (await run_in_threadpool(self._accept, domain, [given], is_bulk))[0]

    def _accept_list(self, domain: str, payloads: list[object], is_bulk: bool) -> list[Receipt]:
        try:
            return self._accept(domain, payloads, is_bulk)
        except InvalidInput as error:
            # `accept` numbers the episodes only where there are several.
            if len(payloads) == 1 and error.field != "domain":
                raise in_list(error, 0) from None
            raise

    def _accept_together(self, domain: str, payloads: list[object]) -> list[Receipt | Exception]:
        try:
            return [*self._accept(domain, payloads)]
        except (Unavailable, HTTPException):
            raise
        except Exception as error:
            if len(payloads) == 1:
                return [error]
        # Nothing was stored. Only the caller who sent the bad one may hear of it.
        return [self._accept_alone(domain, payload) for payload in payloads]

    def _accept_alone(self, domain: str, payload: object) -> Receipt | Exception:
        try:
            return self._accept(domain, [payload])[0]
        except Exception as error:
            return error

    def _accept(self, domain: str, payloads: list[object], is_bulk: bool = False) -> list[Receipt]:
        if not payloads:
            return []
        backlog = self._admit(domain)
        receipts = accept(self._store, domain, payloads, is_bulk=is_bulk, wake=self._waker.wake)
        backlog.depth += 0 if is_bulk else len(receipts)
        return receipts

    def _admit(self, domain: str) -> _Backlog:
        """Counting is slow when the queue is deep, so between counts we add what we took."""
        limit, now = self._store.settings.max_backlog, time.monotonic()
        backlog = self._backlogs.get(domain)
        if not backlog or backlog.depth >= limit or now - backlog.counted_at > _RECOUNT_SECONDS:
            backlog = _Backlog(live_backlog(self._store, domain, limit), now)
            self._backlogs[domain] = backlog
        if backlog.depth >= limit:
            reason = f"the domain's queue is at its limit of {limit:,} (EPIGRAPH_MAX_BACKLOG)"
            raise HTTPException(429, reason, RETRY_SOON)
        return backlog


def _parse(body: bytes) -> Any:
    try:
        given = json.loads(body)
    except RecursionError:
        raise InvalidInput("is nested too deeply", "body") from None
    except ValueError as error:
        raise InvalidInput(f"is not JSON: {error}", "body") from None
    if not isinstance(given, dict | list):
        raise InvalidInput("must be an episode, which is an object, or a list of them", "body")
    if isinstance(given, list) and len(given) > MAX_LIST:
        raise HTTPException(413, f"the list is over the limit of {MAX_LIST:,} episodes")
    return given
