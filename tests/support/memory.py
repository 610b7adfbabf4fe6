"""One domain, as a user meets it."""

import json
import os
from itertools import count
from unittest import mock

from typer.testing import CliRunner

from epigraph import Client
from epigraph.cli.main import app
from epigraph.intake.accept import accept
from epigraph.intake.progress import EpisodeSet
from epigraph.intake.wait import wait_for
from epigraph.interchange.export import export
from epigraph.pipeline.fleet.processes import environment_of
from epigraph.pipeline.status import status
from tests.support.graphs import graph_of

_numbers = count(1)


class Memory:
    def __init__(self, store, domain=None):
        self.store = store
        self.domain = domain or f"domain-{next(_numbers)}"
        self._client = None
        self._others = []

    @property
    def env(self):
        """The variables under which a command meets this domain and its provider."""
        return environment_of(self.store) | {"EPIGRAPH_DOMAIN": self.domain}

    @property
    def client(self):
        if self._client is None:
            with mock.patch.dict(os.environ, self.env):
                self._client = Client()
        return self._client

    def another(self):
        self._others.append(Memory(self.store))
        return self._others[-1]

    def close(self):
        for each in filter(None, [self._client, *self._others]):
            each.close()

    def enqueue(self, *episodes, is_bulk=False):
        return accept(self.store, self.domain, episodes, is_bulk=is_bulk)

    def add(self, *episodes):
        """Returns their receipts, once they are all done."""
        receipts = self.enqueue(*episodes)
        progress = self.settle([receipt.id for receipt in receipts])
        assert not progress.failures, progress.failures
        return receipts

    def settle(self, episode_ids=None):
        """Waits until nothing is queued or running, and sweeps. Episodes may have failed."""
        progress = wait_for(self.store, self.domain, EpisodeSet(episode_ids), timeout=120)
        assert not progress.episodes.unfinished, progress
        return progress

    def status(self):
        return status(self.store, self.domain)

    def export(self):
        return export(self.store, self.domain)

    def graph(self):
        return graph_of(self.export())

    def facts(self):
        """Every fact as `(source, relation, target, valid_at, invalid_at)`, by names."""
        found = self.export()
        names = {entity["id"]: entity["name"] for entity in found["entities"]}
        return {
            (
                names[fact["source"]],
                fact["relation"],
                names.get(fact["target"], fact["literal"]),
                fact["valid_at"],
                fact["invalid_at"],
            )
            for fact in found["facts"]
        }

    def cli(self, *args, input=None, env=None):
        """Runs a command in this process, on this domain unless it names another."""
        return CliRunner().invoke(
            app, list(map(str, args)), input, self.env | (env or {}), catch_exceptions=False
        )

    def json(self, *args):
        result = self.cli(*args, "--json")
        assert result.exit_code == 0, result.output
        return json.loads(result.stdout)

    def sql(self, query, **parameters):
        with self.store.transaction() as tx:
            if query.lstrip().upper().startswith(("SELECT", "WITH")):
                return tx.connection.exec_driver_sql(query, parameters).all()
            return tx.run(query, **parameters)
