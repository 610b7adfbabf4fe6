"""The task that makes batches and looks after them. Workers that extract run it when it is due."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from epigraph.errors import Busy, Unavailable
from epigraph.extraction.chat import OpenAIExtractor
from epigraph.pipeline.batch_api import pacing
from epigraph.pipeline.batch_api.steps import Steps
from epigraph.pipeline.batches import LOCK_SECONDS
from epigraph.pipeline.runtime import Runtime
from epigraph.providers.base import ProviderError, Rejected, Suspended
from epigraph.providers.openai_batches import server_of
from epigraph.storage import batch_imports, batches, parking
from epigraph.storage.batch_imports import BatchImport
from epigraph.storage.batches import TASK, LeaseLost
from epigraph.storage.database import Transaction

log = logging.getLogger("epigraph")


def is_due(runtime: Runtime, tx: Transaction) -> bool:
    if runtime.extractor is None:
        return False
    if TASK in runtime.pauses.notices and not batch_imports.is_busy(tx):
        runtime.pauses.notices.pop(TASK, None)
    return batch_imports.is_due(tx, runtime.claimant, server_of(runtime.settings))


def run(runtime: Runtime) -> None:
    # The two take turns, so that neither starves the other.
    while not runtime.stopping.is_set() and (_resume_batch(runtime) | _begin_batch(runtime)):
        pass


def _resume_batch(runtime: Runtime) -> bool:
    settings = runtime.settings
    with runtime.store.transaction() as tx:
        batch = batches.claim(tx, runtime.id, server_of(settings), settings.batch_poll_seconds)
    if batch:
        with _reporting(runtime):
            Steps(runtime, batch).resume()
    return batch is not None


def _begin_batch(runtime: Runtime) -> bool:
    with runtime.store.transaction() as tx:
        source = batch_imports.claim(tx, runtime.claimant, runtime.settings.batch_poll_seconds)
        if source is None:
            return False
        has_unsent = bool(parking.unsent(tx, source.domain_id, source.import_id, limit=1))
        # The row is locked, so whoever parks more makes it due after this.
        if not (has_unsent or parking.has_any(tx, source.domain_id, source.import_id)):
            batch_imports.update(tx, source, None)
    if has_unsent:
        with _reporting(runtime):
            _submit(runtime, source)
    return True


def _submit(runtime: Runtime, source: BatchImport) -> None:
    extractor, settings = runtime.extractor, runtime.settings
    try:
        if not isinstance(extractor, OpenAIExtractor):
            raise Rejected("the local extractor has no Batch API")
        runtime.batch_api.check()
    except ProviderError as error:
        with runtime.store.transaction(lock_seconds=LOCK_SECONDS) as tx:
            pacing.note_failure(tx, settings, source.import_id, error)
        runtime.store.broker.wake("extract")
        raise
    with runtime.store.transaction(lock_seconds=LOCK_SECONDS) as tx:
        batch = batches.create(
            tx,
            settings.batch_poll_seconds,
            import_id=source.import_id,
            domain_id=source.domain_id,
            server=server_of(settings),
            extractor=extractor.name,
            prompt_version=extractor.prompt_version,
            worker_id=runtime.id,
        )
    if batch:
        Steps(runtime, batch).submit(extractor, source)


@contextmanager
def _reporting(runtime: Runtime) -> Iterator[None]:
    """One batch's trouble does not hold up the others. It is taken up again when next due."""
    try:
        yield
    except Suspended as error:
        if runtime.pauses.notices.get(TASK) != str(error):
            log.error("%s is paused: %s", TASK, error, extra={"stage": TASK})
        runtime.pauses.notices[TASK] = str(error)
    except (ProviderError, LeaseLost, Busy) as error:
        log.warning("%s", error, extra={"stage": TASK})
    except Unavailable:
        raise
    except Exception:
        log.exception("a batch failed", extra={"stage": TASK})
    else:
        runtime.pauses.notices.pop(TASK, None)
