"""Takes one batch through its states, from its upload to the deletion of its files."""

import logging
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from datetime import UTC, datetime, timedelta
from tempfile import TemporaryFile
from typing import Any

from epigraph.errors import NotFound, Unavailable
from epigraph.extraction.chat import OpenAIExtractor
from epigraph.pipeline.batch_api import pacing, results
from epigraph.pipeline.batch_api.requests import BatchFile
from epigraph.pipeline.batches import LOCK_SECONDS
from epigraph.pipeline.runtime import Runtime
from epigraph.providers.base import ProviderError, Rejected, Suspended
from epigraph.providers.openai_batches import Missing, NoRoom, RemoteBatch
from epigraph.storage import batch_requests, batches, parking
from epigraph.storage.batch_imports import BatchImport
from epigraph.storage.batches import Batch, LeaseLost
from epigraph.storage.database import Transaction

log = logging.getLogger("epigraph")

# The provider promises an end within a day. After this, the episodes wait no longer.
_PATIENCE = timedelta(hours=48)


class Steps:
    """For a batch that this worker has claimed. `batch` follows its row."""

    def __init__(self, runtime: Runtime, batch: Batch) -> None:
        self._runtime, self._api, self.batch = runtime, runtime.batch_api, batch

    def submit(self, extractor: OpenAIExtractor, source: BatchImport) -> None:
        """Only the worker that made the row does this, and only once."""
        with self._claimed():
            try:
                self._submit(extractor, source)
            except ProviderError as error:
                if self.batch.state == "uploading" or isinstance(
                    error, Rejected | NoRoom | Suspended
                ):
                    self._end(error)
                else:
                    self._update(error=str(error))  # The provider may have made it all the same.
                raise

    def resume(self) -> None:
        """Goes on from the recorded state, as far as the provider allows for now."""
        with self._claimed():
            try:
                self._resume()
            except ProviderError as error:
                self._update(error=str(error))
                raise
            finally:
                self._stop_waiting_if_overdue()

    def _resume(self) -> None:
        if self.batch.state == "uploading":
            self._end(ProviderError("a worker stopped while it uploaded a batch"))
        if self.batch.state == "submitting":
            self._recover()
        if self.batch.state == "submitted":
            self._poll()
        if self.batch.state == "deleting":
            self._delete_files()

    @contextmanager
    def _claimed(self) -> Iterator[None]:
        try:
            yield
        finally:
            with self._transaction() as tx:
                batches.release(tx, self.batch)

    def _transaction(self) -> AbstractContextManager[Transaction]:
        return self._runtime.store.transaction(lock_seconds=LOCK_SECONDS)

    def _update(self, **changes: Any) -> None:
        with self._transaction() as tx:
            self.batch = batches.update(tx, self.batch, **changes)

    def _submit(self, extractor: OpenAIExtractor, source: BatchImport) -> None:
        # The file has no name, so a crash leaves no text on this machine.
        with TemporaryFile() as file:
            with suppress(NotFound):  # The domain was deleted, which has recalled the batch.
                self.batch = BatchFile(self._runtime, extractor, file).fill(self.batch, source)
            if self.batch.is_recalled or not self.batch.requests or self._runtime.stopping.is_set():
                self._end(None)
                self._close()
                return
            file_id = self._api.upload(self.batch.file_name, file)
        try:
            self._update(state="submitting", input_file_id=file_id)
        except (LeaseLost, Unavailable):
            self._api.delete(file_id)  # Whoever took over may have looked before it was there.
            raise
        if self.batch.is_recalled:
            self._end(None)
            self._delete_files()
        else:
            self._note(self._api.submit(file_id, self.batch.token))

    def _note(self, remote: RemoteBatch) -> None:
        self._update(
            state="submitted",
            provider_id=remote.id,
            status=remote.status,
            completed=remote.completed,
            failed=remote.failed,
            result_file_ids=remote.result_file_ids,
            error=None,
        )

    def _recover(self) -> None:
        """The request to make the batch may have arrived, or may still.

        It is never sent again. If no batch is found, the file is deleted, so that none can be made
        of it any more. If the next look finds none either, the episodes go in a new one.
        """
        batch = self.batch
        if remote := self._api.find(batch.token, batch.input_file_id, batch.created_at):
            self._note(remote)
        elif batch.input_file_id:
            self._delete_input()
        else:
            self._end(ProviderError(batch.error or "a worker stopped while it submitted a batch"))

    def _poll(self) -> None:
        with self._transaction() as tx:
            if not (self.batch.is_recalled or batch_requests.is_awaited(tx, self.batch.id)):
                self.batch = batches.update(tx, self.batch, is_recalled=True)
        try:
            remote = self._api.retrieve(str(self.batch.provider_id))
            if self.batch.is_recalled and remote.status in ("validating", "in_progress"):
                remote = self._api.cancel(remote.id)
        except Missing:
            self._end(None, "the provider has lost the batch")
            return
        finally:
            if self.batch.is_recalled:
                self._delete_input()
        self._note(remote)
        if not remote.is_over:
            return
        self._delete_input()
        for file_id in remote.result_file_ids:
            self._read(file_id)
        reason = ", ".join(remote.error_codes) or None
        if remote.found_no_room:
            self._end(NoRoom("the provider's queue has no room for a batch"), reason)
        else:
            self._end(None, reason)

    def _read(self, file_id: str) -> None:
        with TemporaryFile() as file:
            try:
                self._api.download(file_id, file)
            except Missing:
                log.warning("a result file of batch %d is gone", self.batch.id)
                return
            self.batch = results.store_all(self._runtime.store, self.batch, file)

    def _end(self, failure: ProviderError | None, reason: str | None = None) -> None:
        """Sends each episode on: to `resolve`, to an ordinary call, or to another batch."""
        with self._transaction() as tx:
            episodes = batch_requests.episodes(tx, self.batch.id)
            held = parking.hold(tx, [each.id for each in episodes])
            batch_requests.delete(tx, self.batch.id)
            batch = batches.update(tx, self.batch, state="deleting", error=reason)
            own = [each for each in episodes if held.get(each.id) == each.version_id]
            parking.unpark(tx, [e.id for e in own if e.is_answered and not e.has_more], "resolve")
            if batch.provider_id and not (failure or batch.is_recalled):
                parking.unpark(tx, [each.id for each in own if not each.is_answered], "extract")
            if batch.is_recalled and not (failure or batch.stored):
                failure = ProviderError("a batch was cancelled before it had a reply")
            if failure:
                pacing.note_failure(tx, self._runtime.settings, batch.import_id, failure, batch)
            elif batch.provider_id:
                pacing.note_progress(tx, batch.import_id)
        self.batch = batch
        self._runtime.store.broker.wake("extract", "resolve")

    def _stop_waiting_if_overdue(self) -> None:
        """The next poll then finds the batch unwanted, and cancels it."""
        if datetime.now(UTC) - self.batch.created_at > _PATIENCE:
            with self._transaction() as tx:
                episodes = batch_requests.episodes(tx, self.batch.id)
                parking.unpark(tx, [each.id for each in episodes], "extract")

    def _delete_input(self) -> None:
        if self.batch.input_file_id:
            self._api.delete(self.batch.input_file_id)
            self._update(input_file_id=None)

    def _delete_files(self) -> None:
        batch = self.batch
        # An upload that was cut off has left no id.
        unknown = [] if batch.provider_id else self._api.files_named(batch.file_name)
        for file_id in filter(None, (batch.input_file_id, *batch.result_file_ids, *unknown)):
            self._api.delete(file_id)
        self._close()

    def _close(self) -> None:
        with self._transaction() as tx:
            batches.close(tx, self.batch)
