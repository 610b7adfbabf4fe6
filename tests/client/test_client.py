import asyncio
import inspect
import os
import subprocess
import sys
import threading
from unittest import mock

import pytest
from sqlalchemy import create_engine, text
from sqlalchemy.ext.asyncio import AsyncSession, create_async_engine
from sqlalchemy.orm import Session

from epigraph import AsyncClient, Client, InvalidInput, NotFound

JOB = {"id": "job", "facts": [{"source": "Odile Varga", "relation": "WORKS_AT", "target": "Kiln"}]}


@pytest.fixture
def engine(memory):
    engine = create_engine(memory.store.database.engine.url)
    yield engine
    engine.dispose()


@pytest.fixture
def client(memory):
    with mock.patch.dict(os.environ, memory.env):
        return AsyncClient()


def ids_in(memory):
    return [each["id"] for each in memory.export()["episodes"]]


@pytest.mark.parametrize("opened", [lambda engine: engine.connect(), Session])
def test_an_episode_exists_only_if_the_producer_commits(memory, engine, opened):
    with opened(engine) as own:
        memory.client.add({**JOB, "id": "rolled back"}, connection=own)
        own.rollback()
        memory.client.add(JOB, connection=own)
        assert ids_in(memory) == []
        own.commit()
    memory.settle()

    assert ids_in(memory) == ["job"]
    assert memory.client.episode("job")["state"] == "done"


def test_the_producers_transaction_is_left_as_it_was(memory, engine):
    settings = text("SELECT array_agg(setting ORDER BY name) FROM pg_settings WHERE name !~ '[.]'")
    with engine.begin() as own:
        before = own.scalar(settings)
        with pytest.raises(InvalidInput, match="occurred_at"):
            memory.client.add({**JOB, "occurred_at": "soon"}, connection=own)
        with own.begin_nested() as savepoint:
            memory.client.add({**JOB, "id": "undone"}, connection=own)
            savepoint.rollback()
        memory.client.add(JOB, connection=own)
        assert own.scalar(settings) == before

    assert ids_in(memory) == ["job"]


def test_an_asyncio_producer_can_use_its_own_transaction(memory, client):
    async def produce():
        engine = create_async_engine(memory.store.database.engine.url)
        async with client, AsyncSession(engine) as own:
            await own.run_sync(lambda sync: client.sync.add({**JOB, "id": "no"}, connection=sync))
            await own.rollback()
            await own.run_sync(lambda sync: client.sync.add(JOB, connection=sync))
            await own.commit()
        await engine.dispose()

    asyncio.run(produce())
    assert ids_in(memory) == ["job"]


def test_calls_run_side_by_side_and_leave_the_loop_free(client, provider):
    released = threading.Event()

    def hold(request):
        released.wait(60)

    provider.intercept = hold

    async def use():
        async with client:
            await client.add({"id": "slow", "content": "The model holds this one up."})
            waiting = asyncio.create_task(client.wait("slow"))
            added = await asyncio.gather(*(client.add({**JOB, "id": str(n)}) for n in range(30)))
            assert not waiting.done()
            released.set()
            await waiting
            await client.wait()
            with pytest.raises(NotFound):
                await client.facts("Nobody")
            return added, await client.facts("Odile Varga")

    added, found = asyncio.run(use())
    assert [len(fact.episodes) for fact in found.facts] == [len(added)] == [30]


def test_every_method_is_documented_and_has_its_awaitable_form():
    for name, method in inspect.getmembers(Client, inspect.isfunction):
        if not name.startswith("_"):
            assert method.__doc__, name
            if inspect.isgeneratorfunction(method):
                assert inspect.isasyncgenfunction(getattr(AsyncClient, name)), name
                continue
            assert inspect.iscoroutinefunction(getattr(AsyncClient, name)), name
            assert getattr(AsyncClient, name).__wrapped__ is method


def test_importing_the_clients_loads_nothing_heavy():
    code = "import sys; from epigraph import AsyncClient, Client; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()

    assert not {"sqlalchemy", "pydantic", "celery", "openai", "spacy", "mcp"} & set(loaded)
