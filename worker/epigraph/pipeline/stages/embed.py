"""Embed: gives vectors to episodes' chunks, entities and facts, and to what the backlog lists."""

import logging
from collections import Counter
from collections.abc import Sequence
from functools import partial

from epigraph.errors import Busy
from epigraph.pipeline import batches
from epigraph.pipeline.runtime import Runtime
from epigraph.pipeline.vectors import LOCK_SECONDS, shares, vectorise
from epigraph.providers.base import Embedder, ProviderError, RateLimited, Suspended
from epigraph.storage import ledger, vector_backlog, vectors
from epigraph.storage.ledger import Job, by_domain
from epigraph.storage.results import Spending
from epigraph.storage.vectors import Item

log = logging.getLogger("epigraph")

_BACKLOG_STEP = 256
_BACKLOG_DOMAINS = 64
_BACKLOG_RETRY_SECONDS = 10


def run(runtime: Runtime) -> None:
    """Episodes come first, and the backlog is worked off between them."""
    batches.drain(runtime, "embed", partial(embed, runtime))
    while _work_off_backlog(runtime):
        batches.drain(runtime, "embed", partial(embed, runtime))
    runtime.pauses.clear_notice("embed")


def embed(runtime: Runtime, jobs: Sequence[Job]) -> None:
    tokens: Counter[int] = Counter()
    if runtime.embedder is not None:
        with runtime.store.transaction() as tx:
            episode_ids, version_ids = [j.episode_id for j in jobs], [j.version_id for j in jobs]
            items = vectors.items_of(tx, episode_ids, version_ids)
        tokens = vectorise(runtime, runtime.embedder, items)
    with runtime.store.transaction(lock_seconds=batches.LOCK_SECONDS) as tx:
        held = ledger.hold(tx, jobs)
        ledger.advance(tx, held)
        # A domain's episodes share entities and facts, so they share the cost evenly.
        spent = {
            job.episode_id: Spending(embedding_tokens=share)
            for domain_id, own in by_domain(held).items()
            for job, share in zip(own, shares(tokens[domain_id], [1] * len(own)), strict=True)
            if share
        }
        ledger.attribute(tx, spent)
    runtime.pauses.clear_notice("embed")
    runtime.pauses.stop_skipping("embed", {job.domain_id for job in jobs})


def _work_off_backlog(runtime: Runtime) -> bool:
    """One step. False if there was nothing to do."""
    embedder, pauses = runtime.embedder, runtime.pauses
    if embedder is None or runtime.stopping.is_set() or pauses.is_paused("embed"):
        return False
    with runtime.store.transaction() as tx:
        skipped = pauses.skipped_domains("embed")
        due = vector_backlog.due_domains(tx, embedder.name, _BACKLOG_DOMAINS, skipped)
        each = _BACKLOG_STEP // max(len(due), 1)
        items = vector_backlog.reserve(tx, due, each, _BACKLOG_RETRY_SECONDS) if due else []
        replaced = None if items else vector_backlog.replaced_space(tx)
    if replaced:
        with runtime.store.transaction(lock_seconds=batches.LOCK_SECONDS) as tx:
            vector_backlog.drop_replaced_space(tx, replaced)
        runtime.indexer.request()
    elif items:
        _embed_reserved(runtime, embedder, items)
    return bool(items or replaced)


def _embed_reserved(runtime: Runtime, embedder: Embedder, items: list[Item]) -> None:
    """What fails here stays in the backlog, and is due again once its reservation ends."""
    try:
        vectorise(runtime, embedder, items)
        with runtime.store.transaction(lock_seconds=LOCK_SECONDS) as tx:
            # Some are gone, and some had a vector. One whose text has changed stays.
            steady = set(items) - vectors.hold(tx, items)
            vector_backlog.remove(tx, steady - {each.item for each in vectors.lacking(tx, steady)})
    except (RateLimited, Suspended) as error:
        runtime.pauses.back_off("embed", error)
    except (ProviderError, Busy) as error:
        domain_ids = sorted({item.domain_id for item in items})
        if lower := set(domain_ids[: len(domain_ids) // 2]):
            _embed_reserved(runtime, embedder, [i for i in items if i.domain_id in lower])
            _embed_reserved(runtime, embedder, [i for i in items if i.domain_id not in lower])
            return
        runtime.pauses.skip_domains("embed", domain_ids)
        if isinstance(error, ProviderError):
            log.warning("embedding failed", extra={"stage": "embed", "error": type(error).__name__})
            runtime.pauses.notices["embed"] = str(error)
            runtime.pauses.pause("embed", runtime.settings.retry_seconds)
