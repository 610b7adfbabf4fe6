import pytest

from tests.identity.stepping import SteppedMemory
from tests.support.deployment import Deployment


@pytest.fixture(scope="package")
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
