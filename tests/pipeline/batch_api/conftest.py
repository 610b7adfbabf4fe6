import pytest

from epigraph.pipeline import batches
from tests.pipeline.batch_api.importing import Import
from tests.support import workload
from tests.support.deployment import Deployment
from tests.support.memory import Memory


@pytest.fixture
def api(provider):
    provider.intercept = workload.flawless
    return provider.batch_api


@pytest.fixture(scope="package")
def unserved(servers_home, shared_provider):
    deployment = Deployment(servers_home, shared_provider, redis_number=5, embedder="none")
    yield deployment
    deployment.close()


@pytest.fixture
def memory(unserved, api):
    """A fresh domain with no worker."""
    memory = Memory(unserved.store)
    yield memory
    memory.sql("DELETE FROM epigraph.batches")
    memory.sql("DELETE FROM epigraph.batch_imports")
    memory.sql("UPDATE epigraph.ledger SET state = 'cancelled' WHERE state = 'queued'")
    memory.close()


@pytest.fixture
def start(memory, tmp_path, monkeypatch):
    """Runs `ingest --batch --no-wait`. Settings are those of the worker."""
    monkeypatch.setattr(batches, "_GATHER_SECONDS", 0)
    started = []

    def start(episodes, **settings):
        started.append(Import(memory, tmp_path, episodes, **settings))
        return started[-1]

    yield start
    for each in started:
        each.runtime.store.close()
