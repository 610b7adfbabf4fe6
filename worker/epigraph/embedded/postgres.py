"""The embedded Postgres."""

import logging
import shutil
import signal
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from epigraph.embedded.account import Account, unprivileged_account
from epigraph.embedded.daemon import Daemon, is_listening
from epigraph.embedded.layout import POSTGRES_DATA, POSTGRES_SOCKET

if TYPE_CHECKING:
    import psutil

logger = logging.getLogger("epigraph")

_USER = _DATABASE = "epigraph"

_INITDB_OPTIONS = (
    f"--username={_USER}",
    "--auth-local=trust",
    "--auth-host=reject",
    "--encoding=UTF8",
    # Order and case come from Postgres itself, so an upgrade of the system cannot spoil an index.
    "--locale-provider=builtin",
    "--builtin-locale=C.UTF-8",
    # The full-text parser still asks the C library what a letter is.
    f"--lc-ctype={'en_US.UTF-8' if sys.platform == 'darwin' else 'C.UTF-8'}",
    "--no-instructions",
    # These go into postgresql.conf, where a user can change them.
    "--set=max_connections=200",
    "--set=shared_buffers=256MB",
    "--set=autovacuum_naptime=5s",
    "--set=jit=off",
    "--set=timezone=UTC",
)

_SETTINGS = {
    "listen_addresses": "",
    # Relative to the data folder, so the length of the home's path does not matter.
    "unix_socket_directories": ".",
    "unix_socket_permissions": "0700",
    # Errors quote statements and values, which hold users' text. Clients still receive them.
    "log_min_messages": "log",
    "log_min_error_statement": "panic",
    "log_error_verbosity": "terse",
    "log_checkpoints": "off",
}


class Postgres(Daemon):
    name = "Postgres"
    program = "postgres"

    @property
    def url(self) -> str:
        return f"postgresql://{_USER}@/{_DATABASE}?host={self.layout.short_folder / POSTGRES_DATA}"

    def is_ready(self) -> bool:
        data = self.layout.short_folder / POSTGRES_DATA
        try:
            lines = (data / "postmaster.pid").read_bytes().splitlines()
        except FileNotFoundError:
            return False
        # The socket opens before recovery has ended; the last line says when it has.
        return (
            bool(lines) and lines[-1].strip() == b"ready" and is_listening(data / POSTGRES_SOCKET)
        )

    def _launch(self, programs: Path, lock: int) -> None:
        data = self.layout.folder / POSTGRES_DATA
        with unprivileged_account(data.parent) as account:
            if not data.exists():
                self._create_cluster(data, programs, account, lock)
            # Postgres would trust the pids in these, which may have gone to other processes.
            for stale in ("postmaster.pid", f"{POSTGRES_SOCKET}.lock"):
                (data / stale).unlink(missing_ok=True)
            settings = _SETTINGS | {"cluster_name": self.layout.label}
            options = [f"--{name}={value}" for name, value in settings.items()]
            target = account.folder / data.name
            self._detach([programs / self.program, "-D", target, *options], account, lock)

    def _create_cluster(self, data: Path, programs: Path, account: Account, lock: int) -> None:
        """Builds the cluster under another name, so `data` is either whole or absent."""
        logger.info("Creating a database in %s", self.layout.home)
        draft = data.with_name("draft")
        if draft.exists():
            shutil.rmtree(draft)
        target = account.folder / draft.name
        self._run([programs / "initdb", "-D", target, *_INITDB_OPTIONS], account, lock)
        self._run(
            [programs / self.program, "--single", "-D", target, "--exit_on_error=on", "postgres"],
            account,
            lock,
            stdin=f"CREATE DATABASE {_DATABASE}\n".encode(),
        )
        draft.rename(data)

    def _ask_to_stop(self, process: "psutil.Process") -> None:
        # SIGINT is the server's fast shutdown, but would only cancel an orphaned backend's query.
        is_backend = "".join(process.cmdline()).startswith("postgres:")
        process.send_signal(signal.SIGKILL if is_backend else signal.SIGINT)
