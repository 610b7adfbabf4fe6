"""Real Postgres, Redis and Celery workers for every test. Only the model provider is scripted."""

import os

import pytest

from epigraph.embedded import servers
from epigraph.providers.openai_api import OpenAIApi
from epigraph.settings import Settings, load_settings, variable_of
from tests.support.deployment import Deployment, make_template, skip_flushing
from tests.support.memory import Memory
from tests.support.provider import KEY, Provider
from tests.support.stepped import SteppedMemory


@pytest.fixture(scope="session", autouse=True)
def _no_settings_of_the_developer(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        for name in Settings.model_fields:
            patch.delenv(variable_of(name), raising=False)
        patch.setenv("EPIGRAPH_HOME", os.fspath(tmp_path_factory.mktemp("unused-home")))
        patch.chdir(tmp_path_factory.mktemp("no-dotenv"))
        yield


@pytest.fixture(scope="session")
def servers_home(tmp_path_factory):
    home = tmp_path_factory.mktemp("servers") / "home"
    try:
        skip_flushing(home)
        make_template(home)
        yield home
    finally:
        servers.down(home)


@pytest.fixture(scope="session")
def shared_provider():
    provider = Provider()
    yield provider
    provider.close()


@pytest.fixture
def provider(shared_provider):
    shared_provider.reset()
    yield shared_provider
    shared_provider.reset()


@pytest.fixture(scope="session")
def shared_deployment(servers_home, shared_provider):
    deployment = Deployment(servers_home, shared_provider, redis_number=1)
    try:
        deployment.start_worker()
        yield deployment
    finally:
        deployment.close()


@pytest.fixture
def memory(shared_deployment, provider):
    """A fresh domain, on a worker that is running."""
    memory = Memory(shared_deployment.store)
    yield memory
    # What a test leaves queued must not call the provider during the next.
    memory.sql("UPDATE epigraph.ledger SET state = 'cancelled' WHERE state = 'queued'")
    memory.close()


@pytest.fixture
def deployment(servers_home, provider):
    """A database of its own, with no worker until one is started."""
    deployment = Deployment(servers_home, provider, redis_number=2)
    yield deployment
    deployment.close()


@pytest.fixture(scope="session")
def idle_deployment(servers_home, shared_provider):
    deployment = Deployment(servers_home, shared_provider, redis_number=3)
    yield deployment
    deployment.close()


@pytest.fixture
def stepped(idle_deployment):
    """A fresh domain with no worker, in which the test decides each batch and each sweep."""
    memory = SteppedMemory(idle_deployment.store)
    yield memory
    memory.close()


@pytest.fixture
def make_api(provider):
    made = []

    def make(gate=None, **settings):
        given = {"openai_base_url": provider.url, "openai_api_key": KEY, **settings}
        made.append(OpenAIApi(load_settings(**given), gate))
        return made[-1]

    yield make
    for api in made:
        api.close()


@pytest.fixture(scope="session")
def url(shared_deployment):
    from tests.web.serving import served

    with served(shared_deployment.store) as url:
        yield url
