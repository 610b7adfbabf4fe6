"""Embed: gives vectors to episodes' chunks, entities and facts, and to what the backlog lists."""

import logging
from collections.abc import Sequence
from functools import partial

from epigraph.errors import NotFound
from epigraph.pipeline import batches
from epigraph.pipeline.runtime import Runtime
from epigraph.pipeline.vectors import Wanted, vectorise
from epigraph.providers.base import ProviderError, RateLimited, Suspended
from epigraph.storage import ledger, vector_backlog
from epigraph.storage.database import Transaction
from epigraph.storage.ledger import Job, Spending

log = logging.getLogger("epigraph")

_BACKLOG_STEP = 256
_BACKLOG_RETRY_SECONDS = 10


def run(runtime: Runtime) -> None:
    """Episodes come first, and the backlog is worked off between them."""
    batches.drain(runtime, "embed", partial(embed, runtime))
    while _work_off_backlog(runtime):
        batches.drain(runtime, "embed", partial(embed, runtime))
    if not runtime.is_paused("embed"):
        runtime.notices.pop("embed", None)


def embed(runtime: Runtime, jobs: Sequence[Job]) -> None:
    tokens = 0
    if runtime.embedder is not None:
        with runtime.store.transaction() as tx:
            wanted = _wanted(tx, jobs)
        tokens = vectorise(runtime, runtime.embedder, jobs[0].domain_id, wanted)
    with runtime.store.transaction() as tx:
        held = ledger.hold(tx, jobs)
        ledger.advance(tx, held)
        # Episodes share entities and facts, so they share the cost evenly.
        share, rest = divmod(tokens, len(held) or 1)
        ledger.attribute(
            tx,
            {
                job.episode_id: Spending(embedding_tokens=share + (number < rest))
                for number, job in enumerate(held)
                if tokens
            },
        )


def _wanted(tx: Transaction, jobs: Sequence[Job]) -> Wanted:
    live = "episode_id = ANY(%(episodes)s::bigint[]) AND state = 'live'"
    chunks, entities, facts = tx.one(
        f"""SELECT
        ARRAY(SELECT id FROM epigraph.chunks WHERE version_id = ANY(%(versions)s::bigint[])),
        ARRAY(SELECT DISTINCT entity_id FROM epigraph.episode_entity_mentions WHERE {live}),
        ARRAY(SELECT DISTINCT fact_id FROM epigraph.episode_relationship_mentions WHERE {live})""",
        versions=[job.version_id for job in jobs],
        episodes=[job.episode_id for job in jobs],
    )
    return {"chunk": set(chunks), "entity": set(entities) - {None}, "fact": set(facts) - {None}}


def _work_off_backlog(runtime: Runtime) -> bool:
    """One step. False if there was nothing to do."""
    embedder, store = runtime.embedder, runtime.store
    if embedder is None or runtime.stopping.is_set() or runtime.is_paused("embed"):
        return False
    with store.transaction() as tx:
        domain_id = vector_backlog.due_domain(tx, embedder.name)
        if domain_id is None:
            return False
        wanted = vector_backlog.reserve(tx, domain_id, _BACKLOG_STEP, _BACKLOG_RETRY_SECONDS)
    try:
        vectorise(runtime, embedder, domain_id, wanted)
    except (RateLimited, Suspended) as error:
        batches.hold_off(runtime, "embed", error)
    except (ProviderError, NotFound) as error:
        log.warning("embedding failed", extra={"stage": "embed", "error": type(error).__name__})
        runtime.notices["embed"] = str(error)
        runtime.pause("embed", runtime.settings.retry_seconds)
    vector_backlog.drop_replaced_space(store, domain_id)
    return any(wanted.values())
