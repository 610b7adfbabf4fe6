"""Shows episodes on their way through the pipeline, and says why when they stop."""

import sys
import time
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from typing import TYPE_CHECKING, Annotated

import typer

from epigraph.cli.batch_files import delete_recalled
from epigraph.cli.common import counted, one_line, warn
from epigraph.errors import EpigraphError

if TYPE_CHECKING:
    from epigraph.intake.progress import EpisodeSet
    from epigraph.intake.results import Progress
    from epigraph.storage.results import Failure
    from epigraph.storage.store import Store

WaitOption = Annotated[
    bool | None,
    typer.Option(
        "--wait/--no-wait",
        help="Wait for the workers. Default: only with the embedded servers.",
        show_default=False,
    ),
]

_STILL_SECONDS = 3
_LINE_SECONDS = 5


class Bar:
    """A progress bar on a terminal, and elsewhere a line now and then."""

    def __init__(self) -> None:
        from rich import progress
        from rich.console import Console

        self._bar = progress.Progress(
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.MofNCompleteColumn(),
            progress.TimeRemainingColumn(),
            console=Console(stderr=True),
            transient=True,
            redirect_stdout=False,
        )
        self._task = self._bar.add_task("", total=None)
        self._is_drawn = sys.stderr.isatty()
        self._printed, self._printed_at = "", time.monotonic()

    @contextmanager
    def shown(self) -> Iterator["Bar"]:
        if self._is_drawn:
            with self._bar:
                yield self
        else:
            yield self

    def set(self, doing: str, done: int, total: int | None = None) -> None:
        self._bar.update(self._task, description=doing, completed=done, total=total)
        line = f"{doing}: {done:,}" + ("" if total is None else f" of {total:,}")
        is_due = time.monotonic() - self._printed_at > _LINE_SECONDS
        if not self._is_drawn and is_due and line != self._printed:
            self._printed, self._printed_at = line, time.monotonic()
            warn(line)


def watch(store: "Store", domain: str, scope: "EpisodeSet") -> "Progress":
    """Waits for workers that are already running."""
    from epigraph.intake.wait import wait_for

    said: set[str] = set()
    stages: dict[str, int] = {}
    moved_at = time.monotonic()

    def show(progress: "Progress") -> None:
        nonlocal stages, moved_at
        counts = progress.episodes
        bar.set("Processing", counts.total - counts.unfinished, counts.total)
        if progress.awaiting_batch and "batch" not in said:
            said.add("batch")
            warn(f"{batch_line(progress)} Ctrl-C stops only the waiting.")
        if progress.stages != stages:
            stages, moved_at = progress.stages, time.monotonic()
        if time.monotonic() - moved_at > _STILL_SECONDS:
            # Embedded, lasting blockers end the wait, and the workers are ours to start.
            blockers = [
                each
                for each in progress.blockers
                if each.kind in ("outage", "lock") or not store.settings.is_embedded
            ]
            reasons = [each.reason for each in blockers or progress.retrying[:1]]
            for reason in reasons:
                if (gist := reason.translate(dict.fromkeys(b"0123456789"))) not in said:
                    said.add(gist)
                    warn(f"Waiting: {one_line(reason)}")

    with Bar().shown() as bar:
        return wait_for(store, domain, scope, on_progress=show)


def batch_line(progress: "Progress") -> str:
    waiting = counted(progress.awaiting_batch, "episode")
    return f"Waiting for the Batch API, which can take a day: {waiting}."


def describe(failure: "Failure") -> str:
    return one_line(f"{failure.id} (at {failure.stage}): {failure.reason}")


def trouble_in(progress: "Progress") -> str | None:
    """Why not all is done."""
    counts = progress.episodes
    if counts.unfinished:
        reasons = "; ".join(blocker.reason for blocker in progress.blockers)
        return f"{counted(counts.unfinished, 'episode')} left queued: {reasons}"
    if counts.failed:
        more = f", and {counts.failed - 1:,} more" if counts.failed > 1 else ""
        return f"failed: {describe(progress.failures[0])}{more}. `epigraph retry` tries again."
    if progress.cancelled:
        return f"{counted(progress.cancelled, 'episode')} cancelled with an import"
    return None


def follow(
    store: "Store",
    domain: str,
    *,
    episode_ids: Collection[str] | None = None,
    import_id: int | None = None,
) -> None:
    """Runs workers if embedded, waits and sweeps. Raises unless all are done."""
    from epigraph.intake.progress import EpisodeSet

    _follow(store, {domain: EpisodeSet(episode_ids, import_id)})


def follow_each(store: "Store", episode_ids: Mapping[str, Collection[str]]) -> None:
    """Like `follow`, for episodes by domain."""
    from epigraph.intake.progress import EpisodeSet

    _follow(store, {domain: EpisodeSet(ids) for domain, ids in episode_ids.items()})


def _follow(store: "Store", scopes: Mapping[str, "EpisodeSet"]) -> None:
    from epigraph.intake.wait import needs_workers
    from epigraph.pipeline.fleet.embedded import working

    is_needed = any(needs_workers(store, domain, scope) for domain, scope in scopes.items())
    with working(store) if is_needed else nullcontext():
        troubles = {name: trouble_in(watch(store, name, scope)) for name, scope in scopes.items()}
    delete_recalled(store)
    for name, trouble in troubles.items():
        if trouble:
            raise EpigraphError(f"in {name}: {trouble}" if len(scopes) > 1 else trouble)


def should_wait(store: "Store", wait: bool | None) -> bool:
    return store.settings.is_embedded if wait is None else wait
