"""The embedded Redis. It saves nothing: Postgres is the record of work."""

from pathlib import Path

from epigraph.embedded.account import Account
from epigraph.embedded.daemon import Daemon, is_listening
from epigraph.embedded.layout import REDIS_SOCKET

_SETTINGS = {
    "port": "0",
    # Relative to the working folder, so the length of the home's path does not matter.
    "unixsocket": REDIS_SOCKET,
    "unixsocketperm": "700",
    "save": "",
    "appendonly": "no",
}


class Redis(Daemon):
    name = "Redis"
    program = "redis-server"

    @property
    def url(self) -> str:
        return f"redis+socket://{self.layout.short_folder / REDIS_SOCKET}"

    def is_ready(self) -> bool:
        return is_listening(self.layout.short_folder / REDIS_SOCKET)

    def _launch(self, programs: Path, lock: int) -> None:
        settings = _SETTINGS | {"proc-title-template": f"{self.program} {self.layout.label}"}
        options = [word for name, value in settings.items() for word in (f"--{name}", value)]
        self._detach([programs / self.program, *options], Account(self.layout.folder), lock)
