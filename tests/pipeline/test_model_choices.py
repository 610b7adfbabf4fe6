"""With the embedded servers, text is read by the models of the command that queued it."""

import pytest

from epigraph.intake.models import describe_models
from epigraph.pipeline.runtime import Runtime
from epigraph.pipeline.stages import contradict, dedupe, embed, extract, promote, resolve
from epigraph.storage import ledger
from epigraph.storage.store import Store
from tests.support.memory import Memory

DIARY = {"id": "diary", "content": "The marmalade recipe stays at home."}
NO_SERVER = {"openai_base_url": None}


@pytest.fixture
def command(deployment):
    """Makes one command's view of the domain, with these settings."""
    stores = []

    def make(**settings):
        stores.append(Store(deployment.store.settings))
        stores[-1].settings = stores[-1].settings.model_copy(
            update={"database_url": None, **settings}
        )
        return Memory(stores[-1], deployment.memory.domain)

    yield make
    for store in stores:
        store.close()


def work(deployment, **settings):
    """Another command's worker, which has the model server, does all that it may."""
    runtime = Runtime(deployment.store.settings.model_copy(update=settings), ledger.STAGES)
    for stage in (extract, resolve, promote, dedupe, contradict, embed):
        stage.run(runtime)
    runtime.store.close()


@pytest.mark.parametrize("embedder", ["local", "none"])
def test_local_text_goes_to_no_server(deployment, provider, command, embedder):
    supplied = DIARY | {"id": "card", "entities": [{"name": "Odile", "type": "Person"}]}
    command(embedder=embedder, **NO_SERVER).enqueue(DIARY, supplied)
    # A later command with the server does not take over what is still queued.
    later = command()
    later.enqueue({"content": "Tea."})
    work(deployment)

    assert provider.chat_calls == provider.embedding_calls == []
    assert later.status().stages["embed"] == 1
    assert "this command has openai:gpt-6-luna" in describe_models(later.store, later.domain)


def test_a_local_worker_leaves_a_servers_text_alone(deployment, provider, command):
    command().enqueue(DIARY)
    work(deployment, **NO_SERVER)
    assert deployment.memory.status().stages["extract"] == 1

    work(deployment)
    assert deployment.memory.status().extractor == "openai:gpt-6-luna"


def test_a_command_waits_for_its_own_worker_beside_anothers(deployment, command):
    local = command(**NO_SERVER)
    local.enqueue(DIARY)
    deployment.start_worker("extract")

    assert [each.is_lasting for each in local.status().blockers] == [False]
    assert [each.is_lasting for each in command().status().blockers] == [True]


def test_a_mistyped_model_does_not_stick(deployment, provider, command):
    command(model="gtp-6-luna").enqueue(DIARY)
    command().enqueue(DIARY)
    work(deployment)
    assert [call.body["model"] for call in provider.chat_calls] == ["gpt-6-luna"]
