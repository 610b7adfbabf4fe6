"""Episodes and checks that the tests of curating share."""

import threading
from contextlib import contextmanager

from epigraph.domains.catalog import create_domain
from tests.support.waiting import until

TALLOW = ("Ida Marsh", "LIVES_IN", "Tallow")
BIRCHGATE = ("Ida Marsh", "LIVES_IN", "Birchgate")


def states(key, fact, at="2024-01-01", **fields):
    """An episode that supplies one fact about a person and a place."""
    source, relation, target = fact
    return {
        "id": key,
        "occurred_at": at,
        "entities": [{"name": source, "type": "Person"}, {"name": target, "type": "Location"}],
        "facts": [{"source": source, "relation": relation, "target": target}],
        **fields,
    }


def note(key, at="2024-01-01", **fields):
    return {"id": key, "occurred_at": at, "content": f"A note called {key}.", **fields}


def script_homes(provider):
    for fact in (TALLOW, BIRCHGATE):
        entities = [(fact[0], "Person"), (fact[2], "Location")]
        provider.script(f"Ida Marsh lives in {fact[2]}", entities, [fact])


def current(memory):
    return {fact[:3] for fact in memory.facts() if fact[4] is None}


def stored(memory):
    return {episode["id"]: episode for episode in memory.export()["episodes"]}


def show_context(memory):
    """Has the extractor shown one earlier episode of the thread."""
    create_domain(memory.store, memory.domain)
    memory.sql(
        "UPDATE epigraph.domains SET settings = %(settings)s WHERE name = %(name)s",
        settings='{"context_episodes": 1}',
        name=memory.domain,
    )


@contextmanager
def call_held(provider, text):
    """Holds back the reply to a chunk with this text. Yields a function that waits for the call."""
    arrived, released = threading.Event(), threading.Event()

    def hold(request):
        if request.is_chat and text in request.text:
            arrived.set()
            released.wait(60)

    provider.intercept = hold
    try:
        yield lambda: until(arrived.is_set, "the model call")
    finally:
        provider.intercept = None
        released.set()


def tables_holding(memory, word):
    """Looks at every column of every row, in every domain."""
    tables = memory.sql("SELECT tablename FROM pg_tables WHERE schemaname = 'epigraph'")
    query = "SELECT FROM epigraph.{} t WHERE t::text ILIKE %(pattern)s LIMIT 1"
    return {name for (name,) in tables if memory.sql(query.format(name), pattern=f"%{word}%")}


def assert_refused(result, *words):
    assert result.exit_code == 1, result.output
    reason = result.stderr.splitlines()[-1]
    assert reason.startswith("epigraph: ")
    assert all(word in reason for word in words), reason
