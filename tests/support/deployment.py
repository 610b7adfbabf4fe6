"""A database and a Redis queue of its own on the embedded servers, and workers for them."""

import os
import subprocess
import sys
from itertools import count

from sqlalchemy import make_url

from epigraph.embedded import servers
from epigraph.pipeline.fleet.processes import environment_of
from epigraph.settings import load_settings, variable_of
from epigraph.storage import schema, workers
from epigraph.storage.database import Database
from epigraph.storage.store import Store
from tests.support.memory import Memory
from tests.support.waiting import until

_TEMPLATE = "migrated"
_numbers = count(1)


def _url_of(database_url, name):
    return make_url(database_url).set(database=name).render_as_string(hide_password=False)


def _administer(database_url, statement):
    database = Database(database_url)
    with database.autocommit() as tx:
        tx.run(statement)
    database.close()


def skip_flushing(home):
    """Tests kill processes but never the machine, so nothing has to reach the disk."""
    for statement in ("ALTER SYSTEM SET fsync = off", "SELECT pg_reload_conf()"):
        _administer(servers.up(home).database_url, statement)


def make_template(home):
    url = servers.up(home).database_url
    _administer(url, f"CREATE DATABASE {_TEMPLATE}")
    database = Database(_url_of(url, _TEMPLATE))
    schema.migrate(database)
    database.close()


class Deployment:
    def __init__(self, home, provider, redis_number, *, is_migrated=True, **settings):
        self.home = home
        self._servers = servers.up(home)
        self._name = f"deployment_{next(_numbers)}"
        template = f"TEMPLATE {_TEMPLATE}" if is_migrated else ""
        _administer(self._servers.database_url, f"CREATE DATABASE {self._name} {template}")
        address = self._servers.redis_url.partition("?")[0]
        self.store = Store(
            load_settings(
                database_url=_url_of(self._servers.database_url, self._name),
                redis_url=f"{address}?virtual_host={redis_number}",
                home=home,
                **{"openai_base_url": provider.url, "retry_seconds": 0.02} | settings,
            )
        )
        self.store.broker.redis.flushdb()
        self.memory = Memory(self.store)
        self.env = environment_of(self.store)
        self.log = home.parent / f"{self._name}.log"
        self._processes = []

    def start(self, *args, **settings):
        """Runs any `epigraph` command in the background. `settings` are as in `Settings`."""
        changed = {variable_of(name): str(value) for name, value in settings.items()}
        with self.log.open("ab") as output:
            process = subprocess.Popen(
                [sys.executable, "-m", "epigraph", *args],
                env=os.environ | self.env | changed,
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=output,
            )
        self._processes.append(process)
        return process

    def start_worker(self, *roles, wait=True, **settings):
        flags = [f"--role={role}" for role in roles]
        process = self.start("worker", "--until-input-ends", *flags, **settings)
        if wait:
            self.await_worker(process)
        return process

    def await_worker(self, process):
        def is_up():
            assert process.poll() is None, self.log.read_text()
            with self.store.transaction() as tx:
                return any(worker.pid == process.pid for worker in workers.alive(tx))

        until(is_up, "the worker")

    def close(self):
        for process in self._processes:
            process.kill()
            process.wait()
            process.stdin.close()
        self.memory.close()
        self.store.close()
        _administer(self._servers.database_url, f"DROP DATABASE {self._name} WITH (FORCE)")
