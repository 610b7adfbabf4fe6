"""Checks each server and model with one small real call, and says what to change."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial

from epigraph.errors import EpigraphError, Misconfigured, Unavailable
from epigraph.extraction.choice import extractor_for
from epigraph.model.chunks import Chunk, Turn
from epigraph.model.domain_settings import DomainSettings
from epigraph.providers.base import (
    ProviderError,
    RateLimited,
    Rejected,
    ServerError,
    Suspended,
    TimedOut,
    TooLong,
)
from epigraph.providers.choice import embedder_for
from epigraph.providers.openai_api import OpenAIApi
from epigraph.settings import Settings
from epigraph.storage import schema, vectors
from epigraph.storage.store import Store

_SENTENCE = "Odile Varga works at Fenwick Looms."
# The first that fits an error is added to it. `{0}` is the variable that names the model.
_ADVICE: dict[type[ProviderError], str] = {
    Suspended: "",  # Its message has the advice.
    TimedOut: "Raise EPIGRAPH_LLM_TIMEOUT_SECONDS, or set {0} to a quicker model.",
    ServerError: "Check that the server is running, and OPENAI_BASE_URL: most end in /v1.",
    RateLimited: "Try again then, or raise the account's limits.",
    TooLong: "Give the model a larger context window.",
    Rejected: "Check that {0} names a model of the right kind.",
    ProviderError: "Set {0} to a model that can do this.",
}


@dataclass(frozen=True, slots=True)
class Check:
    name: str
    ok: bool
    detail: str


def diagnose(settings: Settings) -> Iterator[Check]:
    """One check's failure does not keep the others from being made."""
    try:
        store = Store(settings, "epigraph doctor")
    except EpigraphError as error:
        yield Check("Servers", False, str(error))
    else:
        with store:
            yield (postgres := _check("Postgres", partial(_postgres, store)))
            if postgres.ok:
                yield _check("pgvector", partial(_pgvector, store))
            yield _check("Redis", partial(_redis, store))
    yield _check("Extractor", partial(_extractor, settings), "EPIGRAPH_MODEL")
    yield _check("Embedder", partial(_embedder, settings), "EPIGRAPH_EMBEDDING_MODEL")


def _check(name: str, call: Callable[[], str], variable: str = "") -> Check:
    try:
        return Check(name, True, call())
    except ProviderError as error:
        advice = next(text for kind, text in _ADVICE.items() if isinstance(error, kind))
        return Check(name, False, f"{str(error).rstrip('.')}. {advice.format(variable)}".strip())
    except EpigraphError as error:
        return Check(name, False, str(error))


def _postgres(store: Store) -> str:
    try:
        with store.database.transaction() as tx:
            server = schema.check_server(tx)
            schema.require_current(tx)
    except Unavailable as error:
        raise Unavailable(f"{error}. Check DATABASE_URL.") from None
    return f"{server.postgres}, with this release's schema"


def _pgvector(store: Store) -> str:
    with store.transaction() as tx:
        version = schema.check_server(tx).pgvector
        if not vectors.can_measure(tx):
            raise Misconfigured("this role cannot use pgvector: grant it USAGE on that schema")
    return str(version)


def _redis(store: Store) -> str:
    if failure := store.broker.failure():
        raise Unavailable(f"{failure.rstrip('.')}. Check REDIS_URL.")
    return "answers"


def _extractor(settings: Settings) -> str:
    api, began = OpenAIApi(settings), time.monotonic()
    extractor = extractor_for(settings, api)
    chunk = Chunk((Turn(_SENTENCE, datetime.now(UTC), None, 0),))
    found = extractor.extract(chunk, DomainSettings().vocabulary).extraction
    if not found.facts:
        raise ProviderError(f"{extractor.name} found no fact in a sentence that states one")
    return f"{extractor.name} found a fact in {time.monotonic() - began:.1f} s{_fallbacks(api)}"


def _embedder(settings: Settings) -> str:
    api, began = OpenAIApi(settings), time.monotonic()
    if (embedder := embedder_for(settings, api)) is None:
        return "none, so search uses words and the graph only"
    [vector] = embedder.embed([_SENTENCE]).vectors
    seconds = time.monotonic() - began
    return f"{embedder.name} gave {len(vector):,} dimensions in {seconds:.1f} s{_fallbacks(api)}"


def _fallbacks(api: OpenAIApi) -> str:
    names = " and ".join(sorted(each.name for each in api.fallbacks))
    return f"; requests go {names}" if names else ""
