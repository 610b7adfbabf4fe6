"""Starts, finds and stops the Postgres and Redis of one home."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path

from epigraph.embedded.daemon import START_SECONDS
from epigraph.embedded.layout import Layout
from epigraph.embedded.locks import locked
from epigraph.embedded.postgres import Postgres
from epigraph.embedded.programs import programs_dir
from epigraph.embedded.redis import Redis
from epigraph.errors import Misconfigured


@dataclass(frozen=True)
class Servers:
    database_url: str
    redis_url: str
    was_started: bool
    """Whether this call started either server."""


def running(home: Path) -> Servers | None:
    """The home's servers, if both are up."""
    with _layout(home) as layout:
        if not layout.folder.is_dir():
            return None
        layout.link()
        postgres, redis = Postgres(layout), Redis(layout)
        if postgres.is_ready() and redis.is_ready():
            return Servers(postgres.url, redis.url, was_started=False)
        return None


def up(home: Path) -> Servers:
    """Starts whichever server is not running. They stay up until `down`."""
    if servers := running(home):
        return servers
    with _layout(home) as layout:
        layout.create()
        programs = programs_dir()
        with _one_command_at_a_time(layout):
            layout.link()  # A `down` that we waited for has removed it.
            postgres, redis = Postgres(layout), Redis(layout)
            stopped = [server for server in (postgres, redis) if not server.is_ready()]
            for server in stopped:
                server.start(programs)
        return Servers(postgres.url, redis.url, was_started=bool(stopped))


def down(home: Path) -> bool:
    """Stops both servers, keeping the data. Tells whether either was running."""
    with _layout(home) as layout:
        with _one_command_at_a_time(layout) if layout.folder.is_dir() else nullcontext():
            were_running = [server.stop() for server in (Redis(layout), Postgres(layout))]
            layout.unlink()
        return any(were_running)


def _one_command_at_a_time(layout: Layout) -> AbstractContextManager[int]:
    return locked(layout.folder / "command.lock", START_SECONDS)


@contextmanager
def _layout(home: Path) -> Iterator[Layout]:
    try:
        yield Layout(home.resolve())
    except OSError as error:
        place = f" ({error.filename})" if error.filename not in (None, str(home)) else ""
        raise Misconfigured(
            f"Cannot run the embedded servers in {home}: {error.strerror or error}{place}. "
            "EPIGRAPH_HOME must be a folder that you can write to."
        ) from error
