"""Fills a batch's file with the chunks that are unread, as far as the limits allow."""

from collections.abc import Sequence
from typing import IO, NamedTuple

from epigraph.errors import Busy
from epigraph.extraction import reading
from epigraph.extraction.chat import OpenAIExtractor
from epigraph.extraction.reading import Unread
from epigraph.extraction.rules.roles import for_extractor
from epigraph.model.text import estimate_tokens
from epigraph.pipeline.replies import LOCK_SECONDS
from epigraph.pipeline.runtime import Runtime
from epigraph.providers.openai_batches import request_line
from epigraph.storage import batch_requests, batches, domains, ledger, parking
from epigraph.storage.batch_imports import BatchImport
from epigraph.storage.batch_requests import Request
from epigraph.storage.batches import REPLY_TOKENS, Batch
from epigraph.storage.database import as_json
from epigraph.storage.domains import Domain
from epigraph.storage.ledger import Job

_PAGE_EPISODES = 250
_NO_LIMIT = 2**62


class _Line(NamedTuple):
    unread: Unread
    number: int
    text: bytes
    tokens: int


class _Entry(NamedTuple):
    """An episode with no lines needs no call, or has a request that no file can hold."""

    job: Job
    lines: list[_Line]
    has_more: bool


class _Room(NamedTuple):
    requests: int
    bytes: int
    tokens: int
    budget: int

    def after(self, line: _Line) -> "_Room":
        return _Room(
            self.requests - 1,
            self.bytes - len(line.text),
            self.tokens - line.tokens,
            self.budget - line.tokens - REPLY_TOKENS,
        )


class BatchFile:
    def __init__(self, runtime: Runtime, extractor: OpenAIExtractor, file: IO[bytes]) -> None:
        self._runtime, self._extractor, self._file = runtime, extractor, file
        self._numbered = 0
        self._is_full = False

    def fill(self, batch: Batch, source: BatchImport) -> Batch:
        """A line is written only once its row is committed, so an erasure finds every line."""
        store, settings = self._runtime.store, self._runtime.settings
        with store.transaction() as tx:
            domain = domains.by_id(tx, source.domain_id)
            used = ledger.spent_by(tx, domain.id).tokens + batches.reserved_by(tx, domain.id)
        budget = domain.settings.token_budget
        self._room = _Room(
            settings.batch_max_requests,
            settings.batch_max_bytes,
            source.token_limit or _NO_LIMIT,
            _NO_LIMIT if budget is None else budget - used,
        )
        self._is_full, after = self._room.budget <= 0, 0
        while not (self._is_full or batch.is_recalled or self._runtime.stopping.is_set()):
            try:
                with store.transaction(lock_seconds=LOCK_SECONDS) as tx:
                    jobs = parking.unsent(tx, domain.id, source.import_id, after, _PAGE_EPISODES)
                    unread = reading.unread(tx, {domain.id: domain}, jobs, self._room.requests + 1)
                if not jobs:
                    break
                entries = (self._entry(domain, job, unread[job.episode_id]) for job in jobs)
                batch = self._record(batch, [each for each in entries if each])
            except Busy:
                break  # The rest go in the next batch.
            after = jobs[-1].episode_id
        return batch

    def _entry(self, domain: Domain, job: Job, chunks: Sequence[Unread]) -> _Entry | None:
        """None if it must wait for the next batch. Only a batch's first episode is ever split."""
        if self._is_full:
            return None
        room, has_more = self._room, len(chunks) > self._room.requests
        lines: list[_Line] = []
        for unread in chunks:
            number = self._numbered + len(lines)
            if (line := self._line(domain, unread, number)) is None:
                continue
            if len(line.text) > self._runtime.settings.batch_max_bytes:
                return _Entry(job, [], False)
            # The first line always goes, or a nearly spent budget would never be spent.
            if number and min(room.after(line)) < 0:
                has_more = True
                break
            room = room.after(line)
            lines.append(line)
        self._is_full = has_more
        if has_more and self._numbered:
            return None
        self._room, self._numbered = room, self._numbered + len(lines)
        return _Entry(job, lines, has_more)

    def _line(self, domain: Domain, unread: Unread, number: int) -> _Line | None:
        if (chunk := for_extractor(unread.chunk, domain.settings)) is None:
            return None
        body = self._runtime.chat_api.as_sent(self._extractor.request(chunk, domain.vocabulary))
        return _Line(unread, number, request_line(number, body), estimate_tokens(as_json(body)))

    def _record(self, batch: Batch, entries: Sequence[_Entry]) -> Batch:
        with self._runtime.store.transaction(lock_seconds=LOCK_SECONDS) as tx:
            void = reading.void_episodes(tx, [line.unread for e in entries for line in e.lines])
            held = parking.hold(tx, {each.job.episode_id for each in entries} - void)
            kept = [e for e in entries if held.get(e.job.episode_id) == e.job.version_id]
            parking.unpark(tx, [each.job.episode_id for each in kept if not each.lines], "extract")
            rows = [_request(entry, line) for entry in kept for line in entry.lines]
            batch_requests.add(tx, batch.id, rows)
            tokens = batch.estimated_tokens + sum(row.estimated_tokens for row in rows)
            requests = batch.requests + len(rows)
            batch = batches.update(tx, batch, requests=requests, estimated_tokens=tokens)
        self._file.writelines(line.text for entry in kept for line in entry.lines)
        return batch


def _request(entry: _Entry, line: _Line) -> Request:
    context = line.unread.context
    return Request(
        number=line.number,
        estimated_tokens=line.tokens,
        episode_id=entry.job.episode_id,
        version_id=entry.job.version_id,
        input_hash=line.unread.input_hash,
        context_hash=context.hash if context else None,
        saw=list(line.unread.saw) or None,
        context_chunk_ids=list(context.chunk_ids) if context else None,
        has_more=entry.has_more,
    )
