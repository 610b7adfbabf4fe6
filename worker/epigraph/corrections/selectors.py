"""Operations whose argument says what it is: episodes or a fact, a correction or a decision."""

from collections.abc import Collection

from epigraph.corrections.facts import withdraw_fact
from epigraph.corrections.log import undo_correction
from epigraph.corrections.results import Correction
from epigraph.curation import forget as episode_forgetting
from epigraph.curation.results import Forgotten
from epigraph.errors import InvalidInput
from epigraph.review.merges import DEFAULT_REVIEWER
from epigraph.review.results import MergeEvent
from epigraph.review.undo import undo
from epigraph.storage import domains, episodes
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
    kind, colon, fact_id = selector.partition(":")
    if not colon or kind.strip().lower() != "fact":
        return episode_forgetting.forget(
            store,
            domain,
            selector,
            hard=hard,
            dry_run=dry_run,
            confirm=confirm,
            among=among,
            actor=actor,
        )
    if hard:
        raise InvalidInput(
            "a fact is withdrawn, not erased; to erase its words, redact them", "hard"
        )
    done = withdraw_fact(store, domain, fact_id, dry_run=dry_run, actor=actor)
    with store.transaction(snapshot=True) as tx:
        remaining = episodes.count(tx, domains.require(tx, domain).id)
    return Forgotten([], False, dry_run, remaining, [], done.removed, done.id, done.added)


def undo_any(
    store: Store, domain: str, correction_id: str, *, actor: str | None = None
) -> Correction | MergeEvent:
    """An entity's correction is a reviewer's decision, with an id such as m12."""
    if correction_id.strip().startswith("m"):
        return undo(store, domain, correction_id, reviewer=actor or DEFAULT_REVIEWER)
    return undo_correction(store, domain, correction_id, actor=actor)
