"""The client's methods for producers: adding episodes, and following what becomes of them."""

from collections.abc import Iterable, Mapping
from datetime import date
from typing import TYPE_CHECKING, Any, Literal

from epigraph.client.base import ClientBase
from epigraph.errors import InvalidInput

if TYPE_CHECKING:
    from sqlalchemy import Connection
    from sqlalchemy.orm import Session

    from epigraph.intake.results import Failures, ImportView, Progress
    from epigraph.model.episode import Episode
    from epigraph.pipeline.results import Status
    from epigraph.search.results import EntityFacts
    from epigraph.storage.results import Receipt


def finished(result: "Progress") -> "Progress":
    if unfinished := result.episodes.unfinished:
        reasons = "".join(f"; {blocker.reason}" for blocker in result.blockers)
        raise TimeoutError(f"unfinished episodes: {unfinished:,}{reasons}")
    return result


class IntakeMethods(ClientBase):
    def add(
        self,
        episode: "Episode | Mapping[str, Any]",
        *,
        domain: str | None = None,
        connection: "Connection | Session | None" = None,
        wait: float = 0,
    ) -> "Receipt":
        """Enqueues an episode and returns at once. Raises InvalidInput, naming the field.

        With `connection`, the episode exists only if the caller's own transaction commits.
        With `wait`, it returns once the episode's facts can be read, or after so many seconds.
        """
        return self.add_many([episode], domain=domain, connection=connection, wait=wait)[0]

    def add_many(
        self,
        episodes: "Iterable[Episode | Mapping[str, Any]]",
        *,
        bulk: bool = False,
        domain: str | None = None,
        connection: "Connection | Session | None" = None,
        wait: float = 0,
    ) -> "list[Receipt]":
        """Enqueues all of them or none. With `bulk`, live episodes may overtake them."""
        from sqlalchemy import Connection

        from epigraph.intake.accept import accept

        if connection is not None and not isinstance(connection, Connection):
            connection = connection.connection()
        payloads = [dict(each) if isinstance(each, Mapping) else each for each in episodes]
        name = self._domain(domain)
        if not wait:
            return accept(self._store, name, payloads, is_bulk=bulk, connection=connection)
        if connection is not None:
            raise InvalidInput("no worker sees an episode before the caller commits", "wait")
        from epigraph.intake.readable import Watch, await_readable
        from epigraph.pipeline.fleet.embedded import working

        watch = Watch(self._store, name, wait)
        with working(self._store):
            return await_readable(watch, accept(self._store, name, payloads, is_bulk=bulk))

    def episode(self, episode_id: str, *, domain: str | None = None) -> dict[str, Any]:
        """The episode's fields, with its `state`, `version`, `error` and `usage`."""
        from epigraph.intake.accept import get_episode

        return get_episode(self._store, self._domain(domain), episode_id)

    def wait(
        self, *episode_ids: str, timeout: float | None = None, domain: str | None = None
    ) -> "Progress":
        """Waits for these episodes, or for all, and sweeps. Embedded, it runs a worker meanwhile.

        Failed episodes are in the result. Raises TimeoutError if some are still unfinished.
        """
        from epigraph.intake.progress import EpisodeSet
        from epigraph.intake.wait import wait_for
        from epigraph.pipeline.fleet.embedded import working

        scope = EpisodeSet(episode_ids or None)
        with working(self._store):
            result = wait_for(self._store, self._domain(domain), scope, timeout=timeout)
        return finished(result)

    def status(self, *, domain: str | None = None) -> "Status":
        """The queue's counts, its failures, and why it has stopped if it has."""
        from epigraph.pipeline.status import status

        return status(self._store, self._domain(domain))

    def failures(
        self, *, q: str | None = None, limit: int = 50, offset: int = 0, domain: str | None = None
    ) -> "Failures":
        """A page of the failed episodes whose id or reason holds `q`."""
        from epigraph.intake.failures import list_failures

        return list_failures(self._store, self._domain(domain), q=q, limit=limit, offset=offset)

    def retry(self, *episode_ids: str, domain: str | None = None) -> list[str]:
        """Queues these failed episodes again, or all, and returns their ids."""
        from epigraph.pipeline.status import retry

        return retry(self._store, self._domain(domain), episode_ids or None)

    def imports(self, *, limit: int = 20, domain: str | None = None) -> "list[ImportView]":
        """The imports that `epigraph ingest` began, newest first, with their progress."""
        from epigraph.intake.imports import list_imports

        return list_imports(self._store, self._domain(domain), limit)

    def steer_import(
        self, id: str, action: Literal["pause", "resume", "cancel"], *, domain: str | None = None
    ) -> "ImportView":
        """Cancelling keeps what is in the graph, and the rest can be resumed."""
        from epigraph.intake import imports

        if action not in ("pause", "resume", "cancel"):
            raise InvalidInput("use pause, resume or cancel", "action")
        view: ImportView = getattr(imports, action)(self._store, self._domain(domain), id)
        return view

    def facts(
        self,
        name: str,
        *,
        as_of: str | date | None = None,
        known_at: str | date | None = None,
        history: bool = False,
        domain: str | None = None,
    ) -> "EntityFacts":
        """The facts of the entities with this name, identifier or id."""
        from epigraph.search.facts import facts_of

        store, chosen = self._store, self._domain(domain)
        return facts_of(store, chosen, name, as_of=as_of, known_at=known_at, history=history)

    def export(self, *, domain: str | None = None) -> dict[str, Any]:
        """The whole domain, as `epigraph export` prints it."""
        from epigraph.interchange.export import export

        return export(self._store, self._domain(domain))
