"""Forgets episodes, softly or for good, and restores those that were forgotten softly."""

from collections.abc import Collection, Sequence

from epigraph.curation import removal, selection
from epigraph.curation.results import Forgotten, ForgottenEpisode, Restored
from epigraph.curation.rules.selectors import parse_selector
from epigraph.errors import Conflict, InvalidInput
from epigraph.facts.queries.assertions import corrections_resting_on
from epigraph.model.text import clean
from epigraph.storage import audit, curated, domains, episodes, forgotten, ledger
from epigraph.storage.database import Transaction
from epigraph.storage.store import Store


def forget(
    store: Store,
    domain: str,
    selector: str,
    *,
    hard: bool = False,
    dry_run: bool = False,
    confirm: bool = False,
    among: Collection[int] | None = None,
    actor: str | None = None,
) -> Forgotten:
    """The graph has followed when it returns. A domain with soft delete off always erases.

    Several episodes, or erasing, raise Conflict without `confirm`. `among` is the numbers that a
    dry run showed: then nothing goes that came after it.
    """
    parsed = parse_selector(selector)
    with store.transaction(snapshot=dry_run) as tx:
        found = domains.find_or_empty(tx, domain)
        if found.id and not dry_run:
            found = domains.lock(tx, found.id)
        hard = hard or not found.settings.soft_delete
        if parsed.kind == "forgotten" and not hard:
            raise InvalidInput("these are forgotten already; only a hard forget erases them")
        numbers = selection.select(tx, found, parsed, hard=hard)
        if among is not None:
            numbers = sorted(set(numbers) & set(among))
        if hard:
            numbers = [*numbers, *sorted(corrections_resting_on(tx, numbers))]
        chosen, in_view = _describe(tx, numbers)
        plan = Forgotten(chosen, hard, True, episodes.count(tx, found.id) - in_view, [])
        if dry_run:
            return plan
        if plan.needs_confirming and not confirm:
            verb = "erase for good" if hard else "forget"
            raise Conflict(f"this would {verb} {len(chosen):,} episode(s), and needs confirming")
        cause = removal.Cause(parsed.kind, actor)
        queued = removal.remove(tx, found, numbers[: removal.BATCH], cause, hard=hard)
    # Each batch is whole in itself, and ingestion goes on between them.
    for start in range(removal.BATCH, len(numbers), removal.BATCH):
        with store.transaction() as tx:
            batch = numbers[start : start + removal.BATCH]
            queued |= removal.remove(tx, domains.lock(tx, found.id), batch, cause, hard=hard)
    if queued:
        removal.wake(store)
    with store.transaction(snapshot=True) as tx:
        read_again = episodes.keys_of(tx, queued - set(numbers))
        return Forgotten(chosen, hard, False, episodes.count(tx, found.id), read_again)


def _describe(tx: Transaction, numbers: Sequence[int]) -> tuple[list[ForgottenEpisode], int]:
    """Also how many of them are not forgotten yet."""
    rows = forgotten.describe(tx, numbers)
    described = [
        ForgottenEpisode(key, number, at, *((None, None) if is_hidden else (title, excerpt)))
        for number, key, is_hidden, at, title, excerpt in rows
    ]
    return described, sum(not row.is_forgotten for row in rows)


def restore(store: Store, domain: str, *episode_ids: str, actor: str | None = None) -> Restored:
    """Queues softly forgotten episodes again, all or none. Stored extractions spare the model."""
    with store.transaction() as tx:
        found = domains.find_or_empty(tx, domain)
        if found.id:
            found = domains.lock(tx, found.id)
        curated.lock(tx, found)
        named = {selection.named(tx, found, clean(each)) for each in episode_ids}
        rows = forgotten.lock(tx, named)
        numbers = [row.id for row in rows if row.is_forgotten]
        if found.settings.curated:
            curated.check_restored(tx, found, numbers)
        tx.update("episodes", [{"id": number, "forgotten_at": None} for number in numbers])
        ledger.rewind(tx, numbers, "extract", is_bulk=False)
        audit.record(tx, found, "restore", numbers, actor=actor)
        remaining = episodes.count(tx, found.id)
    store.broker.wake("extract")
    return Restored(
        [row.key for row in rows if row.is_forgotten],
        [row.key for row in rows if not row.is_forgotten],
        remaining,
    )
