"""The client's methods that search, browse and summarise."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import date
from typing import TYPE_CHECKING, Literal, TypedDict, Unpack

from epigraph.client.base import ClientBase

if TYPE_CHECKING:
    from epigraph.search.results import (
        Context,
        EpisodeDetail,
        EpisodeView,
        Page,
        Profile,
        Results,
        Summary,
    )


class FilterArguments(TypedDict, total=False):
    """All that are given must hold. A day, month or year is taken whole."""

    since: str | date | None
    until: str | date | None
    thread: str | None
    channel: str | None
    tags: Sequence[str]
    path: str | None
    type: str | None
    as_of: str | date | None
    history: bool


class SearchMethods(ClientBase):
    def search(
        self,
        query: str,
        *,
        kind: Literal["episode", "fact", "entity"] | None = None,
        limit: int = 10,
        domain: str | None = None,
        **filters: Unpack[FilterArguments],
    ) -> Results:
        """The best hits first. A "phrase" must be there, and a -word must not."""
        from epigraph.search.search import Filters, search

        name = self._domain(domain)
        return search(self._store, name, query, kind=kind, limit=limit, filters=Filters(**filters))

    def context(
        self,
        question: str,
        *,
        max_tokens: int = 1000,
        profile: bool = False,
        domain: str | None = None,
        **filters: Unpack[FilterArguments],
    ) -> Context:
        """The best facts and quotes for a question; `text` is ready for a prompt.

        With `profile`, it begins with the profile of the domain's owner.
        """
        from epigraph.profile.profile import context_with_profile
        from epigraph.search.context import context_for
        from epigraph.search.filters import Filters

        name, chosen = self._domain(domain), Filters(**filters)
        find = context_with_profile if profile else context_for
        return find(self._store, name, question, max_tokens=max_tokens, filters=chosen)

    def summarize(
        self,
        *,
        thread: str | None = None,
        entity: str | None = None,
        since: str | date | None = None,
        until: str | date | None = None,
        max_tokens: int = 300,
        domain: str | None = None,
    ) -> Summary:
        """Of a thread or an entity, a time range, or either within a range."""
        from epigraph.search.summaries import summarize

        return summarize(
            self._store,
            self._domain(domain),
            thread=thread,
            since=since,
            until=until,
            entity=entity,
            max_tokens=max_tokens,
        )

    def list_episodes(
        self,
        *,
        limit: int = 20,
        cursor: str | None = None,
        oldest_first: bool = False,
        forgotten: bool = False,
        entity: str | None = None,
        fact: str | None = None,
        domain: str | None = None,
        **filters: Unpack[FilterArguments],
    ) -> Page:
        """Newest first. For the next page, give its `next_cursor` and the same filters.

        `forgotten` lists those that can be restored. `entity` and `fact` list the sources of one.
        """
        from epigraph.search.browse import list_episodes
        from epigraph.search.filters import Filters

        return list_episodes(
            self._store,
            self._domain(domain),
            filters=Filters(**filters),
            limit=limit,
            cursor=cursor,
            oldest_first=oldest_first,
            forgotten=forgotten,
            entity=entity,
            fact=fact,
        )

    def show(self, id: str, *, domain: str | None = None) -> EpisodeDetail:
        """An episode with its versions, and the entities and facts that it produced."""
        from epigraph.search.browse import show_episode

        return show_episode(self._store, self._domain(domain), id)

    def thread(self, name: str, *, domain: str | None = None) -> list[EpisodeView]:
        """All of a thread's episodes, oldest first."""
        from epigraph.search.browse import read_thread

        return read_thread(self._store, self._domain(domain), name)

    def entity(
        self,
        name: str,
        *,
        depth: int = 1,
        as_of: str | date | None = None,
        history: bool = False,
        limit: int = 200,
        offset: int = 0,
        domain: str | None = None,
    ) -> Profile:
        """An entity, by name, identifier or id, with its aliases, timeline and neighbours.

        The result's `mermaid()` draws it.
        """
        from epigraph.search.profiles import entity_profile

        return entity_profile(
            self._store,
            self._domain(domain),
            name,
            depth=depth,
            as_of=as_of,
            history=history,
            limit=limit,
            offset=offset,
        )
