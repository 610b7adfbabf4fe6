import pytest

from tests.web.serving import client_of, served
from tests.web.story import STORY


@pytest.fixture
def api(url, memory):
    """A client whose paths start at the domain of `memory`."""
    with client_of(url, memory.domain) as client:
        yield client


@pytest.fixture
def story(memory):
    # By the fixed rules its two Dana Whitfields stay apart, which leaves a pair to review.
    memory.client.create_domain(memory.domain, matching="rules")
    memory.add(*STORY)
    return memory


@pytest.fixture
def own_url(deployment):
    """An API on a database of its own, where a test may make keys. No worker runs."""
    with served(deployment.store) as url:
        yield url


@pytest.fixture
def own_api(own_url):
    with client_of(own_url) as client:
        yield client
