"""The client's methods for keeping a copy: all entities and facts, and then their changes."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import date
from functools import partial
from typing import TYPE_CHECKING

from epigraph.client.base import ClientBase

if TYPE_CHECKING:
    from epigraph.feed.results import Change, Changes
    from epigraph.search.results import EntityPage, FactPage


FOLLOW_SECONDS = 30


class FeedMethods(ClientBase):
    def list_entities(
        self,
        *,
        type: str | None = None,
        limit: int = 100,
        cursor: str | None = None,
        domain: str | None = None,
    ) -> EntityPage:
        """A page of all the entities. For the next one, give its `next_cursor`."""
        from epigraph.search.lists import list_entities

        return list_entities(
            self._store, self._domain(domain), type=type, limit=limit, cursor=cursor
        )

    def list_facts(
        self,
        *,
        relation: str | None = None,
        as_of: str | date | None = None,
        history: bool = False,
        limit: int = 100,
        cursor: str | None = None,
        domain: str | None = None,
    ) -> FactPage:
        """A page of all the facts that hold, or with `history` that ever did."""
        from epigraph.search.lists import list_facts

        return list_facts(
            self._store,
            self._domain(domain),
            relation=relation,
            as_of=as_of,
            history=history,
            limit=limit,
            cursor=cursor,
        )

    def changes(
        self,
        after: str | None = None,
        *,
        limit: int = 100,
        wait: float = 0,
        domain: str | None = None,
    ) -> Changes:
        """What happened after a cursor, or after "now", waiting up to `wait` seconds for news.

        Raises CursorExpired if some of it has been pruned.
        """
        from epigraph.feed.changes import read_changes

        return read_changes(self._store, [self._domain(domain)], after, limit=limit, wait=wait)

    def all_changes(
        self, after: str | None = None, *, limit: int = 100, wait: float = 0
    ) -> Changes:
        """Like `changes`, across every domain that this client may read."""
        from epigraph.feed.changes import read_changes

        return read_changes(self._store, None, after, limit=limit, wait=wait)

    def iter_changes(
        self,
        after: str | None = None,
        *,
        follow: bool = False,
        all_domains: bool = False,
        domain: str | None = None,
    ) -> Iterator[Change]:
        """Each change up to the present, and with `follow` for ever. Resume from one's `cursor`."""
        read = self.all_changes if all_domains else partial(self.changes, domain=domain)
        while True:
            page = read(after, wait=FOLLOW_SECONDS if follow else 0)
            yield from page.changes
            if not (follow or page.has_more):
                return
            after = page.cursor
