"""What Postgres and Redis have in common: a detached process that holds a lock and has a label."""

import os
import signal
import socket
import subprocess
from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from epigraph.embedded.account import Account
from epigraph.embedded.layout import Layout
from epigraph.embedded.locks import is_locked, locked, wait_until
from epigraph.errors import Unavailable

if TYPE_CHECKING:
    import psutil

START_SECONDS = 600  # Recovery after a crash can be long. A server that fails is noticed at once.
_STOP_SECONDS = 60
_KILL_SECONDS = 10


class Daemon(ABC):
    """One server of one home. `start` and `stop` expect the caller to hold the home's lock."""

    name: ClassVar[str]
    program: ClassVar[str]

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.log_file = layout.folder / f"{self.name.lower()}.log"
        self._lock_file = layout.folder / f"{self.name.lower()}.lock"

    @property
    @abstractmethod
    def url(self) -> str: ...

    @abstractmethod
    def is_ready(self) -> bool: ...

    @abstractmethod
    def _launch(self, programs: Path, lock: int) -> None:
        """Starts the server. Holding `lock` proves that no earlier one is left."""

    def start(self, programs: Path) -> None:
        # Backends outlive a killed Postgres, and both servers outlive a deleted home.
        self.stop()
        with locked(self._lock_file, _STOP_SECONDS) as lock:
            self._lock_file.write_text(self.layout.label)
            if self.log_file.exists():
                self.log_file.replace(self.log_file.with_suffix(".previous.log"))
            self._launch(programs, lock)
        wait_until(lambda: self.is_ready() or not is_locked(self._lock_file), START_SECONDS)
        if not self.is_ready():
            raise self._failure("did not start")

    def stop(self) -> bool:
        """Ends the server, and tells whether any of it was running."""
        import psutil

        found = self.processes()
        if not found:
            return False
        pids = {process.pid for process in found}
        for process in found:
            with suppress(psutil.NoSuchProcess):
                process.resume()
                if process.info["ppid"] not in pids:
                    self._ask_to_stop(process)
        if not wait_until(lambda: not any(map(_is_alive, found)), _STOP_SECONDS):
            self.kill()
        return True

    def kill(self) -> None:
        import psutil

        def none_is_left() -> bool:
            found = self.processes()
            for process in found:
                with suppress(psutil.NoSuchProcess):
                    process.kill()
            return wait_until(lambda: not any(map(_is_alive, found)), 1) and not found

        if not wait_until(none_is_left, _KILL_SECONDS):
            raise self._failure("did not stop")

    def processes(self) -> list["psutil.Process"]:
        """The server's live processes. No pid file is read: its pid may be another's by now."""
        import psutil

        labels = {self.layout.label}
        # A home that was moved while its servers ran has them under its former label.
        if is_locked(self._lock_file) and (former := self._lock_file.read_text()):
            labels.add(former)
        return [
            process
            for process in psutil.process_iter(["name", "cmdline", "uids", "ppid"])
            if process.info["name"] == self.program
            and any(label in " ".join(process.info["cmdline"] or ()) for label in labels)
            and os.geteuid() in (0, process.info["uids"].real)
        ]

    def _ask_to_stop(self, process: "psutil.Process") -> None:
        process.send_signal(signal.SIGINT)

    def _detach(self, command: Sequence[str | Path], account: Account, lock: int) -> None:
        """Leaves `command` running with no tie to our terminal, pipes or list of children."""
        self._run(["/bin/sh", "-c", '"$@" &', "sh", *command], account, lock)

    def _run(
        self, command: Sequence[str | Path], account: Account, lock: int, stdin: bytes = b""
    ) -> None:
        with self.log_file.open("ab") as log:
            finished = subprocess.run(
                command,
                input=stdin,
                stdout=log,
                stderr=log,
                start_new_session=True,
                **account.process_options(lock),
            )
        if finished.returncode != 0:
            raise self._failure("could not be set up")

    def _failure(self, what: str) -> Unavailable:
        log = self.log_file.read_text(errors="replace") if self.log_file.exists() else ""
        lines = log.strip().splitlines() or ["its log is empty"]
        causes = [line for line in lines if any(w in line for w in ("FATAL", "PANIC", "error:"))]
        cause = " ".join((causes[0] if causes else lines[-1]).split())
        return Unavailable(f"The embedded {self.name} {what}: {cause} (see {self.log_file})")


def is_listening(path: Path) -> bool:
    with socket.socket(socket.AF_UNIX) as probe:
        probe.setblocking(False)
        try:
            probe.connect(str(path))
        except BlockingIOError:
            return True  # Its backlog is full: busy, not dead.
        except (FileNotFoundError, ConnectionRefusedError):
            return False
    return True


def _is_alive(process: "psutil.Process") -> bool:
    import psutil

    # In a container with no init, nothing reaps a detached process that has ended.
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
