"""One run of `epigraph ingest`: reading, enqueueing, waiting and the summary."""

import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path

import typer

from epigraph import interchange
from epigraph.cli.batch_files import delete_recalled
from epigraph.cli.common import counted, domain_name, emit, say, warn
from epigraph.cli.progress import Bar, describe, trouble_in, watch
from epigraph.cli.status import money, usage_line
from epigraph.intake.batch_views import batch_progress
from epigraph.intake.cost import cost_of
from epigraph.intake.estimate import estimate
from epigraph.intake.ingest import Ingestion, admitted_batches, checked_batches
from epigraph.intake.models import describe_models
from epigraph.intake.progress import EpisodeSet, progress
from epigraph.intake.results import Progress
from epigraph.pipeline.fleet.embedded import working
from epigraph.readers import Omission, Problem, ReadOptions, Record, read
from epigraph.readers.archives import Archive
from epigraph.readers.results import OMISSIONS
from epigraph.storage import domains
from epigraph.storage.results import Spending
from epigraph.storage.store import Store

_PROBLEMS_SHOWN = 100
_FAILURES_SHOWN = 10
_OUTCOMES = ("new", "updated", "unchanged", "forgotten")
_INTERRUPTED = 130


class Run:
    def __init__(
        self,
        store: Store,
        given_domain: str | None,
        paths: Sequence[str],
        options: ReadOptions,
        as_json: bool,
        *,
        uses_batch_api: bool,
    ) -> None:
        self._uses_batch_api = uses_batch_api
        self._store, self._paths, self._options, self._as_json = store, paths, options, as_json
        self._given_domain = given_domain or store.settings.domain
        self._domain = domain_name(store, given_domain)
        self._problems: list[Problem] = []
        self._refused = 0
        self._skipped: Counter[str] = Counter()
        self._left_out: Counter[str] = Counter()
        # By domain, the episodes that archives brought.
        self._archived: dict[str, set[str]] = defaultdict(set)
        self._outcomes: Counter[str] = Counter()
        with store.transaction():
            pass  # Fails now, not after a long read, if the database is out of reach.

    def estimate(self) -> bool:
        items = self._items(lambda archive: warn(f"{archive.entry.name}: not estimated"))
        batches = admitted_batches(self._store, self._domain, checked_batches(items, self._note))
        found = estimate(self._store, self._domain, batches)
        sent = Spending(input_tokens=found.input_tokens, embedding_tokens=found.embedding_tokens)
        if self._uses_batch_api:
            sent = sent._replace(batch_input_tokens=sent.input_tokens)
        cost = cost_of(sent, self._store.settings)
        self._warn_of_the_rest()
        if self._as_json:
            emit(
                {
                    **vars(found),
                    "cost": cost,
                    "refused": self._refused,
                    "left_out": dict(self._left_out),
                    "problems": self._problems,
                }
            )
        else:
            say(f"Would add {counted(found.episodes, 'episode')}; {found.unchanged:,} unchanged.")
            self._say_what_was_left_out()
            say(
                f"With a hosted model: {counted(found.calls, 'call')} of about "
                f"{found.input_tokens:,} tokens in all, plus the replies, and about "
                f"{found.embedding_tokens:,} tokens to embed the text."
            )
            if cost is not None:
                say(f"That would cost about {money(cost)}, plus the replies.")
        return not self._refused

    def ingest(self, wait: bool) -> bool:
        name = ", ".join(Path(path).name or path for path in self._paths)
        ingestion = Ingestion(
            self._store, self._domain, name, self._note, uses_batch_api=self._uses_batch_api
        )
        try:
            with ExitStack() as stack:
                self._enqueue(ingestion, stack if wait else None)
                scopes = [(domain, EpisodeSet(ids)) for domain, ids in self._archived.items()]
                if ingestion.import_id is not None:
                    scopes.append((self._domain, EpisodeSet(import_id=ingestion.import_id)))
                results = [self._result(domain, scope, wait) for domain, scope in scopes]
        except KeyboardInterrupt:
            warn("Stopped. What was read is kept: run the same command to go on.")
            raise typer.Exit(_INTERRUPTED) from None
        self._outcomes += ingestion.outcomes
        self._left_out += Counter(forgotten_messages=ingestion.forgotten_messages)
        self._summarise(ingestion.import_id, results, wait)
        self._warn_of_batch_error(ingestion.import_id)
        if wait:
            delete_recalled(self._store)
        troubles = [trouble_in(each) for each in results if wait]
        for trouble in filter(None, troubles):
            warn(f"epigraph: {trouble}")
        return not (self._refused or any(troubles))

    def _enqueue(self, ingestion: Ingestion, stack: ExitStack | None) -> None:
        is_working = False

        def start_workers() -> None:
            nonlocal is_working
            if stack and not is_working and (ingestion.import_id is not None or self._archived):
                is_working = True
                if self._store.settings.is_embedded:
                    written = [self._domain] * (ingestion.import_id is not None)
                    lines = (describe_models(self._store, d) for d in (*written, *self._archived))
                    for line in dict.fromkeys(lines):
                        warn(line)
                stack.enter_context(working(self._store, is_busy=True))

        def on_batch() -> None:
            bar.set("Reading", ingestion.outcomes.total())
            start_workers()

        # Each time Postgres answered, the writing thread would wait 5 ms for the reading one.
        sys.setswitchinterval(0.0005)
        with Bar().shown() as bar:
            ingestion.enqueue(self._items(self._load), on_batch)
        start_workers()
        self._warn_of_the_rest()

    def _items(self, on_archive: Callable[[Archive], None]) -> Iterator[Record | Problem]:
        def skip(name: str) -> None:
            self._skipped[name if len(self._skipped) < 3 else "..."] += 1

        def omit(omission: Omission) -> None:
            self._left_out[omission.reason] += omission.count

        for path in self._paths:
            yield from read(path, self._options, skip, on_archive, omit)

    def _load(self, archive: Archive) -> None:
        loaded = interchange.load_archive(self._store, self._given_domain, archive)
        for problem in loaded.problems:
            self._note(problem)
        for domain, receipts in loaded.receipts.items():
            self._outcomes.update(receipt.outcome for receipt in receipts)
            self._archived[domain].update(receipt.id for receipt in receipts)

    def _note(self, problem: Problem) -> None:
        self._refused += 1
        if self._refused <= _PROBLEMS_SHOWN:
            self._problems.append(problem)
            warn(problem)

    def _warn_of_the_rest(self) -> None:
        if self._refused > _PROBLEMS_SHOWN:
            warn(f"... and {self._refused - _PROBLEMS_SHOWN:,} more were refused.")
        if self._skipped:
            files = counted(self._skipped.total(), "file")
            warn(
                f"Skipped {files}, empty or not of a kind that is read: {', '.join(self._skipped)}"
            )

    def _result(self, domain: str, scope: EpisodeSet, wait: bool) -> Progress:
        if wait:
            return watch(self._store, domain, scope)
        with self._store.transaction() as tx:
            found = domains.find_or_empty(tx, domain)
        return progress(self._store, found, scope)

    def _summarise(self, import_id: int | None, results: Sequence[Progress], wait: bool) -> None:
        states = ("queued", "running", "done", "failed")
        counts = {state: sum(getattr(r.episodes, state) for r in results) for state in states}
        usage = Spending(*map(sum, zip(*(result.usage for result in results), strict=True)))
        cost = cost_of(usage, self._store.settings)
        failures = [failure for result in results for failure in result.failures]
        outcomes = {outcome: self._outcomes[outcome] for outcome in _OUTCOMES}
        if self._as_json:
            emit(
                {
                    "domain": self._domain,
                    "import": None if import_id is None else str(import_id),
                    **outcomes,
                    "refused": self._refused,
                    "left_out": dict(self._left_out),
                    "episodes": counts,
                    "usage": usage,
                    "cost": cost,
                    "problems": self._problems,
                    "failures": failures,
                }
            )
            return
        into = ", ".join(self._archived) if self._archived and not import_id else self._domain
        read_as = _listed({**outcomes, "refused": self._refused}) or "no episodes"
        say(f"Read into {into}{f' as import {import_id}' if import_id else ''}: {read_as}.")
        self._say_what_was_left_out()
        if any(counts.values()):
            say(f"Episodes: {_listed(counts)}.")
        if any(usage):
            say(usage_line(usage, cost))
        for failure in failures[:_FAILURES_SHOWN]:
            say(f"Failed: {describe(failure)}")
        if not wait and counts["queued"] and self._store.settings.is_embedded:
            warn("They are processed while `epigraph worker` runs.")

    def _warn_of_batch_error(self, import_id: int | None) -> None:
        if self._uses_batch_api and import_id is not None:
            with self._store.transaction(snapshot=True) as tx:
                found = batch_progress(tx, import_id)
            if found and found.error:
                warn(f"Batch API: {found.error}.")

    def _say_what_was_left_out(self) -> None:
        found = [counted(count, *OMISSIONS[why]) for why, count in self._left_out.most_common()]
        if found:
            say(f"Left out: {', '.join(found)}.")


def _listed(counts: dict[str, int]) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in counts.items() if count)
