"""Faults for one home's embedded servers. `server` is "postgres" or "redis"."""

from contextlib import contextmanager, suppress

import psutil

from epigraph.embedded.layout import Layout
from epigraph.embedded.postgres import Postgres
from epigraph.embedded.programs import programs_dir
from epigraph.embedded.redis import Redis


def _daemon(home, server):
    return {"postgres": Postgres, "redis": Redis}[server](Layout(home.resolve()))


def processes(home, server):
    return _daemon(home, server).processes()


def main_process(home, server):
    found = processes(home, server)
    pids = {process.pid for process in found}
    (main,) = [process for process in found if process.info["ppid"] not in pids]
    return main


def stop(home, server):
    """Shuts the server down cleanly, and waits until it is gone."""
    assert _daemon(home, server).stop(), f"{server} was not running"


def kill(home, server):
    """Sends SIGKILL to all of the server's processes, and waits until they are gone."""
    assert processes(home, server), f"{server} was not running"
    _daemon(home, server).kill()


def start(home, server):
    """Starts the server at its former URL, and waits until it is ready. Redis comes back empty."""
    daemon = _daemon(home, server)
    if not daemon.is_ready():
        daemon.start(programs_dir())


def restart(home, server):
    stop(home, server)
    start(home, server)


@contextmanager
def frozen(home, server):
    """Within the block the server takes connections but answers nothing."""
    found = processes(home, server)
    assert found, f"{server} was not running"
    try:
        for process in found:
            with suppress(psutil.NoSuchProcess):
                process.suspend()
        yield
    finally:
        for process in found:
            with suppress(psutil.NoSuchProcess):
                process.resume()
