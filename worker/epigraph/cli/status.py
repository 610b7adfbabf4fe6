"""Commands that show the queue, and retry what failed."""

import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from datetime import timedelta
from typing import TYPE_CHECKING, Annotated

import typer

from epigraph.cli.common import (
    DomainOption,
    JsonOption,
    counted,
    domain_name,
    emit,
    one_line,
    open_store,
    say,
)
from epigraph.cli.progress import WaitOption, batch_line, describe, follow_each, should_wait

if TYPE_CHECKING:
    from epigraph.intake.results import Progress
    from epigraph.pipeline.results import Status
    from epigraph.storage.results import Spending

_WATCH_SECONDS = 2
_FAILURES_SHOWN = 20


def register(app: typer.Typer) -> None:
    app.command()(status)
    app.command()(retry)


def status(
    watch: Annotated[bool, typer.Option("--watch", help="Keep showing it until Ctrl-C.")] = False,
    domain: DomainOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show the queue, what failed and why work has stopped."""
    from epigraph.pipeline.status import status as status_of

    with open_store() as store, suppress(KeyboardInterrupt):
        name = domain_name(store, domain)
        while True:
            found = status_of(store, name)
            if as_json:
                emit(found, indent=None if watch else 2)
            else:
                if watch:
                    print("\x1b[H\x1b[J" if sys.stdout.isatty() else "\n", end="")
                say("\n".join(_status_lines(found)))
            if not watch:
                return
            time.sleep(_WATCH_SECONDS)


def _status_lines(found: "Status") -> Iterator[str]:
    yield f"Domain {found.domain}, {counted(found.workers, 'worker')} running."
    if found.extractor or found.embedder:
        yield f"Extractor: {found.extractor or 'none yet'}. Embedder: {found.embedder or 'none'}."
    yield from progress_lines(found)
    if found.token_budget is not None:
        yield f"Budget: {found.usage.tokens:,} of {found.token_budget:,} tokens spent."
    if found.vectors_to_make:
        yield f"Vectors still to make: {found.vectors_to_make:,}."
    if found.pending_candidates:
        yield f"To review: {counted(found.pending_candidates, 'pair')} (`epigraph merges list`)."
    if found.dropped:
        causes = ", ".join(f"{count:,} {cause}" for cause, count in found.dropped.items())
        yield f"Extracted but dropped: {causes} (`epigraph show ID` lists an episode's)."


def progress_lines(progress: "Progress") -> Iterator[str]:
    counts = progress.episodes
    cancelled = f", {progress.cancelled:,} cancelled" if progress.cancelled else ""
    yield (
        f"Episodes: {counts.queued:,} queued, {counts.running:,} running, {counts.done:,} done, "
        f"{counts.failed:,} failed{cancelled}."
    )
    if stages := [f"{stage} {count:,}" for stage, count in progress.stages.items() if count]:
        left = f" About {time_left(progress)} left." if progress.seconds_left else ""
        yield f"By stage: {', '.join(stages)}.{left}"
    if progress.awaiting_batch:
        yield batch_line(progress)
    if any(progress.usage):
        yield usage_line(progress.usage, progress.cost)
    yield from (f"Waiting: {one_line(blocker.reason)}" for blocker in progress.blockers)
    yield from (f"Retrying: {describe(each)}" for each in progress.retrying[:3])
    yield from (f"Failed: {describe(each)}" for each in progress.failures[:_FAILURES_SHOWN])
    if counts.failed > _FAILURES_SHOWN:
        yield f"... and {counts.failed - _FAILURES_SHOWN:,} more have failed."


def time_left(progress: "Progress") -> str:
    seconds = progress.seconds_left
    return "" if seconds is None else str(timedelta(seconds=max(1, round(seconds))))


def usage_line(usage: "Spending", cost: float | None) -> str:
    cached = f" ({usage.cached_tokens:,} cached)" if usage.cached_tokens else ""
    line = (
        f"Tokens: {usage.input_tokens:,} in{cached} and {usage.output_tokens:,} out, in "
        f"{counted(usage.calls, 'call')}; {usage.embedding_tokens:,} embedded."
    )
    if batched := usage.batch_input_tokens + usage.batch_output_tokens:
        line += f" {batched:,} went through the Batch API."
    return line if cost is None else f"{line} Cost: {money(cost)}."


def money(amount: float) -> str:
    return f"{amount:,.2f}" if amount >= 1 else f"{amount:.4f}"


def retry(
    ids: Annotated[
        list[str] | None, typer.Argument(metavar="[ID]...", help="Default: all that failed.")
    ] = None,
    all_domains: Annotated[
        bool, typer.Option("--all-domains", help="All that failed, in every domain.")
    ] = False,
    wait: WaitOption = None,
    domain: DomainOption = None,
    as_json: JsonOption = False,
) -> None:
    """Queue failed episodes again."""
    from epigraph.pipeline.status import retry as retry_failed
    from epigraph.pipeline.status import retry_everywhere

    if all_domains and (ids or domain):
        raise typer.BadParameter("--all-domains takes neither ids nor --domain")
    with open_store() as store:
        if all_domains:
            retried = retry_everywhere(store)
        else:
            name = domain_name(store, domain)
            retried = {name: retry_failed(store, name, ids or None)}
        keys = [key for own in retried.values() for key in own]
        if as_json:
            emit(
                {"retried": len(keys), "ids": keys} | ({"domains": retried} if all_domains else {})
            )
        else:
            where = f", in {counted(len(retried), 'domain')}" if all_domains else ""
            say(f"Queued {counted(len(keys), 'episode')} again{where}.")
        if keys and should_wait(store, wait):
            follow_each(store, retried)
