import psycopg
import pytest

from tests.release import story
from tests.support.deployment import Deployment
from tests.support.memory import Memory


@pytest.fixture
def upgraded(servers_home, provider):
    """The release's database, migrated by today's code. No worker runs until one is started."""
    story.script(provider, [story.FAILED, story.QUEUED[0]])
    deployment = Deployment(servers_home, provider, redis_number=2, is_migrated=False)
    try:
        url = deployment.env["DATABASE_URL"].replace("+psycopg://", "://")
        with psycopg.connect(url) as connection:
            connection.execute((story.DATA / "database.sql").read_bytes())
        deployment.memory = Memory(deployment.store, story.DOMAIN)
        assert deployment.memory.json("migrate")["before"] == "0004"
        yield deployment
    finally:
        deployment.close()
